import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { connect as dial } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  BIN,
  bash,
  connect,
  execute,
  hostOf,
  httpServer,
  TOKEN,
  userHome,
} from '../../../test/support/binary.js';
import { allEnd, eventually, lines, pidsIn, ROOT, scratch } from '../../../test/support/system.js';

test('the status is 0 at a prompt, and the notes say which command to type next', async () => {
  const { shuck } = userHome();
  expect(await shuck(['--name', 'sh', 'bash', '--norc'])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("shuck --session sh --input '<next line>'"),
  });
  expect(await shuck(['--session', 'sh'], { input: 'echo piped\n' })).toEqual({
    stdout: 'piped\n',
    stderr: '',
    status: 0,
  });
  expect(await shuck(['--session', 'sh', '--input', '(exit 7)'], { input: null })).toMatchObject({
    status: 7,
  });
  expect(await shuck(['--session', 'sh'], { input: null })).toMatchObject({ stdout: '', status: 7 });
  expect(await shuck(['--session', 'sh', '--input', 'read -p "Sure? "'])).toMatchObject({
    status: 123,
    stderr: expect.stringContaining('shuck --close sh'),
  });
  expect((await shuck(['--list'])).stdout).toMatch(/^SESSION.*\nsh +bash +waiting: question.*Sure\?\n$/);
  expect(await shuck(['--close', 'sh'])).toMatchObject({ status: 0, stderr: '' });
  expect(await shuck(['--session', 'sh'])).toMatchObject({
    status: 125,
    stderr: expect.stringMatching(/it was closed.*--name/),
  });
});

test('eight commands that race to start the host all get the same one', async () => {
  const { shuck, folder } = userHome();
  const names = [...'abcdefgh'];
  expect(await Promise.all(names.map((name) => shuck(['--name', name, 'bash', '--norc'])))).toMatchObject(
    names.map(() => ({ status: 0 })),
  );
  expect(new Set(await Promise.all(names.map((name) => hostOf(shuck, name)))).size).toBe(1);
  expect(statSync(join(folder, 'run')).mode & 0o777).toBe(0o700);
});

test('a one-shot command, a list and an unknown name start no host', async () => {
  const { shuck, folder } = userHome();
  const results = [await shuck(['true']), await shuck(['--list', '--json']), await shuck(['--session', 'a'])];
  expect(results).toMatchObject([{ status: 0 }, { stdout: '{"terminals":[]}\n' }, { status: 125 }]);
  expect(existsSync(folder)).toBe(false);
});

test('a killed host is reported, leaves no question answered, and is replaced', async () => {
  const { shuck } = userHome();
  const cwd = scratch();
  await shuck(['--name', 'sh', 'bash', '--norc']);
  await shuck(
    ['--name', 'ask', 'bash', '-c', 'echo $$ >pids; trap "" HUP; read -p "Wipe? " a; touch wiped'],
    { cwd },
  );
  process.kill(await hostOf(shuck, 'sh'), 'SIGKILL');
  await allEnd(await pidsIn(cwd));
  expect(existsSync(join(cwd, 'wiped'))).toBe(false);
  expect((await shuck(['--session', 'sh'])).stderr).toContain('was killed');
  expect((await shuck(['--name', 'sh', '--input', 'echo again', 'bash', '--norc'])).stdout).toBe('again\n');
});

test('a caller of another version is told so, and the terminals live on', async () => {
  const { shuck, folder } = userHome();
  await shuck(['--name', 'sh', 'bash', '--norc']);
  const socket = dial(join(folder, 'run/host.sock'));
  socket.write('{"type":"call","id":1,"protocol":999,"method":"close","params":{"id":"sh"}}\n');
  expect(JSON.parse(await once(socket, 'data')).message).toMatch(/another version.*sh/);
  socket.end('not JSON\n');
  expect((await shuck(['--session', 'sh', '--input', 'echo on'])).stdout).toBe('on\n');
});

test('a folder that is not safe, or too long for a socket, is refused with the cure', async () => {
  const refusal = async (SHUCK_HOME) =>
    (await userHome().shuck(['--name', 'a', 'cat'], { env: { SHUCK_HOME } })).stderr;
  const [open, foreign] = [scratch(), scratch()];
  chmodSync(open, 0o777);
  expect(await refusal(open)).toContain('chmod 700');
  expect(await refusal(join(scratch(), 'x'.repeat(100)))).toMatch(/too long.*SHUCK_HOME/);
  if (process.getuid() !== 0) return;
  chownSync(foreign, 65534, 65534);
  expect(await refusal(foreign)).toContain('another user owns it');
});

test("nothing of the host's starter reaches another caller's program", async () => {
  const { shuck } = userHome();
  await shuck(['--name', 'first', 'cat'], {
    env: { SHUCK_TOKEN: 'mark-1', SHUCK_SECRET_A: 'mark-2', API_KEY: 'mark-3' },
  });
  await shuck(['--name', 'sh', '--rows', '7', '--env', 'OWN=mark-4', 'bash', '--norc']);
  const input = `(env; ps eww -p ${await hostOf(shuck, 'sh')}) | grep -o 'mark-[0-9]'; stty size`;
  expect((await shuck(['--session', 'sh', '--input', input])).stdout).toBe('mark-4\n7 200\n');
});

