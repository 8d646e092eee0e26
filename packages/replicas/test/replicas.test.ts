// @module-tag long
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bash, connect, httpServer, shuck, TOKEN, untilGo } from '../../../test/support/binary.js';
import { visit } from '../../../test/support/page.js';
import { needing } from '../../../test/support/programs.js';
import { daemon, redisOnPort } from '../../../test/support/services.js';
import { eventually, pidsIn, scratch } from '../../../test/support/system.js';
import { Channel } from '../src/channel.js';
import { cipherOf } from '../src/cipher.js';
import { refusal, replica } from './helpers.js';

const check = needing('redis-server');

test('a link delivers each text once and in order, whatever is lost, repeated or late', () => {
  const fates = fc.array(fc.constantFrom('arrives', 'lost', 'twice', 'late'), { maxLength: 60 });
  const property = fc.property(
    fc.array(fc.string({ minLength: 1 }), { maxLength: 40 }),
    fates,
    (texts, upcoming) => {
      let [time, got] = [0, ''];
      const onTheWay = [];
      const to = (end) => (frame) => {
        const arrive = () => ends[end].receive(frame);
        const fate = upcoming.pop();
        if (fate !== 'lost')
          onTheWay[fate === 'late' ? 'unshift' : 'push'](arrive, ...(fate === 'twice' ? [arrive] : []));
      };
      const ends = [
        new Channel(
          to(1),
          () => {},
          () => time,
        ),
        new Channel(
          to(0),
          (text) => {
            got += text;
          },
          () => time,
        ),
      ];
      for (const text of texts) ends[0].send(text);
      for (; time < 200_000; time += 500) {
        for (const arrive of onTheWay.splice(0)) arrive();
        for (const end of ends) end.tick(false);
      }
      expect(got).toBe(texts.join(''));
    },
  );
  fc.assert(property, { seed: 5 });
});

test('a sealed message opens only unchanged, for its own replica, under its own token', () => {
  const sealed = cipherOf('a').close('text', 'one');
  const changed = Buffer.from(sealed).fill(sealed[13] ^ 1, 13, 14);
  const opened = [
    cipherOf('a').open(sealed, 'one'),
    cipherOf('b').open(sealed, 'one'),
    cipherOf('a').open(sealed, 'two'),
    cipherOf('a').open(changed, 'one'),
    cipherOf('a').open(Buffer.of(1), 'one'),
  ];
  expect(opened).toEqual(['text', undefined, undefined, undefined, undefined]);
});

check('Redis sees nothing typed, printed or named, and no program gets its URL', async () => {
  const redis = await redisOnPort('redis-password');
  const monitor = daemon('redis-cli', ['--no-auth-warning', '-u', redis.url, 'monitor'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  let seen = '';
  monitor.stdout.on('data', (text) => {
    seen += text;
  });
  const [a, b] = [await replica(redis), await replica(redis)];
  await a.run({ command: 'bash', args: ['--norc'], name: 'marker-name' });
  const { stdout } = await b.run({
    session_id: 'marker-name',
    input: `echo marker-text; env; cat /proc/${a.child.pid}/environ`,
  });
  expect(stdout).toMatch(/^marker-text\n/);
  expect(stdout + JSON.stringify(a.log)).not.toContain('redis-password');
  await eventually(() => seen.includes('PUBLISH'));
  expect(seen).not.toContain('marker');
});

check('replicas with different tokens do not see each other', async () => {
  const redis = await redisOnPort();
  const [a, stranger] = [
    await replica(redis),
    await httpServer([], { SHUCK_REDIS_URL: redis.url, SHUCK_TOKEN: '' }),
  ];
  await a.run({ command: 'cat', name: 'mine' });
  const { run } = await connect('current /mcp', stranger);
  expect([
    (await run({ list: true })).terminals,
    (await run({ command: 'cat', name: 'mine' })).session_id,
  ]).toEqual([[], 'mine']);
});

check("another replica serves an output file, a link and an older client's cancellation", async () => {
  const redis = await redisOnPort();
  const [a, b] = [await replica(redis), await replica(redis)];
  const { output_file } = await a.run({ command: 'seq', args: ['9999'], max_output_bytes: 99 });
  expect((await b.run({ output_file, from_line: 9999 })).stdout).toBe('9999:9999\n');

  const { session_id } = await a.run(bash('read -p "Name? " n; echo "hi $n"', { keep_open: true }));
  const page = await visit((await b.run({ session_id, ask_user: 'Please' })).user_url);
  await page.watch(session_id);
  page.send({ type: 'act', action: { type: 'keys', text: 'ada\r' } });
  expect((await b.run({ session_id })).stdout).toBe('ada\nhi ada\n');

  const cwd = scratch();
  const headers = {
    authorization: `Bearer ${TOKEN}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-session-id': 'one',
  };
  const post = ({ url }, message) =>
    fetch(`${url}/mcp`, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', ...message }) });
  // The headers of a silent call come only with its first keep-alive line, or with its end.
  const responding = post(a, {
    id: 1,
    method: 'tools/call',
    params: { name: 'shuck_run', arguments: untilGo(cwd) },
  });
  await pidsIn(cwd);
  await post(b, { method: 'notifications/cancelled', params: { requestId: 1 } });
  await eventually(() => a.log.at(-1).outcome === 'cancelled');
  await (await responding).body.cancel();
});

check.each(['SIGKILL', 'SIGSTOP'])(
  'a replica that gets %s is reported, and its name is freed',
  async (signal) => {
    const redis = await redisOnPort();
    const [a, b] = [await replica(redis), await replica(redis)];
    await a.run({ command: 'cat', name: 'mine' });
    a.child.kill(signal);
    expect(await refusal(b.call({ session_id: 'mine', input: 'x\n' }))).toContain(
      'replica that held this terminal has ended',
    );
    a.child.kill('SIGKILL');
    expect((await b.run({ command: 'cat', name: 'mine', input: 'new\n' })).stdout).toBe('new\n');
  },
);

check('a URL that is none is refused without being repeated', async () => {
  const { status, stderr } = await shuck(['--mcp-http', '--redis-url', 'mysql://a:hunter22@b']);
  expect([status, stderr]).toEqual([125, expect.stringMatching(/^(?!.*hunter22).*redis:\/\//)]);
});

check('a wait, the news and reading again reach the terminals of another replica', async () => {
  const [redis, cwd] = [await redisOnPort(), scratch()];
  const [one, two] = await Promise.all([replica(redis), replica(redis)]);
  const job = (name, status) => ({
    name,
    cwd,
    until: 'now',
    shell: `until [ -e ${name} ]; do sleep .05; done; echo ${name}; exit ${status}`,
  });
  const result = async (at, fields) => (await at.call(fields)).structuredContent;
  await Promise.all([one.call(job('a', 3)), two.call(job('b', 4))]);
  const waiting = result(two, { session_id: 'a,b', until: 'exit' });
  writeFileSync(join(cwd, 'a'), '');
  expect(await waiting).toMatchObject({ session_id: 'a', stdout: 'a\n', exit_code: 3 });
  writeFileSync(join(cwd, 'b'), '');
  await eventually(async () =>
    (await result(one, { command: 'true' })).note?.includes('"b" has ended, with status 4'),
  );
  expect((await result(two, { session_id: 'a', view: 'all' })).stdout).toBe('a\n');
  await two.call({ name: 'a', shell: 'echo again' });
  await eventually(async () => (await result(one, { session_id: 'a', view: 'all' }))?.stdout === 'again\n');
});
