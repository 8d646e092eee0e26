import { setTimeout as sleep } from 'node:timers/promises';
import { libc } from '../pty/libc.js';
import { readProc } from '../pty/proc.js';
import type { ProcessInfo } from '../pty/processes.js';
import type { Evidence } from './evidence.js';
import { isKnownAs } from './known-programs.js';

// From macOS's <sys/proc_info.h>: PROC_PIDTASKINFO, and in struct proc_taskinfo, pti_csw and pti_threadnum.
const TASK_INFO = { flavour: 4, size: 96, switchesAt: 80, threadsAt: 84 };
const NUDGE_ROUNDS = 2;
const SETTLE_MS = 4;

/** Counters that any process may read of another, even of a setuid one on Linux. */
function counters(pid: number): { switches: number; threads: number } {
  const { proc_pidinfo } = libc();
  if (proc_pidinfo) {
    const info = Buffer.alloc(TASK_INFO.size);
    proc_pidinfo(pid, TASK_INFO.flavour, 0, info, info.length);
    return {
      switches: info.readInt32LE(TASK_INFO.switchesAt),
      threads: info.readInt32LE(TASK_INFO.threadsAt),
    };
  }
  const status = readProc(`/proc/${pid}/status`) ?? '';
  const field = (name: string): number =>
    Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);
  return { switches: field('voluntary_ctxt_switches'), threads: field('Threads') };
}

/**
 * The process that wakes each time that the terminal is nudged, and at no other time, is blocked on it.
 * This gives the program no input, so a wrong guess costs nothing.
 */
async function wokenBy(nudge: () => void, members: ProcessInfo[]): Promise<ProcessInfo | undefined> {
  let suspects = members;
  for (let step = 0; step < NUDGE_ROUNDS * 2 && suspects.length > 0; step++) {
    const before = suspects.map(({ pid }) => counters(pid).switches);
    const nudged = step % 2 === 0;
    if (nudged) nudge();
    await sleep(SETTLE_MS);
    suspects = suspects.filter(({ pid }, index) => (counters(pid).switches !== before[index]) === nudged);
  }
  return suspects.at(-1);
}

/** For macOS, setuid programs and sandboxed kernels: process states, terminal modes and a nudge. */
export async function askPortably(
  members: ProcessInfo[],
  canonical: boolean,
  nudge: () => void,
): Promise<Evidence> {
  const running = members.some(({ state }) => 'RDU'.includes(state));
  const awake = members.filter(({ state }) => state !== 'T' && state !== 't');
  const leaves = awake.filter(({ pid }) => !members.some(({ parent }) => parent === pid));
  const deaf = members.length > 0 && leaves.every(({ name }) => isKnownAs('neverReads', name));
  if (!canonical) {
    // Raw mode is the program's own word that it wants keys, though it does not say when.
    return {
      state: deaf ? 'busy' : 'watching',
      running,
      reader: members.length === 1 ? members[0]?.pid : undefined,
    };
  }
  if (running) return { state: 'busy', running };
  const woken = await wokenBy(nudge, awake);
  if (woken) {
    const isLoop = isKnownAs('eventLoop', woken.name) || counters(woken.pid).threads > 1;
    return { state: isLoop ? 'watching' : 'reading', running, reader: woken.pid };
  }
  return { state: deaf ? 'busy' : 'unknown', running };
}
