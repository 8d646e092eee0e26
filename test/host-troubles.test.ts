// @module-tag long
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createInternalRunner } from '@shuck/core/internal';
import { expect, onTestFinished, test, vi } from 'vitest';
import { writeLog } from '../packages/core/src/hosting/daemon/host-log.js';
import {
  BIN,
  bash,
  connect,
  execute,
  hostOf,
  shuck as plainShuck,
  untilGo,
  userHome,
} from './support/binary.js';
import { installIn } from './support/sandbox.js';
import { daemon } from './support/services.js';
import { allEnd, eventually, isAlive, lines, pidsIn, ROOT, scratch } from './support/system.js';

const SHELL = ['--name', 'sh', 'bash', '--norc'];
const logOf = (folder) =>
  lines(readFileSync(join(folder, 'host.log'), 'utf8')).map((line) => JSON.parse(line));

test('a stalled host gives each caller an error, and runs none of their calls when it wakes', async () => {
  const [{ shuck, env }, cwd] = [userHome(), scratch()];
  await shuck(SHELL, { cwd });
  const [host, { call, run }] = await Promise.all([hostOf(shuck, 'sh'), connect('older stdio', { env })]);
  await run({ session_id: 'sh' });
  process.kill(host, 'SIGSTOP');
  const stalled = expect.stringContaining(`(process ${host}) has not answered`);
  try {
    expect(
      await Promise.all([
        shuck(['--session', 'sh', '--input', 'touch typed']),
        shuck(['--name', 'new', 'touch', 'started'], { cwd }),
        shuck(['--list']),
        call({ session_id: 'sh', input: 'touch called' }),
        call({ list: true }),
        shuck(['echo', 'unnamed']),
      ]),
    ).toMatchObject([
      { status: 125, stderr: stalled },
      { status: 125, stderr: stalled },
      { status: 125, stderr: stalled, stdout: 'No terminal could be listed.\n' },
      { isError: true, content: [{ text: stalled }] },
      { isError: true, content: [{ text: stalled }] },
      { status: 0, stdout: 'unnamed\n' },
    ]);
  } finally {
    process.kill(host, 'SIGCONT');
  }
  expect((await run({ session_id: 'sh', input: 'echo awake' })).stdout).toBe('awake\n');
  expect(readdirSync(cwd)).toEqual([]);
});

/** All that a command sends to a host that never answers, up to its first request for a sign of life. */
async function sentToSilentHost(args) {
  const { env, folder } = userHome();
  mkdirSync(join(folder, 'run'), { recursive: true, mode: 0o700 });
  const server = createServer().listen(join(folder, 'run/host.sock'));
  onTestFinished(() => server.close());
  const command = daemon(process.execPath, [BIN, ...args], { env: { ...process.env, ...env } });
  const [socket] = await once(server, 'connection');
  let sent = '';
  for await (const piece of socket) {
    sent += piece;
    if (sent.includes('"ping"')) break;
  }
  command.kill('SIGKILL');
  return sent;
}

test('a stalled host does not run the call of a caller that was killed', async () => {
  const [{ shuck, folder }, cwd] = [userHome(), scratch()];
  const [sent] = await Promise.all([
    sentToSilentHost(['--session', 'sh', '--input', 'touch ran']),
    shuck(SHELL, { cwd }),
  ]);
  const call = async () => {
    const socket = createConnection(join(folder, 'run/host.sock'));
    onTestFinished(() => socket.destroy());
    await new Promise((written) => socket.write(sent, written));
    return socket;
  };
  const host = await hostOf(shuck, 'sh');
  process.kill(host, 'SIGSTOP');
  await call()
    .then((socket) => once(socket.destroy(), 'close'))
    .finally(() => process.kill(host, 'SIGCONT'));
  expect(await shuck(['--session', 'sh', '--input', 'ls; echo awake'])).toMatchObject({ stdout: 'awake\n' });
  // The same bytes do run for a caller that stays.
  await call();
  await eventually(() => existsSync(join(cwd, 'ran')));
});

