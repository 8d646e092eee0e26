import type { Activity } from './evidence.js';
import { askKernel } from './kernel-probe.js';
import { askPortably } from './portable-probe.js';
import { groupMembers, usesProc } from './processes.js';

export interface ProbeRequest {
  /** The terminal's, such as /dev/pts/3. */
  path: string;
  group: number;
  canonical: boolean;
  /** Since the program last printed or was typed at. What was learned before then is stale. */
  quietMs: number;
  /** Wakes whatever is blocked on the terminal. */
  nudge(): void;
}

/** Asking whether an event loop is dormant costs more, and most have shown a prompt by then. */
const DORMANT_AFTER_MS = 100;

/** The kernel's word where it gives one, and the portable probe's wherever it does not. */
export async function probe({ path, group, canonical, quietMs, nudge }: ProbeRequest): Promise<Activity> {
  const members = groupMembers(group, performance.now() - quietMs);
  const mayBeDormant = quietMs >= DORMANT_AFTER_MS;
  let activity = usesProc() ? askKernel(members, path, mayBeDormant) : undefined;
  if (!activity || activity.state === 'unknown') {
    const listAgain = () => groupMembers(group, Infinity);
    activity = await askPortably({ members, canonical, mayBeDormant, nudge, listAgain });
  }
  return { ...activity, readerName: members.find(({ pid }) => pid === activity.reader)?.name };
}
