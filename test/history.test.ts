import { appendFileSync, mkdirSync, readdirSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, execute, shuck as plainShuck } from './support/binary.js';
import { owner } from './support/owner.js';
import { visit, webPage } from './support/page.js';
import { eventually, lines, ROOT } from './support/system.js';

const FIXTURES = join(ROOT, 'packages/core/test/fixtures');

test('the first format opens, past a line that a crash broke off, and reads well in 100 columns', async () => {
  const env = { SHUCK_HOME: join(FIXTURES, 'history-1'), TZ: 'UTC' };
  const [table, json] = await Promise.all([
    plainShuck(['--history'], { env }),
    plainShuck(['--history', '--json', '--grep', '(?i)PUSH'], { env }),
  ]);
  expect(lines(table.stdout)).toEqual([
    '2026-12-27  /srv/app',
    '09:00:00 agent  sh                           bash',
    '2026-12-27  deploy@box:/srv',
    '09:00:01 agent  sh           exit 1   1.3s   git push',
    '                                             (approved)',
    '2026-12-27  /srv/app',
    '09:00:09 agent               denied          rm -rf build',
  ]);
  expect(table.stderr).toContain('1 of its lines could not be read');
  expect(JSON.parse(json.stdout).commands).toEqual([
    {
      time: '2026-12-27T09:00:01.000Z',
      caller: 'stdio',
      terminal: 'sh',
      where: 'deploy@box:/srv',
      cwd: '/srv',
      line: 'git push',
      by: 'agent',
      exit_code: 1,
      duration_ms: 1250,
      decision: 'approved',
    },
  ]);
});

test("it has launches, lines and replies, a person's too, and no secret", async () => {
  const user = owner({ history: true });
  const { env, cwd, folder, history, shuck } = user;
  const { run } = await connect('older stdio', { env: { ...env, SHUCK_SECRET_DB: 'named-secret' }, cwd });
  const starred = `node ${FIXTURES}/star-prompt.mjs "Kennwort: "`;
  const long = `echo ${'long '.repeat(40)}named-secret`;
  const input = `cd keep\nread -p "Name? " n; false\nada\nread -sp "Key: " k\ntyped-secret\n${starred}\nstarred-secret\n${long}`;
  await run({ command: 'echo', args: ['a b', 'named-secret'] });
  await run({ command: 'bash', args: ['--norc'], name: 'sh', input });
  const page = await visit((await webPage(user)).link);
  await page.watch('sh');
  page.send({ type: 'act', action: { type: 'keys', text: 'exit 4\r' } });
  await eventually(async () => (await history())[1].exit_code === 4);
  const inKeep = { terminal: 'sh', cwd: join(cwd, 'keep'), by: 'agent', caller: 'stdio' };
  expect(await history()).toMatchObject([
    { line: "echo 'a b' [hidden]", exit_code: 0, terminal: null, cwd, duration_ms: expect.any(Number) },
    { line: 'bash --norc', terminal: 'sh' },
    { line: 'cd keep', exit_code: 0, cwd },
    { ...inKeep, line: 'read -p "Name? " n; false', exit_code: 1 },
    { ...inKeep, line: 'ada', exit_code: null },
    { line: 'read -sp "Key: " k' },
    { line: starred },
    { line: long.replace('named-secret', '[hidden]') },
    { line: 'exit 4', by: 'person' },
  ]);
  const [name] = readdirSync(join(folder, 'history'));
  const widest = Math.max(...lines((await shuck(['--history'])).stdout).map(({ length }) => length));
  expect([statSync(join(folder, 'history', name)).mode & 0o777, widest <= 100]).toEqual([0o600, true]);
});

test('it is off unless the policy asks for it', async () => {
  const { shuck, folder } = owner({ deny: ['id'] });
  await Promise.all([shuck(['true']), shuck(['id'])]);
  expect(readdirSync(folder)).not.toContain('history');
});

test('several writers share it, after a crash too, and old or surplus files go', async () => {
  const { env, folder, history } = owner();
  const at = (name) => join(folder, 'history', name);
  const dayBefore = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);
  mkdirSync(at(''));
  for (const days of [0, 1, 2, 31]) writeFileSync(at(`${dayBefore(days)}.0001.jsonl`), '');
  appendFileSync(at(`${dayBefore(0)}.0001.jsonl`), '{"format":1,"id":"broken');
  truncateSync(at(`${dayBefore(2)}.0001.jsonl`), 128 * 1024 * 1024);
  const script = `const { logCommand } = await import(process.argv[1]);
    for (let at = 0; at < 300; at++) logCommand({ line: 'x'.repeat(5000) }, console.log)(7, 1);`;
  const writer = () =>
    execute(
      process.execPath,
      ['--input-type=module', '-e', script, join(ROOT, 'packages/core/dist/sharing.js')],
      { env },
    );
  await Promise.all([writer(), writer(), writer()]);
  expect((await history()).filter(({ exit_code }) => exit_code === 7)).toHaveLength(900);
  expect(readdirSync(at(''))).toEqual([1, 0].map((days) => `${dayBefore(days)}.0001.jsonl`));
});

