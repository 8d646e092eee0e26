import { blockedCall, type ThreadCall } from './blocked-call.js';
import type { Activity } from './evidence.js';
import { listNumbered, readProc, readProcLink } from './proc.js';
import type { ProcessInfo } from './processes.js';
import { isTerminal, onlyTerminalWakes, type ThreadWait, threadWait } from './thread-wait.js';

export interface ProcessWaits {
  pid: number;
  threads: ThreadWait[];
}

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

function callsOf(pid: number): ThreadCall[] {
  return listNumbered(`/proc/${pid}/task`).map((id) => blockedCall(`/proc/${pid}/task/${id}`));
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
    members.map(({ pid, state }): ProcessWaits => {
      if (state === 'T' || state === 't') return { pid, threads: ['idle'] };
      if (state === 'D') return { pid, threads: ['running'] };
      return { pid, threads: callsOf(pid).map((call) => threadWait(call, terminal)) };
    }),
  );
  const { state, reader, running } = evidence;
  if (reader === undefined) return evidence;
  if (state === 'reading') return { ...evidence, wroteElsewhere: wroteElsewhere(reader, terminal) };
  const isAlone = !running && !members.some(({ parent }) => parent === reader);
  return { ...evidence, dormant: mayBeDormant && isAlone && isDormant(reader, terminal) };
}
