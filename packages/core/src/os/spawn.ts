import type { ChildProcess } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { holdSpare } from '../descriptors.js';
import { ShuckError } from '../errors.js';
import type { Size } from '../types.js';
import type { Exit, Launch } from './device.js';
import { TAG_VARIABLE } from './device.js';
import { loadNative, whyUnfit } from './native.js';
import { startUnderLeader } from './session-leader.js';
import { system } from './system.js';

const { libc } = system;

/** What a new terminal needs, and enough beside it for the calls that are running. */
const HEADROOM = 12;

const F_DUPFD = 0;
const F_SETFD = 2;
const F_GETFL = 3;
const F_SETFL = 4;
const FD_CLOEXEC = 1;
export const TTY_FLAGS: number = constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK;

export interface Spawned {
  pid: number;
  tag: string;
  master: number;
  /** The program's side, held open: it shows the modes and unread input, and keeps the terminal from hanging up. */
  slave: number;
  /** Such as /dev/pts/3. */
  path: string;
  /** It removes a sandbox's placeholders, once all in the sandbox have ended. */
  remover?: ChildProcess;
  /** Absent for a program that node-pty has started, which cannot start a relay either. */
  unref?(): void;
}

type Ends = Omit<Spawned, 'tag'>;

/** Refuses new work while so few descriptors are left that running work could suffer. */
function checkHeadroom(): void {
  const spare = holdSpare() ?? -1;
  const copies = Array.from({ length: HEADROOM }, () => libc().fcntl(spare, F_DUPFD, 'int', 0));
  for (const fd of copies) if (fd >= 0) closeSync(fd);
  const cure = 'Close some terminals, or raise the limit with ulimit -n';
  if (copies.includes(-1))
    throw new ShuckError('SPAWN_FAILED', `Too few file descriptors are left to start a program. ${cure}`);
}

let isFit = false;

function checkKernel(): void {
  if (isFit || !system.namesForegroundWhenEmpty) return;
  const { master, slave } = loadNative().binding.open(80, 24);
  const problem = whyUnfit({ tellsForeground: libc().tcgetpgrp(master) >= 0 });
  closeSync(master);
  closeSync(slave);
  if (problem) throw new ShuckError('SPAWN_FAILED', problem);
  isFit = true;
}

function forkDirectly(
  { file, args, cwd, env }: Launch,
  { rows, cols }: Size,
  onExit: (exit: Exit) => void,
): Ends {
  const { binding, helperPath } = loadNative();
  const pairs = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const exited = (code: number, signal: number): void => onExit({ code, signal });
  const {
    fd: master,
    pid,
    pty: path,
  } = binding.fork(file, args, pairs, cwd, cols, rows, -1, -1, true, helperPath, exited);
  libc().fcntl(master, F_SETFD, 'int', FD_CLOEXEC);
  try {
    return { pid, master, path, slave: openSync(path, TTY_FLAGS) };
  } catch (error) {
    process.kill(pid, 'SIGKILL');
    closeSync(master);
    throw error;
  }
}

function forkUnderLeader(launch: Launch, { rows, cols }: Size, onExit: (exit: Exit) => void): Ends {
  const { master, slave, pty: path } = loadNative().binding.open(cols, rows);
  let theirs: number | undefined;
  try {
    for (const fd of [master, slave]) libc().fcntl(fd, F_SETFD, 'int', FD_CLOEXEC);
    system.tty(slave).useUtf8();
    // The program gets an opening of its own, since shuck's does not block.
    theirs = openSync(path, constants.O_RDWR | constants.O_NOCTTY);
    const ownEnv = { [TAG_VARIABLE]: launch.env[TAG_VARIABLE] ?? '' };
    const started = startUnderLeader(launch, { master, slave: theirs }, ownEnv, onExit);
    // Where libuv uses posix_spawn, as on macOS, it makes each descriptor that a child gets a blocking one, for this
    // process too. From here on only the leader shares the master, and it leaves the mode alone.
    libc().fcntl(master, F_SETFL, 'int', libc().fcntl(master, F_GETFL, 'int', 0) | constants.O_NONBLOCK);
    return { master, slave, path, ...started };
  } catch (error) {
    closeSync(master);
    closeSync(slave);
    throw error;
  } finally {
    if (theirs !== undefined) closeSync(theirs);
  }
}

/** Starts a program on a new pseudo-terminal. */
export function spawnOnPty(launch: Launch, size: Size, onExit: (exit: Exit) => void): Spawned {
  const tag = Math.random().toString(36).slice(2) + process.hrtime.bigint().toString(36);
  const env = { ...launch.env, [TAG_VARIABLE]: `${launch.env[TAG_VARIABLE] ?? ''}:${tag}` };
  const ownUmask = launch.umask === undefined ? undefined : process.umask(launch.umask);
  try {
    checkHeadroom();
    checkKernel();
    return {
      tag,
      ...(launch.sessionLeader ? forkUnderLeader : forkDirectly)({ ...launch, env }, size, onExit),
    };
  } catch (cause) {
    if (cause instanceof ShuckError) throw cause;
    const reason = cause instanceof Error ? cause.message.split('\n')[0] : String(cause);
    const cure =
      'The system may be out of terminals, descriptors or processes: try again when fewer are in use';
    throw new ShuckError('SPAWN_FAILED', `No terminal could be opened (${reason}). ${cure}`, { cause });
  } finally {
    if (ownUmask !== undefined) process.umask(ownUmask);
  }
}
