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

/** Asking whether an event loop is dormant costs more, and most have shown a prompt by then. */
const DORMANT_AFTER_MS = 100;

/** The kernel's word where it gives one, and the portable probe's wherever it does not. */
export async function probe(pty: Pty, request: ProbeRequest): Promise<Evidence> {
  const members = groupMembers(request.group, request.lastActivity);
  const mayBeDormant = performance.now() - request.lastActivity >= DORMANT_AFTER_MS;
  let evidence = usesProc() ? askKernel(members, pty.path, mayBeDormant) : undefined;
  if (!evidence || evidence.state === 'unknown') {
    evidence = await askPortably({
      members,
      canonical: request.canonical,
      mayBeDormant,
      nudge: () => request.mayNudge() && nudgeReaders(pty.slave),
      listAgain: () => groupMembers(request.group, Infinity),
    });
  }
  return { ...evidence, readerName: members.find(({ pid }) => pid === evidence.reader)?.name };
}
