import { readOnce } from '../../descriptors.js';
import type { Activity } from '../evidence.js';
import type { ProcessInfo } from '../processes.js';
import type { KernelQuery } from '../system-interface.js';
import { blockedCall, type ThreadCall } from './blocked-call.js';
import { listNumbered, readProc, readProcLink } from './proc.js';
import { syscallNamed } from './syscalls.js';
import { isTerminal, onlyTerminalWakes, soonestTimerOf, type ThreadWait, threadWait } from './thread-wait.js';

export interface ProcessWaits {
  pid: number;
  threads: ThreadWait[];
}

/**
 * Reading its own `syscall` file, a process is in `read`. If that is not the number shown, the table of
 * system calls does not fit this kernel, as under an emulator.
 */
export const tableFits = (ownCall: string | undefined): boolean =>
  syscallNamed(Number.parseInt(ownCall ?? '', 10)) === 'read';

let fits: boolean | undefined;

/** False under an emulator, and wherever SHUCK_PROBE=portable asks to go the way that macOS goes. */
export function kernelTells(): boolean {
  fits ??= tableFits(readProc('/proc/self/syscall'));
  return fits && process.env.SHUCK_PROBE?.trim().toLowerCase() !== 'portable';
}

const ELF_CLASS_AT = 4;
const O_ASYNC = 0o20000;
/** A program opens its terminal early, and a server may have thousands. */
const FIRST_DESCRIPTORS = 32;

/** Its system calls have other numbers. */
const is32Bit = ({ pid }: ProcessInfo): boolean => readOnce(`/proc/${pid}/exe`, 8)?.[ELF_CLASS_AT] === 1;

export function weighWaits(processes: ProcessWaits[]): Activity {
  const having = (wait: ThreadWait): ProcessWaits | undefined =>
    processes.findLast(({ threads }) => threads.includes(wait));
  const running = Boolean(having('running'));
  const blocked = having('terminal');
  if (blocked) {
    // Go and Java programs keep a thread reading at all times, while other threads serve sockets.
    const servesOthers = blocked.threads.includes('other-input') || blocked.threads.includes('running');
    return { state: servesOthers ? 'watching' : 'reading', running, reader: blocked.pid };
  }
  const watcher = having('terminal-too');
  if (watcher) return { state: 'watching', running, reader: watcher.pid };
  return { state: !running && having('unknown') ? 'unknown' : 'busy', running };
}

function callsOf(pid: number, threads: number): ThreadCall[] {
  return (threads === 1 ? [pid] : listNumbered(`/proc/${pid}/task`)).map((id) =>
    blockedCall(`/proc/${pid}/task/${id}`),
  );
}

function isDormant(pid: number, calls: ThreadCall[], terminal: string): boolean {
  const opened = listNumbered(`/proc/${pid}/fd`).map((fd) => readProcLink(`/proc/${pid}/fd/${fd}`));
  return calls.every((call) => onlyTerminalWakes(call, terminal, opened));
}

function wroteElsewhere(pid: number, terminal: string): boolean {
  const isRedirected = [1, 2].some((fd) => !isTerminal(readProcLink(`/proc/${pid}/fd/${fd}`), terminal));
  return isRedirected && /^wchar: [1-9]/m.test(readProc(`/proc/${pid}/io`) ?? '');
}

/** Such a program is blocked on nothing, since the terminal sends it SIGIO at each key. */
function isSignalledOfInput(pid: number, terminal: string): boolean {
  const flagsOf = (fd: number): number =>
    Number.parseInt(/^flags:\s*(\d+)/m.exec(readProc(`/proc/${pid}/fdinfo/${fd}`) ?? '')?.[1] ?? '0', 8);
  return listNumbered(`/proc/${pid}/fd`)
    .slice(0, FIRST_DESCRIPTORS)
    .some((fd) => isTerminal(readProcLink(`/proc/${pid}/fd/${fd}`), terminal) && flagsOf(fd) & O_ASYNC);
}

function withoutListener(
  evidence: Activity,
  members: ProcessInfo[],
  { path, canonical }: KernelQuery,
): Activity {
  if (evidence.running) return evidence;
  if (members.some(is32Bit)) return { ...evidence, state: 'unknown' };
  // The flag belongs to the open file, so a child that works for the program has it too.
  const [signalled, other] = canonical ? [] : members.filter(({ pid }) => isSignalledOfInput(pid, path));
  const listens =
    signalled?.state === 'S' && !other && !members.some(({ parent }) => parent === signalled.pid);
  return listens ? { state: 'watching', running: false, reader: signalled.pid } : evidence;
}

/** Asks Linux what each thread of the foreground processes is blocked on. */
export function askKernel(members: ProcessInfo[], query: KernelQuery): Activity {
  const { path: terminal, mayBeDormant } = query;
  const calls = new Map<number, ThreadCall[]>();
  const evidence = weighWaits(
    members.map(({ pid, state, threads }): ProcessWaits => {
      if (state === 'T' || state === 't') return { pid, threads: ['idle'] };
      if (state === 'D') return { pid, threads: ['running'] };
      const own = callsOf(pid, threads);
      calls.set(pid, own);
      return { pid, threads: own.map((call) => threadWait(call, terminal)) };
    }),
  );
  const { state, reader, running } = evidence;
  if (reader === undefined) return withoutListener(evidence, members, query);
  if (state === 'reading') return { ...evidence, wroteElsewhere: wroteElsewhere(reader, terminal) };
  const isAlone = !running && !members.some(({ parent }) => parent === reader);
  const own = calls.get(reader) ?? [];
  return {
    ...evidence,
    soonestTimerMs: isAlone ? soonestTimerOf(own, terminal) : undefined,
    dormant: mayBeDormant && isAlone && isDormant(reader, own, terminal),
  };
}
