import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { createServer } from '@shuck/mcp';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bash, connect } from '../../../test/support/binary.js';
import { needing } from '../../../test/support/programs.js';
import { postgres } from '../../../test/support/services.js';
import { allEnd, pidsIn, scratch } from '../../../test/support/system.js';
import manifest from '../package.json' with { type: 'json' };

const texts = ({ content }) => content.map(({ text }) => text);

/** The call that a note tells its reader to make. */
const suggested = (result) => JSON.parse(/Send (\{.*?\})/.exec(texts(result)[1])[1]);

async function embedded(options) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await createServer(options).connect(far);
  await client.connect(near);
  onTestFinished(() => client.close());
  return client;
}

needing('psql', 'initdb')('psql lists its tables', async () => {
  const { run } = await connect('current stdio', await postgres());
  const result = await run({ command: 'psql', args: ['-U', 'postgres', 'mydb'], input: '\\dt' });
  expect(result).toMatchObject({
    stdout: expect.stringMatching(/^ +List of \w+\n.*users/s),
    exit_code: 0,
    timed_out: false,
  });
});

test('the tool list is short, even with a long allowlist, and says that the tool can change anything', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `program${index}`);
  const { client, tools } = await connect('older stdio', {
    flags: ['--allow-commands', names.join(), ...(process.platform === 'linux' ? ['--sandbox'] : [])],
    env: Object.fromEntries(names.map((name) => [`SHUCK_SECRET_${name}`, 'x'])),
  });
  expect(JSON.stringify(tools).length).toBeLessThanOrEqual(4800);
  expect(tools[0].description.length).toBeLessThanOrEqual(2000);
  expect(tools).toMatchObject([
    { description: expect.stringContaining('program0, program1'), annotations: { destructiveHint: true } },
  ]);
  expect(client.getServerVersion().version).toBe(manifest.version);
});

test('the text is the output, and a second block says what else there is to know', async () => {
  const { call } = await connect('older stdio', { flags: ['--timeout', '2'] });
  expect(texts(await call({ command: 'echo', args: ['hi'] }))).toEqual(['hi\n']);
  expect(texts(await call(bash('exit 3')))).toEqual(['', expect.stringContaining('code 3')]);
  expect(texts(await call(bash('echo Hello; read -p "db> " a', { input: 'a\nb' })))[1]).toMatch(
    /Hello.*1 line of input/s,
  );
  expect(texts(await call(bash('read -p "Sure? " a')))[1]).toMatch(/"Sure\?".*stopped.*input or answers/);
  expect(texts(await call({ command: 'seq', args: ['9999'], max_output_bytes: 99 }))[1]).toMatch(
    /left out.*\.txt/,
  );
  expect(texts(await call({ command: 'sleep', args: ['60'] }))[1]).toContain("server's limit of 2 s");
  const asJson = await call(bash('exit 3', { json_output: true }));
  expect(texts(asJson).map(JSON.parse)).toEqual([asJson.structuredContent]);
});

test('a waiting result spells out the next call', async () => {
  const { call } = await connect('current stdio');
  const next = suggested(await call(bash('read -p "Name: " a; echo "hello $a"', { keep_open: true })));
  expect(texts(await call(next))).toEqual(['<answer>\nhello <answer>\n']);
});

test('the note is in the structured result, advises keep_open first, and takes a close for what it is', async () => {
  const { run } = await connect('current stdio');
  expect((await run({ command: 'sleep', args: ['60'], timeout_secs: 1 })).note).toMatch(
    /keep_open true.*timeout_secs/,
  );
  const { session_id } = await run(bash('read -p "Sure? " a', { keep_open: true }));
  expect((await run({ session_id, keep_open: false })).note).toMatch(/^(?!.*unanswered).*was closed/);
  expect(await run(bash('exit 3'))).not.toHaveProperty('note');
});

test('a result of megabytes comes whole, beside a short one', async () => {
  const { run } = await connect('older stdio');
  const args = ['-e', 'process.stdout.write("a😀\\"".repeat(7e5))'];
  const results = await Promise.all([
    run({ command: 'node', args, max_output_bytes: 1e7 }),
    run({ command: 'echo' }),
  ]);
  expect([results[0].stdout === 'a😀"'.repeat(7e5), results[1].stdout]).toEqual([true, '\n']);
});

test('mistakes name the field, and the server goes on', async () => {
  const { call, run } = await connect('older stdio');
  for (const [fields, named] of [
    [{}, /command/],
    [{ command: 'ls', args: '-l' }, /args/],
    [{ command: 'ls', timeout: 5 }, /no field "timeout".*timeout_secs/],
    [{ command: 'ls', timeout_secs: 1.5 }, /timeout_secs/],
    [{ command: 'ls', max_output_bytes: 2 ** 40 }, /max_output_bytes/],
    [{ command: 'ls', session_id: 'keepOpen' }, /session_id "keepOpen".*keep_open true/],
    [{ command: 'cat', input: 'x'.repeat(12_000_000) }, /input must be 8 MiB/],
  ]) {
    expect(await call(fields)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(named) }],
    });
  }
  await expect(call({ command: 'cat', input: 'x'.repeat(70_000_000) })).rejects.toThrow(/over 64 MiB/);
  expect(await run({ command: ' echo ', args: null, cwd: '', view: 'Transcript' })).toMatchObject({
    stdout: '\n',
  });
});

test('createServer works on any transport, and closing it ends its terminals', async () => {
  const cwd = scratch();
  const client = await embedded({ allowCommands: ['bash'] });
  await client.callTool({
    name: 'shuck_run',
    arguments: bash('echo $$ >pids; cat', { cwd, keep_open: true }),
  });
  const pids = await pidsIn(cwd);
  await client.close();
  await allEnd(pids);
});

test('an empty --allow-env lets no variable through', async () => {
  const { call } = await connect('older stdio', { flags: ['--allow-env', ''] });
  expect(texts(await call({ command: 'env', env: { A: '1' } }))).toEqual([
    expect.stringContaining('names: none'),
  ]);
});

test('a log callback that throws draws a warning, and costs no result', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const log = () => {
    throw new Error('full');
  };
  const client = await embedded({ log });
  const result = await client.callTool({ name: 'shuck_run', arguments: { command: 'echo', args: ['hi'] } });
  expect(texts(result)).toEqual(['hi\n']);
  await expect.poll(() => warn.mock.calls.join()).toContain('full');
});
