import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, connect, execute, shuck, userHome } from '../../../test/support/binary.js';
import { scratch } from '../../../test/support/system.js';

const inShell = (line, options) =>
  execute('sh', ['-c', `shuck() { "${process.execPath}" "${BIN}" "$@"; }; ${line}`], options);

test('a named terminal takes a relative folder, and its later calls may repeat that', async () => {
  const { shuck: command } = userHome();
  const cwd = scratch();
  mkdirSync(join(cwd, 'sub'));
  const start = ['--name', 'x', '--cwd', 'sub', '--input', 'echo ran >>log', 'sh'];
  expect((await command(start, { cwd })).status).toBe(0);
  expect(await command(['--session', 'x', '--cwd', 'sub', '--input', 'cat log'], { cwd })).toMatchObject({
    stdout: 'ran\n',
    status: 0,
  });
  expect(
    (await command(['--session', 'x', '--cwd', '.', '--input', 'echo again >>log'], { cwd })).stderr,
  ).toMatch(/--cwd cannot change.*--session/);
  expect(readFileSync(join(cwd, 'sub/log'), 'utf8')).toBe('ran\n');
});

test.each([
  [['--wait-for', ''], /--wait-for must be/],
  [['--stop-on', ''], /--stop-on must be/],
  [['--grep', '('], /--grep must be/],
  [['--keys', 'Ctrl+Shift+a'], /--keys has "Ctrl\+Shift\+a"/],
  [['--cwd', 'sessionId'], /--cwd ".*\/sessionId" is not a folder/],
  [['--name', 'a', '--session', 'b'], /--name starts.*--session goes on/],
  [['--ask-user', 'why'], /--ask-user is for.*--session/],
  [['--image', 'no/such.png'], /--image cannot write to "no\/such.png"/],
  [['--trace', '.'], /--trace cannot write/],
])('%j is refused in the terms of the command, and nothing runs', async (flags, message) => {
  const cwd = scratch();
  expect(await shuck([...flags, 'touch', 'ran'], { cwd })).toMatchObject({
    status: 125,
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

test("the host's refusals reach the command and the tool in the terms of each", async () => {
  const { shuck: command, env } = userHome();
  await command(['--name', 'sessionId', 'cat']);
  const { call } = await connect('current stdio', { env });
  expect((await command(['--name', 'sessionId', 'cat'])).stderr).toMatch(
    /"sessionId" is in use.*as the --session/,
  );
  expect((await call({ command: 'cat', name: 'sessionId' })).content[0].text).toMatch(
    /"sessionId" is in use.*as the session_id/,
  );
});

test('SHUCK_TIMEOUT is the time limit of the command, and the flag wins', async () => {
  const env = { SHUCK_TIMEOUT: '1' };
  expect((await shuck(['sleep', '20'], { env })).status).toBe(124);
  expect((await shuck(['--timeout', '50', 'sleep', '1.2'], { env })).status).toBe(0);
});

test.each(['SHUCK_TOKEN', 'SHUCK_SECRET_DB'])('input can be piped in while %s is set', async (name) => {
  expect(await inShell('echo a | shuck cat', { env: { [name]: 'x' } })).toEqual({
    stdout: 'a\n',
    stderr: '',
    status: 0,
  });
});

test('a command in a folder that was deleted names it, and works with --cwd', async () => {
  const cwd = scratch();
  const script =
    'mkdir gone; cd gone; rmdir ../gone; shuck echo hi; shuck --cwd / --allow-commands echo --grep hi echo hi';
  expect(await inShell(script, { cwd, env: { TMPDIR: cwd } })).toMatchObject({
    stdout: 'hi\n',
    stderr: expect.stringMatching(/folder ".*\/gone" has been deleted.*--cwd.*not be searched.*deleted/s),
  });
});

test("when a server's folder is deleted, each kind of call names it, and works with cwd", async () => {
  const folder = join(scratch(), 'gone');
  mkdirSync(folder);
  const { call, run } = await connect('current stdio', { env: userHome().env, cwd: folder });
  expect((await run({ command: 'pwd' })).stdout).toBe(`${folder}\n`);
  rmSync(folder, { recursive: true });
  for (const more of [{}, { name: 'x' }, { cwd: 'sub' }])
    expect((await call({ command: 'sh', args: ['-c', 'pwd'], ...more })).content[0].text).toMatch(
      `"${folder}" has been deleted`,
    );
  expect((await run({ command: 'sh', args: ['-c', 'pwd'], name: 'x', cwd: '/' })).stdout).toBe('/\n');
});