test('a wrong clock deletes nothing, and of more than 30 days the oldest go', async () => {
  const { shuck, folder } = owner();
  const names = (count) =>
    Array.from(
      { length: count },
      (_, at) => `${new Date(Date.UTC(2020, 0, at + 1)).toISOString().slice(0, 10)}.0001.jsonl`,
    );
  mkdirSync(join(folder, 'history'));
  for (const [count, kept] of [
    [20, names(20)],
    [33, names(33).slice(3)],
  ]) {
    for (const name of names(count)) writeFileSync(join(folder, 'history', name), '');
    await shuck(['true']);
    expect(readdirSync(join(folder, 'history')).slice(0, -1)).toEqual(kept);
  }
});

test('it has launches that failed and timeouts, and --grep finds the failures', async () => {
  const { shuck, history } = owner();
  for (const args of [
    ['no-such-program'],
    ['--cwd', 'none', 'true'],
    ['--timeout', '1', 'sleep', '99'],
    ['false'],
    ['env', 'API_TOKEN=made-up', 'true'],
  ])
    await shuck(args);
  expect((await history()).map(({ line, exit_code, failure }) => [line, exit_code, failure])).toEqual([
    ['no-such-program', 127, 'not_started'],
    ['true', null, 'not_started'],
    ['sleep 99', null, 'timeout'],
    ['false', 1, undefined],
    ['env API_TOKEN=[hidden] true', 0, undefined],
  ]);
  expect(
    JSON.parse((await shuck(['--history', '--json', '--grep', '^failed$'])).stdout).commands,
  ).toHaveLength(4);
});

test('a history that cannot be written is reported, and the command runs', async () => {
  const { shuck, folder } = owner();
  writeFileSync(join(folder, 'history'), '');
  expect(await shuck(['echo', 'hi'])).toMatchObject({
    stdout: 'hi\n',
    stderr: expect.stringContaining('history could not be written'),
  });
});

test("each line of a key or of a person's paste is a command of its own, and a password among them is none", async () => {
  const user = owner({ history: true });
  await user.shuck(['--name', 'sh', '--keys', 'text:true\nfalse\n', 'bash', '--norc']);
  const page = await visit((await webPage(user)).link);
  await page.watch('sh');
  page.send({
    type: 'act',
    action: { type: 'keys', text: '(exit 3)\rread -sp "Password: " p\rtyped-secret\r' },
  });
  await eventually(async () => (await user.history())[4]?.exit_code === 0);
  expect((await user.history()).slice(1).map(({ line, by, exit_code }) => [line, by, exit_code])).toEqual([
    ['true', 'agent', 0],
    ['false', 'agent', 1],
    ['(exit 3)', 'person', 3],
    ['read -sp "Password: " p', 'person', 0],
  ]);
});

test('the table has the newest entries, each with an end that a later file holds, and a search finds the others', async () => {
  const { shuck, folder } = owner();
  const file = (name, entries) =>
    writeFileSync(
      join(folder, 'history', name),
      entries.map((one) => `${JSON.stringify({ format: 1, ...one })}\n`).join(''),
    );
  mkdirSync(join(folder, 'history'));
  file(
    '2026-01-01.0001.jsonl',
    Array.from({ length: 5001 }, (_, id) => ({
      id: `${id}`,
      time: '2026-01-01T12:00:00Z',
      line: `job ${id}.`,
    })),
  );
  file('2026-01-02.0001.jsonl', [
    { id: '5000', exit_code: 3, duration_ms: 1 },
    { id: '5000', duration_ms: 7 },
  ]);
  const { stdout, stderr } = await shuck(['--history']);
  expect([stdout.includes('job 0.'), stdout.includes('job 1.'), stderr]).toEqual([
    false,
    true,
    expect.stringContaining('Older'),
  ]);
  expect(stdout).toMatch(/exit 3 +7ms +job 5000\.\n$/);
  expect((await shuck(['--history', '--grep', 'job 0'])).stdout).toContain('job 0.');
});
