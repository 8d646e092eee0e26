import { listNumbered } from '../pty/proc.js';
import type { ProcessInfo } from '../pty/processes.js';
import type { Evidence } from './evidence.js';
import { type ThreadWait, threadWait } from './thread-wait.js';

export interface ProcessWaits {
  pid: number;
  threads: ThreadWait[];
}

export function weighWaits(processes: ProcessWaits[]): Evidence {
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

/** Asks Linux what each thread of the foreground processes is blocked on. */
export function askKernel(members: ProcessInfo[], terminal: string): Evidence {
  return weighWaits(
    members.map(({ pid, state }): ProcessWaits => {
      if (state === 'T' || state === 't') return { pid, threads: ['idle'] };
      if (state === 'D') return { pid, threads: ['running'] };
      const tasks = `/proc/${pid}/task`;
      return { pid, threads: listNumbered(tasks).map((id) => threadWait(`${tasks}/${id}`, terminal)) };
    }),
  );
}
