import { setTimeout as sleep } from 'node:timers/promises';
import { isKnownAs } from '../known-programs.js';
import type { Activity } from './evidence.js';
import { libc } from './libc.js';
import { readProc } from './proc.js';
import type { ProcessInfo } from './processes.js';

// From macOS's <sys/proc_info.h>: PROC_PIDTASKINFO, and in struct proc_taskinfo, pti_csw and pti_threadnum.
const TASK_INFO = { flavour: 4, size: 96, switchesAt: 80, threadsAt: 84 };
const NUDGE_ROUNDS = 3;
const SETTLE_MS = 3;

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

export interface Foreground {
  members: ProcessInfo[];
  canonical: boolean;
  mayBeDormant: boolean;
  /** Wakes whatever is blocked on the terminal. */
  nudge(): void;
  listAgain(): ProcessInfo[];
}

const isRunning = ({ state }: ProcessInfo): boolean => 'RDU'.includes(state);

/**
 * The process that wakes once each time that the terminal is nudged, and at no other time, is blocked on
 * it. This gives the program no input, so the test itself costs nothing.
 */
async function wokenByNudges({ members, nudge, listAgain }: Foreground): Promise<ProcessInfo | undefined> {
  let suspects = members.map((member) => ({ member, switches: counters(member.pid).switches }));
  for (let step = 0; step < NUDGE_ROUNDS * 2 && suspects.length > 0; step++) {
    const nudged = step % 2 === 0;
    if (nudged) nudge();
    await sleep(SETTLE_MS);
    suspects = suspects.flatMap(({ member, switches: before }) => {
      const { switches } = counters(member.pid);
      return (nudged ? [1, 2] : [0]).includes(switches - before) ? [{ member, switches }] : [];
    });
  }
  if (suspects.length === 0) return undefined;
  // A script that runs one command after another can wake in this rhythm by chance.
  const after = listAgain();
  const stoodStill =
    !after.some(isRunning) && `${after.map(({ pid }) => pid)}` === `${members.map(({ pid }) => pid)}`;
  return stoodStill ? suspects.at(-1)?.member : undefined;
}

const isLoop = ({ pid, name }: ProcessInfo): boolean =>
  isKnownAs('eventLoop', name) || counters(pid).threads > 1;

/** For macOS, setuid programs and sandboxed kernels: process states, terminal modes and a nudge. */
export async function askPortably(foreground: Foreground): Promise<Activity> {
  const { members, canonical } = foreground;
  const found = { running: members.some(isRunning), inferred: true };
  const leaves = members.filter(
    ({ pid, state }) => !'Tt'.includes(state) && !members.some(({ parent }) => parent === pid),
  );
  const deaf = members.length > 0 && leaves.every(({ name }) => isKnownAs('neverReads', name));
  // Raw mode is the program's own word that it wants keys, though it does not say when.
  if (!canonical) {
    const mayBeDormant = foreground.mayBeDormant && !found.running && !leaves.some(isLoop);
    const dormant = mayBeDormant && (await wokenByNudges(foreground)) !== undefined;
    return { ...found, state: deaf ? 'busy' : 'watching', reader: leaves.at(-1)?.pid, dormant };
  }
  if (found.running) return { ...found, state: 'busy' };
  const woken = await wokenByNudges(foreground);
  if (!woken) return { ...found, state: deaf ? 'busy' : 'unknown' };
  // What it has written cannot be seen, so any reader in a pipeline may have asked into the pipe.
  const wroteElsewhere = leaves.some(({ pid }) => pid !== woken.pid) && !isKnownAs('plainFilter', woken.name);
  return { ...found, state: isLoop(woken) ? 'watching' : 'reading', reader: woken.pid, wroteElsewhere };
}