test('a command that is killed leaves alone the named terminals that were started in its own', async () => {
  const [{ shuck, env }, cwd] = [userHome(), scratch()];
  await shuck(['--name', 'first', 'cat']);
  const script = `node ${BIN} ${SHELL.join(' ')}; echo $$ >pids; sleep 50`;
  const outer = daemon(process.execPath, [BIN, 'bash', '-c', script], {
    cwd,
    env: { ...process.env, ...env },
  });
  const pids = await pidsIn(cwd);
  outer.kill('SIGKILL');
  await allEnd(pids);
  expect((await shuck(['--session', 'sh', '--input', 'echo alive'])).stdout).toBe('alive\n');
});

test('the log tells what became of terminals, and nothing that was typed or printed', async () => {
  const { shuck, folder } = userHome();
  await shuck([
    '--name',
    'job',
    '--input',
    'typed-text',
    'bash',
    '-c',
    'read -p "Name? " a; echo printed-text; exit 3',
  ]);
  expect(logOf(folder)).toMatchObject([
    { event: 'started' },
    { event: 'opened', terminal: 'job' },
    { event: 'ended', terminal: 'job', status: 3 },
  ]);
  expect([JSON.stringify(logOf(folder)), statSync(join(folder, 'host.log')).mode & 0o777]).toEqual([
    expect.not.stringContaining('-text'),
    0o600,
  ]);
});

test('the log is bounded, and has no message of an error', () => {
  const folder = scratch();
  vi.stubEnv('SHUCK_HOME', folder);
  onTestFinished(vi.unstubAllEnvs);
  for (let count = 0; count < 1000; count++)
    writeLog('fault', { error: new TypeError('printed\n    at printed') });
  const texts = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'utf8'));
  expect([texts.length, texts.join('').length < 260 * 1024, texts.join('').includes('printed')]).toEqual([
    2,
    true,
    false,
  ]);
  expect(logOf(folder).at(-1).error).toMatchObject({ name: 'TypeError', at: expect.any(Array) });
});

