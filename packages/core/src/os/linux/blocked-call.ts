import { ProbeFailed, readOnce } from '../../descriptors.js';
import { readProc, readProcLink } from './proc.js';
import { type Syscall, syscallNamed } from './syscalls.js';

const READABLE = 1;
const MAX_DESCRIPTORS = 1024;
const FUTEX_KIND = 0x7f;
const FUTEX_WAIT = 0;

/** The system call that a thread is blocked in. */
interface BlockedCall {
  /** Absent for one that waits for no input. */
  syscall?: Syscall;
  /** What each descriptor that it waits to read is open on, such as `/dev/pts/3` or `pipe:[42]`. */
  sources: string[];
  timeoutMs: number;
}

export type ThreadCall = BlockedCall | 'running' | 'unknown';

interface Watched {
  fds: number[];
  timeoutMs: number;
}

function memory(thread: string, address: bigint, length: number): Buffer {
  const bytes = address === 0n || length === 0 ? Buffer.alloc(0) : readOnce(`${thread}/mem`, length, address);
  if (!bytes) throw new Error('unreadable');
  return bytes;
}

function timeAt(thread: string, address: bigint, unitsPerMs: number): number {
  const time = memory(thread, address, 16);
  return time.length < 16
    ? Infinity
    : Number(time.readBigInt64LE(0)) * 1000 + Number(time.readBigInt64LE(8)) / unitsPerMs;
}

function selectSet(thread: string, count: number, address: bigint): number[] {
  const bits = memory(thread, address, Math.ceil(count / 8));
  return Array.from({ length: count }, (_, fd) => fd).filter((fd) => (bits[fd >> 3] ?? 0) & (1 << (fd & 7)));
}

function pollSet(thread: string, count: number, address: bigint): number[] {
  const entries = memory(thread, address, count * 8);
  const fds: number[] = [];
  for (let at = 0; at + 8 <= entries.length; at += 8) {
    const fd = entries.readInt32LE(at);
    if (fd >= 0 && entries.readInt16LE(at + 4) & READABLE) fds.push(fd);
  }
  return fds;
}

function epollSet(thread: string, epoll: number): number[] {
  return [...(readProc(`${thread}/fdinfo/${epoll}`) ?? '').matchAll(/^tfd: +(\d+) events: +(\w+)/gm)]
    .filter(([, , events]) => Number.parseInt(events ?? '', 16) & READABLE)
    .map(([, fd]) => Number(fd));
}

function watchedBy(thread: string, syscall: Syscall | undefined, args: bigint[]): Watched {
  const [first = 0n, second = 0n, third = 0n, fourth = 0n, fifth = 0n] = args;
  const int = (value: bigint): number => Number(BigInt.asIntN(32, value));
  const count = (value: bigint): number => Math.min(int(value), MAX_DESCRIPTORS);
  const milliseconds = (value: bigint): number => (int(value) < 0 ? Infinity : int(value));
  switch (syscall) {
    case 'select':
    case 'pselect': {
      const fds = selectSet(thread, count(first), second);
      return { fds, timeoutMs: timeAt(thread, fifth, syscall === 'select' ? 1e3 : 1e6) };
    }
    case 'poll':
      return { fds: pollSet(thread, count(second), first), timeoutMs: milliseconds(third) };
    case 'ppoll':
      return { fds: pollSet(thread, count(second), first), timeoutMs: timeAt(thread, third, 1e6) };
    case 'epoll':
      return { fds: epollSet(thread, int(first)), timeoutMs: milliseconds(fourth) };
    case 'epoll2':
      return { fds: epollSet(thread, int(first)), timeoutMs: timeAt(thread, fourth, 1e6) };
    case 'futex': {
      // Any other kind of wait has a point in time for its limit, and that is taken to be near.
      const hasSpan = fourth === 0n || (int(second) & FUTEX_KIND) === FUTEX_WAIT;
      return { fds: [], timeoutMs: hasSpan ? timeAt(thread, fourth, 1e6) : 0 };
    }
    case 'read':
    case 'sendfile':
      return { fds: [int(syscall === 'sendfile' ? second : first)], timeoutMs: Infinity };
    default:
      return { fds: [], timeoutMs: 0 };
  }
}

/** `thread` is a folder such as /proc/12/task/12. */
export function blockedCall(thread: string): ThreadCall {
  const line = readProc(`${thread}/syscall`);
  if (!line) return 'unknown';
  const [number = '', ...args] = line.trim().split(' ');
  if (number === 'running' || number === '-1') return 'running';
  const syscall = syscallNamed(Number(number));
  if (syscall === 'opaque') return 'unknown';
  try {
    const { fds, timeoutMs } = watchedBy(thread, syscall, args.map(BigInt));
    const sources = fds.map((fd) => readProcLink(`${thread}/fd/${fd}`) ?? '');
    // The thread may have woken while its memory was read.
    if (fds.length > 0 && readProc(`${thread}/syscall`) !== line) return 'running';
    return { syscall, sources, timeoutMs };
  } catch (error) {
    if (error instanceof ProbeFailed) throw error;
    return 'unknown';
  }
}
