import { groupMembers, usesProc } from '../pty/processes.js';
import type { Pty } from '../pty/pty.js';
import { nudgeReaders } from '../pty/termios.js';
import type { Evidence } from './evidence.js';
import { askKernel } from './kernel-probe.js';
import { askPortably } from './portable-probe.js';

export interface ProbeRequest {
  group: number;
  canonical: boolean;
  /** When the program last printed or was typed at. What was learned before then is stale. */
  lastActivity: number;
  /** False once the terminal must be left alone. */
  mayNudge(): boolean;
}

/** The kernel's word where it gives one, and the portable probe's wherever it does not. */
export function probe(pty: Pty, request: ProbeRequest): Evidence | Promise<Evidence> {
  const members = groupMembers(request.group, request.lastActivity);
  const evidence = usesProc() ? askKernel(members, pty.path) : undefined;
  if (evidence && evidence.state !== 'unknown') return evidence;
  return askPortably({
    members,
    canonical: request.canonical,
    nudge: () => request.mayNudge() && nudgeReaders(pty.slave),
    listAgain: () => groupMembers(request.group, Infinity),
  });
}
