// A freeze stops every timer, so each of these runs in a process of its own, which is killed if it freezes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { BIN, execute, userHome } from '../../../test/support/binary.js';
import { allEnd, pidsIn, ROOT, scratch } from '../../../test/support/system.js';

const AS_MACOS = {
  env: { NODE_OPTIONS: `--require "${join(ROOT, 'test/support/macos-spawn.cjs')}"`, SHUCK_PROBE: 'portable' },
  timeout: 30_000,
  killSignal: 'SIGKILL',
};

test('with children started as on macOS, a script that asks does not freeze the command', async () => {
  const script = ['bash', '-c', 'read -p "Name? " n; echo "hello $n"; read -p "Sure? " a'];
  expect(await execute(process.execPath, [BIN, '--input', 'ada', ...script], AS_MACOS)).toMatchObject({
    status: 123,
    stdout: 'Name? ada\nhello ada\nSure? ',
  });
});

test('nor does a named terminal freeze the host', async () => {
  const { shuck } = userHome();
  expect((await shuck(['--name', 'a', '--input', 'x=6', 'sh'], AS_MACOS)).status).toBe(0);
  expect((await shuck(['--session', 'a', '--input', 'echo $((x * 7))'], AS_MACOS)).stdout).toBe('42\n');
});

test('the timeout ends the program while nobody reads the output, though another process has made that pipe block', async () => {
  const cwd = scratch();
  // A Node that lets a child inherit the pipe makes it a blocking one, for all who share it.
  const meddler = `setInterval(() => child_process.spawnSync('true', { stdio: 'inherit' }), 20)`;
  const script = `"$0" -e "$2" & "$0" "$1" --timeout 2 sh -c 'echo $$ >pids; exec yes'; echo $? >&2; kill $!`;
  const child = spawn('sh', ['-c', script, process.execPath, BIN, meddler], {
    cwd,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(child, 'exit');
  onTestFinished(() => child.exitCode === null && process.kill(-child.pid, 'SIGKILL'));
  await allEnd(await pidsIn(cwd));
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), exited]);
  expect([stdout.replaceAll('y\n', '').length < 3, stdout.length > 65_536]).toEqual([true, true]);
  expect(stderr).toMatch(/\n124\n$/);
});
