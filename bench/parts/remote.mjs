import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { folder } from '../folder.mjs';
import { inTurns } from '../measure.mjs';
import { withServer } from '../stdio-client.mjs';
import { row } from '../table.mjs';

const settings = (all) => Object.entries(all).flatMap(([name, value]) => ['-o', `${name}=${value}`]);

/** Gives the arguments with which ssh reaches it. */
export async function startSshd() {
  const [hostKey, userKey] = [join(folder, 'host-key'), join(folder, 'user-key')];
  for (const key of [hostKey, userKey].filter((path) => !existsSync(path)))
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  const placeholder = createServer().listen(0, '127.0.0.1');
  await once(placeholder, 'listening');
  const port = String(placeholder.address().port);
  await once(placeholder.close(), 'close');
  const own = {
    ListenAddress: '127.0.0.1',
    AuthorizedKeysFile: `${userKey}.pub`,
    StrictModes: 'no',
    PidFile: 'none',
    SetEnv: `HOME=${folder}`,
  };
  const sshd = spawn('/usr/sbin/sshd', [
    '-De',
    '-f',
    '/dev/null',
    '-p',
    port,
    '-h',
    hostKey,
    ...settings(own),
  ]);
  await once(sshd.stderr, 'data');
  const client = { UserKnownHostsFile: '/dev/null', StrictHostKeyChecking: 'no', LogLevel: 'ERROR' };
  return {
    sshd,
    args: ['-F', '/dev/null', '-p', port, '-i', userKey, ...settings(client), '-t', '127.0.0.1'],
  };
}

export async function remote() {
  const { sshd, args } = await startSshd();
  await withServer(async (server) => {
    const commandIn = async (command, ...words) => {
      const { session_id } = await server.call({ command, args: words, keep_open: true });
      return async () => {
        const { stdout, last_exit_code } = await server.call({ session_id, input: 'echo hi' });
        assert.deepEqual([stdout, last_exit_code], ['hi\n', 0]);
      };
    };
    const [ours, floor] = await inTurns(
      400,
      await commandIn('ssh', ...args, 'bash', '--norc'),
      await commandIn('bash', '--norc'),
    );
    row('a command in a shell behind ssh, on loopback', ours, {
      beside: 'in a local shell',
      floor,
      ratio: 2,
    });
  }).finally(() => sshd.kill());
}
