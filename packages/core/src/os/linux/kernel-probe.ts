import { readOnce } from '../descriptors.js';
import type { Activity } from '../evidence.js';
import type { ProcessInfo } from '../processes.js';
import { blockedCall, type ThreadCall } from './blocked-call.js';
import { listNumbered, readProc, readProcLink } from './proc.js';
import { syscallNamed } from './syscalls.js';
import { isTerminal, onlyTerminalWakes, type ThreadWait, threadWait } from './thread-wait.js';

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

function callsOf(pid: number, threads?: number): ThreadCall[] {
  return (threads === 1 ? [pid] : listNumbered(`/proc/${pid}/task`)).map((id) =>
    blockedCall(`/proc/${pid}/task/${id}`),
  );
}

function isDormant(pid: number, terminal: string): boolean {
  const opened = listNumbered(`/proc/${pid}/fd`).map((fd) => readProcLink(`/proc/${pid}/fd/${fd}`));
  return callsOf(pid).every((call) => onlyTerminalWakes(call, terminal, opened));
}

function wroteElsewhere(pid: number, terminal: string): boolean {
  const isRedirected = [1, 2].some((fd) => !isTerminal(readProcLink(`/proc/${pid}/fd/${fd}`), terminal));
  return isRedirected && /^wchar: [1-9]/m.test(readProc(`/proc/${pid}/io`) ?? '');
}

/** Asks Linux what each thread of the foreground processes is blocked on. */
export function askKernel(members: ProcessInfo[], terminal: string, mayBeDormant: boolean): Activity {
  const evidence = weighWaits(
    members.map(({ pid, state, threads }): ProcessWaits => {
      if (state === 'T' || state === 't') return { pid, threads: ['idle'] };
      if (state === 'D') return { pid, threads: ['running'] };
      return { pid, threads: callsOf(pid, threads).map((call) => threadWait(call, terminal)) };
    }),
  );
  const { state, reader, running } = evidence;
  if (reader === undefined)
    return !running && members.some(is32Bit) ? { ...evidence, state: 'unknown' } : evidence;
  if (state === 'reading') return { ...evidence, wroteElsewhere: wroteElsewhere(reader, terminal) };
  const isAlone = !running && !members.some(({ parent }) => parent === reader);
  return { ...evidence, dormant: mayBeDormant && isAlone && isDormant(reader, terminal) };
}
