/** What has happened on a terminal that its callers would want to know, though no call of theirs is on it. */

import { waitingIn } from '../../engine/call/conclude.js';
import { isIdle } from '../../engine/detect/situation.js';
import type { Terminal } from '../../engine/terminal/terminal.js';
import type { UnfinishedWork } from '../../engine/transcript/unfinished-work.js';
import type { Unreported } from '../../notices.js';
import { exitCodeOf } from '../../os/device.js';
import { setRecent } from '../../recent.js';

/** Each process that runs shuck as a library is a caller of its own. */
const MAX_CALLERS = 32;

/** `ready`: it is back at a prompt, and no call has said so. */
export type Happening = 'ended' | 'asks' | 'ready';

export function happeningAt({
  monitor: { state },
  turns,
  reader,
  isInTransaction,
}: Terminal): Happening | undefined {
  if (state.type !== 'waiting') return state.type === 'exited' ? 'ended' : undefined;
  const { situation } = state;
  if (isIdle(situation) || 'mayBeAtWork' in situation) return undefined;
  if ('question' in situation || situation.kind === 'continuation' || isInTransaction) return 'asks';
  const { isShell, hasHadCommand } = reader;
  return turns.latest.isWaitReported || (isShell && !hasHadCommand) ? undefined : 'ready';
}

function describe(id: string, terminal: Terminal, ownStatus?: number): Unreported | undefined {
  const { state } = terminal.monitor;
  if (ownStatus !== undefined) return { type: 'command-ended', id, status: ownStatus };
  const happening = happeningAt(terminal);
  if (state.type === 'exited') return { type: 'ended', id, status: exitCodeOf(state.exit) };
  if (state.type !== 'waiting' || !happening) return undefined;
  if (happening === 'asks') return { type: 'asks', id, prompt: waitingIn(state.situation, terminal).prompt };
  const { hasHadCommand, status } = terminal.reader;
  const hasStatus = state.situation.kind === 'command' && hasHadCommand && status !== undefined;
  return hasStatus ? { type: 'command-ended', id, status } : undefined;
}

/** Those who have used one terminal, and what each has been told. */
export class Callers {
  private readonly all = new Map<string, { advised: Set<string>; toldSince?: number }>();

  constructor(
    private readonly terminal: Terminal,
    private readonly unfinished: UnfinishedWork,
  ) {}

  /** For each result, with the kind of wait that it has. Says whether this caller has had that kind before. */
  noteResult(caller: string, kind: string): boolean {
    const { all } = this;
    const { advised = new Set<string>() } = all.get(caller) ?? {};
    const wasAdvised = advised.has(kind);
    const isReported = this.terminal.turns.latest.isWaitReported && !this.terminal.exit;
    const toldSince = isReported ? this.terminal.monitor.state.since : undefined;
    setRecent(all, caller, { advised: advised.add(kind), toldSince }, MAX_CALLERS);
    return wasAdvised;
  }

  /** It is given once. */
  unreportedTo(caller: string, id: string): Unreported | undefined {
    const known = this.all.get(caller);
    const { since } = this.terminal.monitor.state;
    const ownStatus = this.unfinished.endedFor(caller)?.status;
    const unreported =
      known && known.toldSince !== since ? describe(id, this.terminal, ownStatus) : undefined;
    if (known && unreported) known.toldSince = since;
    return unreported;
  }
}
