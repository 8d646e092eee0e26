import { setTimeout as sleep } from 'node:timers/promises';
import type { Activity } from './evidence.js';
import { HIDDEN_STATE, type ProcessInfo, type ProcessTable } from './processes.js';
import type { System } from './system-interface.js';

const NUDGE_ROUNDS = 3;
const SETTLE_MS = 3;

export interface Foreground {
  members: ProcessInfo[];
  canonical: boolean;
  mayBeDormant: boolean;
  /** Wakes whatever is blocked on the terminal. */
  nudge(): void;
  listAgain(): ProcessInfo[];
}

type Counters = Pick<ProcessTable, 'switches'>;

const isRunning = ({ state }: ProcessInfo): boolean => 'RDU'.includes(state);
const isLoop = ({ profile, threads }: ProcessInfo): boolean => profile.isEventLoop || threads > 1;

/**
 * The process that wakes once each time that the terminal is nudged, and at no other time, is blocked on
 * it. This gives the program no input, so the test itself costs nothing.
 */
async function wokenByNudges(
  { members, nudge, listAgain }: Foreground,
  counters: Counters,
): Promise<ProcessInfo | undefined> {
  let suspects = members.map((member) => ({ member, switches: counters.switches(member.pid) }));
  for (let step = 0; step < NUDGE_ROUNDS * 2 && suspects.length > 0; step++) {
    const nudged = step % 2 === 0;
    if (nudged) nudge();
    await sleep(SETTLE_MS);
    suspects = suspects.flatMap(({ member, switches: before }) => {
      const switches = counters.switches(member.pid);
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

/** Raw mode is the program's own word that it wants keys, though it does not say when. */
async function inRawMode(
  foreground: Foreground,
  leaves: ProcessInfo[],
  counters: Counters,
): Promise<Pick<Activity, 'state' | 'reader' | 'dormant'>> {
  const { members, nudge, mayBeDormant } = foreground;
  const options = { state: 'watching', reader: leaves.at(-1)?.pid, dormant: false } as const;
  if (members.some(isRunning) || leaves.some(isLoop)) return options;
  const switches = (): string => `${members.map(({ pid }) => counters.switches(pid))}`;
  const before = switches();
  nudge();
  await sleep(SETTLE_MS);
  // A notice or a gauge is drawn in raw mode too, by a program that then sleeps through the nudge.
  if (switches() === before) return { state: 'unknown' };
  return { ...options, dormant: mayBeDormant && (await wokenByNudges(foreground, counters)) !== undefined };
}

/** Whether another user's process has woken cannot be seen on macOS. If it is the only one left, it is the one that may read. */
function ifNoneWoke([leaf, other]: ProcessInfo[]): Pick<Activity, 'state' | 'reader'> {
  if (other || leaf?.state !== HIDDEN_STATE) return { state: 'unknown' };
  return { state: leaf.profile.alwaysReads ? 'reading' : 'unknown', reader: leaf.pid };
}

/** For macOS, setuid programs and sandboxed kernels: process states, terminal modes and a nudge. */
export async function askPortably(
  foreground: Foreground,
  { processes: counters, nudgesEventLoops }: Pick<System, 'processes' | 'nudgesEventLoops'>,
): Promise<Activity> {
  const { members, canonical } = foreground;
  const found = { running: members.some(isRunning), inferred: true };
  const leaves = members.filter(
    ({ pid, state }) => !'Tt'.includes(state) && !members.some(({ parent }) => parent === pid),
  );
  const deaf = members.length > 0 && leaves.every(({ profile }) => profile.neverReads);
  if (!canonical)
    return deaf
      ? { ...found, state: 'busy' }
      : { ...found, ...(await inRawMode(foreground, leaves, counters)) };
  if (found.running) return { ...found, state: 'busy' };
  // On macOS a nudge does not wake a process that waits in kqueue, so there an event loop is taken to listen.
  const unwakeable = nudgesEventLoops ? undefined : leaves.findLast(({ profile }) => profile.isEventLoop);
  const woken = (await wokenByNudges(foreground, counters)) ?? unwakeable;
  if (!woken) return { ...found, ...(deaf ? { state: 'busy' } : ifNoneWoke(leaves)) };
  // What it has written cannot be seen, so any reader in a pipeline may have asked into the pipe.
  const wroteElsewhere = leaves.some(({ pid }) => pid !== woken.pid) && !woken.profile.isPlainFilter;
  return { ...found, state: isLoop(woken) ? 'watching' : 'reading', reader: woken.pid, wroteElsewhere };
}