test('a fault in one terminal ends that one alone', async () => {
  const cwd = scratch();
  const onEvent = ({ text }) => text?.includes('boom') && null.fault;
  const runner = createInternalRunner(
    {},
    { debugHooks: { onTerminal: (terminal) => terminal.listen(onEvent) } },
  );
  onTestFinished(() => runner.close());
  await runner.run('cat', [], { name: 'other' });
  for (const name of ['faulty', undefined]) {
    const faulty = runner.run('bash', ['-c', 'echo $$ >>pids; echo boom; sleep 60'], { name, cwd });
    await expect(faulty).rejects.toThrow(/fault of its own \(TypeError/);
  }
  await allEnd(await pidsIn(cwd, 2));
  await expect(runner.run('', [], { sessionId: 'faulty' })).rejects.toThrow(/fault of its own/);
  expect((await runner.run('', [], { sessionId: 'other', input: 'on\n' })).stdout).toBe('on\n');
});

test("an error that is no terminal's is logged, and ends none", async () => {
  const { shuck, env, folder } = userHome();
  const dist = join(ROOT, 'apps/cli/dist');
  const entry = join(
    dist,
    readdirSync(dist).find((name) => name.startsWith('host-process-')),
  );
  const faulty = 'data:text/javascript,process.on("SIGUSR2", () => null.fault)';
  const host = daemon(process.execPath, ['--import', faulty, entry, 'shuck-host'], {
    env: { ...process.env, ...env },
  });
  await eventually(() => existsSync(join(folder, 'run/host.sock')));
  await shuck(SHELL);
  host.kill('SIGUSR2');
  await eventually(() => logOf(folder).at(-1).event === 'fault');
  expect(await hostOf(shuck, 'sh')).toBe(host.pid);
});

test("a host that is killed takes its shells' jobs with it", async () => {
  const [{ shuck }, cwd] = [userHome(), scratch()];
  const job = `sh -c 'trap "" HUP; echo $$ >>pids; exec sleep 60'`;
  const daemonJob = process.platform === 'linux' ? `(setsid ${job} &)` : `${job} &`;
  await shuck(SHELL, { cwd });
  const host = await hostOf(shuck, 'sh');
  await shuck(['--session', 'sh', '--until', 'now', '--input', `${job} &\n${daemonJob}\n${job}`]);
  const pids = await pidsIn(cwd, 3);
  process.kill(host, 'SIGKILL');
  await allEnd(pids);
});

test("a host whose folder was deleted leaves the next one's socket alone", async () => {
  const { shuck, folder } = userHome();
  await shuck(SHELL);
  const old = await hostOf(shuck, 'sh');
  process.kill(old, 'SIGSTOP');
  rmSync(folder, { recursive: true });
  await shuck(SHELL).finally(() => process.kill(old, 'SIGCONT'));
  await allEnd([old]);
  expect(isAlive(await hostOf(shuck, 'sh'))).toBe(true);
});

test('a host whose build has been removed still searches, draws and reads a shell line', async () => {
  const [{ shuck, env }, old] = [userHome(), scratch()];
  await execute(process.execPath, [installIn(old, ['@resvg', 'dejavu-fonts-ttf']), ...SHELL], { env });
  await shuck(['--session', 'sh', '--input', 'sleep 1']);
  for (const name of readdirSync(old)) rmSync(join(old, name), { recursive: true });
  const image = join(scratch(), 'a.png');
  expect(
    await shuck(['--session', 'sh', '--grep', 'hi', '--image', image, '--input', 'sh -c "echo hi"']),
  ).toMatchObject({
    stdout: '1:hi\n',
    stderr: expect.not.stringContaining('could not'),
    status: 0,
  });
  expect(readFileSync(image).subarray(1, 4).toString()).toBe('PNG');
});

test.runIf(process.platform === 'linux')('a folder that cannot be made in /proc is reported', async () => {
  const results = await Promise.all([
    plainShuck(['--record', '/proc/x/y', 'echo', 'hi']),
    plainShuck(SHELL, { env: { SHUCK_HOME: '/proc/x' } }),
  ]);
  expect(results).toMatchObject([
    { stdout: 'hi\n', stderr: expect.stringContaining('recording could not be written') },
    { status: 125, stderr: expect.stringContaining('cannot be made') },
  ]);
});

test('a recording whose folder is deleted gets a note', async () => {
  const { stderr } = await plainShuck(
    ['--record', 'casts', 'sh', '-c', 'until rm casts/* && rmdir casts; do :; done'],
    { cwd: scratch() },
  );
  expect(stderr).toContain('recording has been deleted');
});

test('a call that SIGTERM cuts short gives its output, whether the command, the server or the host gets that', async () => {
  const { shuck } = userHome();
  const cut = { stdout: 'working\n', note: expect.stringMatching(/^(?!.*Try again).*shutting down/s) };
  const [one, two, three] = [scratch(), scratch(), scratch()];
  await shuck(SHELL);
  const [host, { call, client }] = await Promise.all([hostOf(shuck, 'sh'), connect('older stdio')]);
  const { args } = untilGo();
  const command = spawn(process.execPath, [BIN, '--json', 'bash', ...args], {
    cwd: one,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ending = [
    text(command.stdout),
    once(command, 'exit'),
    call(bash(args[1], { cwd: two })),
    shuck(['--json', '--name', 'job', 'bash', ...args], { cwd: three }),
  ];
  const pids = (await Promise.all([one, two, three].map((folder) => pidsIn(folder)))).flat();
  for (const pid of [command.pid, client.transport.pid, host]) process.kill(pid, 'SIGTERM');
  const [printed, [status], served, named] = await Promise.all(ending);
  expect([JSON.parse(printed), served.structuredContent, JSON.parse(named.stdout)]).toMatchObject([
    cut,
    cut,
    cut,
  ]);
  expect([status, served.isError, named.status]).toEqual([143, true, 125]);
  await allEnd(pids);
});
