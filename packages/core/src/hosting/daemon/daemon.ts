/** What the host and the link server share: each is started on first need, and only one of it may run. */
import { spawn } from 'node:child_process';
import { openSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { tryRead } from '../../descriptors.js';
import { IS_WINDOWS } from '../../os/platform/platform.js';
import { writeAndHold } from '../../os/platform/windows-access.js';
import { system } from '../../os/system.js';
import { homePath } from '../../paths.js';

const LOCK_EXCLUSIVE_AT_ONCE = 2 | 4;
/** It gets nothing else of its starter's environment, which may hold tokens. */
const PASSED_ON = ['HOME', 'TMPDIR', 'TEMP', 'TMP', 'SHUCK_PROBE'];

/** Runs the module at `url` as a process of its own, whichever file a bundler has put it in. */
export function startDaemon(url: string, role: string): void {
  const env = {
    ...Object.fromEntries(PASSED_ON.map((name) => [name, process.env[name]])),
    SHUCK_HOME: homePath(),
  };
  const child = spawn(process.execPath, [fileURLToPath(url), role], {
    cwd: '/',
    env,
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  child.on('error', () => {}).unref();
}

export const isRunAs = (url: string, role: string): boolean =>
  process.argv[2] === role && process.argv[1] === fileURLToPath(url);

/** The lock is held until this process ends, however that happens. Its file names the process. */
export function takeLock(path: string): boolean {
  if (IS_WINDOWS) return writeAndHold(path, `${process.pid}\n`);
  if (system.libc().flock(openSync(path, 'a', 0o600), LOCK_EXCLUSIVE_AT_ONCE) !== 0) return false;
  tryRead(() => writeFileSync(path, `${process.pid}\n`));
  return true;
}

/**
 * Gives a check of whether the socket at `path` is still this one. Closing a server removes whatever is at its path,
 * and after SHUCK_HOME was deleted that is the next process's socket.
 */
export function ownershipOf(path: string): () => boolean {
  // After a plain stat of a socket, Node's next require does not follow links, and so misses packages.
  const inode = (): bigint | undefined => tryRead(() => statSync(path, { bigint: true }).ino);
  const own = inode();
  return () => inode() === own;
}
