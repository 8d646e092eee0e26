import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const lines = (text) =>
  text
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean);

/** An empty folder that goes when the test ends. */
export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'shuck-test-')));
  // A program that has just been ended may still write there.
  onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export const eventually = (holds) => expect.poll(holds, { timeout: 45_000, interval: 25 }).toBeTruthy();

/** Empty if there is no such process. It is polled, so `ps` is started only where there is no /proc. */
function stateOf(pid) {
  if (process.platform !== 'linux')
    return spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
  try {
    return /^State:\s+(\S)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))[1];
  } catch (error) {
    if (['ENOENT', 'ESRCH'].includes(error.code)) return '';
    throw error;
  }
}

export function isAlive(pid) {
  const state = stateOf(pid);
  return state !== '' && !state.startsWith('Z');
}

/** The ids that a test's programs wrote to the file `pids`, once there are that many. */
export async function pidsIn(folder, count = 1) {
  const file = join(folder, 'pids');
  const read = () => (existsSync(file) ? lines(readFileSync(file, 'utf8')).map(Number) : []);
  await eventually(() => read().length >= count);
  return read();
}

export const allEnd = (pids) => eventually(() => !pids.some(isAlive));

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
