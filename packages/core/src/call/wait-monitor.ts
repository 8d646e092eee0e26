import { sleep } from '../clock.js';
import { decide, keyOf, type Verdict } from '../detect/decide.js';
import type { Intent, Observation, Situation } from '../detect/situation.js';
import { CALL_MS, LOOK_MS } from '../detect/timings.js';
import type { Terminal } from '../terminal/terminal.js';

/** After this many looks with nothing to do, a look needs a moment's quiet, so that floods are left to flow. */
const EAGER_LOOKS = 8;

export interface Look {
  /** Absent if there was no look, or if the program printed during it. */
  judged?: { seen: Observation; verdict: Verdict };
  /** The verdict counts now. */
  isReady: boolean;
  /** Until the next look, if nothing is done. */
  pauseMs: number;
}

/** Decides when a terminal is worth a look, looks, and keeps track of how long a verdict has stood. */
export class WaitMonitor {
  private lastLookAt: number;
  /** Looks since the last move. The more there were, the less eagerly output brings another. */
  private idleLooks = 0;
  private standing: Observation['standing'];

  constructor(private readonly terminal: Terminal) {
    this.lastLookAt = terminal.clock.now();
  }

  /** A pause that grows with the quiet. */
  get backOffMs(): number {
    return Math.min(Math.max(this.quietMs / 2, 1), LOOK_MS.slowest);
  }

  /** Output that ends without a newline may be a prompt, and is worth a look at once. */
  pauseAfter(output: string): number {
    const eagerness = output.endsWith('\n') ? LOOK_MS.afterWholeLine : 0;
    return Math.max(eagerness, Math.min(this.idleLooks - EAGER_LOOKS, LOOK_MS.flood));
  }

  noteMove(): void {
    this.idleLooks = 0;
    this.standing = undefined;
  }

  async look(intent: Intent): Promise<Look> {
    const { terminal, quietMs, backOffMs } = this;
    const { kernelTells } = terminal.traits;
    this.idleLooks++;
    const sinceLastLook = terminal.clock.now() - this.lastLookAt;
    const overdue = sinceLastLook >= (kernelTells ? LOOK_MS.printing : LOOK_MS.printingPortably);
    const missingQuietMs = overdue ? 0 : this.wantedQuietMs() - quietMs;
    if (missingQuietMs > 0) return { isReady: false, pauseMs: Math.max(missingQuietMs, LOOK_MS.flood) };
    const seen = await terminal.observe(intent, overdue);
    if (!seen) return { isReady: false, pauseMs: terminal.isLive ? LOOK_MS.afterMove : 0 };
    this.lastLookAt = seen.now;
    const verdict = decide({ ...seen, standing: this.standing });
    const key = keyOf(verdict.situation);
    if (key !== this.standing?.key) this.standing = { key, since: seen.now };
    const waitMs = verdict.readyAt - seen.now;
    const isNearlyThere =
      seen.evidence.running &&
      quietMs < LOOK_MS.nearlyThere &&
      this.idleLooks < EAGER_LOOKS &&
      seen.view.line !== '';
    const pauseMs = Math.min(waitMs, verdict.situation ? LOOK_MS.pending : backOffMs);
    return { judged: { seen, verdict }, isReady: waitMs <= 0, pauseMs: isNearlyThere ? 0 : pauseMs };
  }

  private get quietMs(): number {
    return this.terminal.clock.now() - this.terminal.turns.lastActivityAt;
  }

  private wantedQuietMs(): number {
    if (!this.terminal.traits.kernelTells) return LOOK_MS.portableQuiet;
    return this.idleLooks > EAGER_LOOKS ? LOOK_MS.afterWholeLine : 0;
  }
}

/** What a terminal that no call is using waits for, if that can be told in a moment. */
export async function glance(terminal: Terminal): Promise<Situation | undefined> {
  const monitor = new WaitMonitor(terminal);
  const deadline = terminal.clock.now() + CALL_MS.glance;
  while (terminal.isLive && !terminal.pendingInput()) {
    const { judged, isReady, pauseMs } = await monitor.look({ hasInput: false, keepOpen: true });
    const situation = judged?.verdict.situation;
    if (judged && situation && isReady) {
      terminal.accept(situation, judged.seen);
      return situation;
    }
    if ((judged && !situation) || terminal.clock.now() + pauseMs > deadline) break;
    await sleep(terminal.clock, pauseMs);
  }
  return undefined;
}
