import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bash, CLIENT_KINDS, connect, sharedHttpServer, untilGo } from '../../../test/support/binary.js';
import { allEnd, eventually, isAlive, pidsIn, scratch } from '../../../test/support/system.js';

const sharedServer = sharedHttpServer();

describe.each(CLIENT_KINDS)('the %s client', (kind) => {
  const place = async () => (kind.includes('stdio') ? {} : await sharedServer());

  test('makes a call, and holds a conversation', async () => {
    const { run } = await connect(kind, await place());
    expect(await run({ command: 'echo', args: ['hi'] })).toMatchObject({ stdout: 'hi\n', exit_code: 0 });
    const { session_id, waiting } = await run(bash('read -p "Sure? " a; echo got $a', { keep_open: true }));
    expect(waiting).toEqual({ kind: 'question', prompt: 'Sure?' });
    expect(await run({ command: 'bash', session_id, input: 'y' })).toMatchObject({
      stdout: 'y\ngot y\n',
      exit_code: 0,
    });
  });

  test('gets progress, and ends the program by cancelling', async () => {
    const cwd = scratch();
    const { run } = await connect(kind, await place());
    const controller = new AbortController();
    const messages = [];
    const calling = run(untilGo(cwd), {
      signal: controller.signal,
      onprogress: ({ message }) => messages.push(message),
    });
    await eventually(() => messages.includes('working'));
    controller.abort();
    await expect(calling).rejects.toThrow();
    await allEnd(await pidsIn(cwd));
    expect((await run({ command: 'true' })).exit_code).toBe(0);
  });

  test('ends the program by going away', async () => {
    const cwd = scratch();
    const { client, run } = await connect(kind, await place());
    const calling = expect(run(untilGo(cwd))).rejects.toThrow();
    const pids = await pidsIn(cwd);
    await client.close();
    await Promise.all([calling, allEnd(pids)]);
  });
});

const REMOTE = CLIENT_KINDS.filter((kind) => !kind.includes('stdio'));

test('twenty clients at once each get only their own output', async () => {
  const server = await sharedServer();
  const names = Array.from({ length: 20 }, (_, index) => `client ${index}\n`);
  const clients = await Promise.all(names.map((_, index) => connect(REMOTE[index % REMOTE.length], server)));
  const results = await Promise.all(
    clients.map(({ run }, index) => run(bash('sleep .3; cat', { input: names[index] }))),
  );
  expect(results.map(({ stdout }) => stdout)).toEqual(names);
});

test("an older client's cancellation spares another client's request of the same number", async () => {
  const server = await sharedServer();
  const [mine, theirs] = [scratch(), scratch()];
  const controller = new AbortController();
  const cancelled = (await connect('older /mcp', server)).run(untilGo(mine), { signal: controller.signal });
  const spared = (await connect('older /mcp', server)).run(untilGo(theirs));
  const [myPids, theirPids] = [await pidsIn(mine), await pidsIn(theirs)];
  controller.abort();
  await expect(cancelled).rejects.toThrow();
  await allEnd(myPids);
  expect(theirPids.every(isAlive)).toBe(true);
  writeFileSync(join(theirs, 'go'), '');
  expect((await spared).exit_code).toBe(0);
});