test.runIf(process.platform === 'linux')(
  "neither a secret nor the token can be read from a server's environ",
  async () => {
    const server = await httpServer([], { SHUCK_SECRET_DB: 'hunter22' });
    const { run, tools } = await connect('current /mcp', server);
    expect(readFileSync(`/proc/${server.child.pid}/environ`, 'latin1')).not.toMatch(
      new RegExp(`hunter22|${TOKEN}`),
    );
    expect(tools[0].description).toContain('Secrets: DB.');
    expect(
      (await run(bash('read -sp "Password: " p; echo ${#p}', { secrets: { password: 'db' } }))).stdout,
    ).toBe('Password: 8\n');
  },
);

test("the library and each stdio server share the user's host, and only a person sees a server's unnamed terminals", async () => {
  const { shuck, env } = userHome();
  const script = `const runner = (await import(process.argv[1])).connect();
    await runner.start('bash', ['--norc'], { name: 'shared', input: 'x=42' });
    console.log((await runner.list())[0].sessionId);`;
  expect(
    (
      await execute(
        process.execPath,
        ['--input-type=module', '-e', script, join(ROOT, 'packages/core/dist/index.js')],
        { env },
      )
    ).stdout,
  ).toBe('shared\n');
  const [one, other] = [await connect('current stdio', { env }), await connect('older stdio', { env })];
  expect(await one.run({ session_id: 'shared', input: 'echo $x' })).toEqual({
    stdout: '42\n',
    exit_code: null,
    duration_ms: expect.any(Number),
    timed_out: false,
    waiting: expect.any(Object),
    last_exit_code: 0,
    session_id: 'shared',
  });
  const { session_id } = await one.run({ command: 'cat', keep_open: true });
  const ids = ({ terminals }) => terminals.map((terminal) => terminal.session_id);
  expect([ids(await one.run({ list: true })), ids(await other.run({ list: true }))]).toEqual([
    ['shared', session_id],
    ['shared'],
  ]);
  expect((await other.call({ session_id, input: 'x' })).isError).toBe(true);
  expect(ids(JSON.parse((await shuck(['--list', '--json'])).stdout))).toEqual(['shared', session_id]);
  expect((await shuck(['--close', session_id])).status).toBe(0);
  expect((await one.call({ session_id })).content[0].text).toContain('it was closed');
});

test('an HTTP server lists its named terminals alone, and logs each with its recording', async () => {
  const casts = join(scratch(), 'casts');
  const server = await httpServer(['--record', casts]);
  const { run } = await connect('current /mcp', server);
  const { session_id } = await run({ command: 'cat', keep_open: true });
  await run({ command: 'cat', name: 'mine' });
  expect((await run({ list: true })).terminals).toMatchObject([{ session_id: 'mine' }]);
  await eventually(() =>
    server.log.some(({ terminal, recording }) => terminal === 'mine' && existsSync(recording)),
  );
  expect(JSON.stringify(server.log)).not.toContain(session_id);
});

test('--wait-for, --stop-on, --grep, --output-file and --image work for a command', async () => {
  const { shuck } = userHome();
  expect(await shuck(['--wait-for', 'up', 'bash', '-c', 'echo up; sleep 60'])).toMatchObject({
    stdout: 'up\n',
    status: 0,
  });
  expect(
    (await shuck(['--stop-on', 'oops', '--input', 'echo o""ops\necho more', 'bash', '--norc'])).stderr,
  ).toMatch(/"oops".*\n.*1 line/);
  const { stdout, stderr } = await shuck(['--grep', '^5$', 'seq', '9']);
  const file = /\S+\.txt/.exec(stderr)[0];
  expect([lines(stdout)[2], (await shuck(['--output-file', file, '--from-line', '9'])).stdout]).toEqual([
    '5:5',
    '9:9\n',
  ]);
  rmSync(file);
  const cwd = scratch();
  mkdirSync(join(cwd, 'out'));
  await shuck(['--image', 'out/a.png', 'echo', 'hi'], { cwd });
  expect(readFileSync(join(cwd, 'out/a.png'), 'latin1').slice(1, 4)).toBe('PNG');
  expect((await execute(process.execPath, [BIN, '--skill'])).stdout).toBe(
    readFileSync(join(ROOT, 'packages/cli/SKILL.md'), 'utf8'),
  );
});

test("a program gets its caller's umask, and an allowlist cannot replace a terminal outside it", async () => {
  const user = userHome();
  const cwd = scratch();
  const script = 'echo up; until [ -e go ]; do sleep .05; done; echo unread';
  await user.shuck(['--name', 'private', '--wait-for', 'up', 'sh', '-c', script], { cwd });
  writeFileSync(join(cwd, 'go'), '');
  const masked = ['-c', 'umask 027; exec node "$0" --name mask sh -c umask', BIN];
  expect((await execute('sh', masked, user)).stdout).toBe('0027\n');
  await eventually(async () => /exited/.test((await user.shuck(['--list'])).stdout));
  expect((await user.shuck(['--allow-commands', 'cat', '--name', 'private', 'cat'])).status).toBe(126);
  expect((await user.shuck(['--session', 'private'])).stdout).toBe('unread\n');
});

test('a switch is read however it is spelt, and its last value wins', async () => {
  const outputs = [['--json=1'], ['--JSON=Yes'], ['--json', '--json=false'], ['--json=maybe']].map(
    async (flags) => (await userHome().shuck([...flags, 'echo', 'hi'])).stdout.charAt(0),
  );
  expect(await Promise.all(outputs)).toEqual(['{', '{', 'h', '']);
});
