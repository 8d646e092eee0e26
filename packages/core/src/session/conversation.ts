import { InputQueue } from '../input/input-queue.js';
import type { Call } from '../options.js';
import { usesProc } from '../pty/processes.js';
import { judge, type Verdict } from '../waiting/judge.js';
import { Alarm } from './alarm.js';
import { Driver } from './driver.js';
import type { Outcome } from './outcome.js';
import type { Session } from './session.js';

const SLOWEST_LOOK_MS = 250;
/** After this many looks with nothing to do, a look needs a moment's quiet, so that floods are left to flow. */
const EAGER_LOOKS = 8;
const FLOOD_LOOK_MS = 10;
/** A program that never stops printing is still looked at this often. */
const PRINTING_LOOK_MS = 100;
/** The portable probe runs `ps`, so it waits for a quiet first. */
const PORTABLE_QUIET_MS = 20;
/** After the last thing sent, how long a call that has what it came for still waits for a prompt. */
const LINGER_MS = 400;
/** A stream of input that has given nothing for this long no longer holds back the output. */
const SILENT_PIPE_MS = 1000;
/** A screen that has not been repainted for this long does not count as repainting. */
const REPAINT_GAP_MS = 1200;

/** One call: looks at the program whenever it may have become ready, until there is a reason to return. */
export class Conversation {
  readonly driver: Driver;
  private readonly alarm = new Alarm();
  private readonly input: InputQueue;
  private readonly startedAt = performance.now();
  private failure: { reason: unknown } | undefined;
  private holds = 0;
  private lastLookAt = this.startedAt;
  /** Looks since the last move. The more there were, the less eagerly output brings another. */
  private idleLooks = 0;
  private standing = { key: '', since: 0 };
  /** When the awaited text came. */
  private seenAt: number | undefined;

  constructor(
    private readonly session: Session,
    private readonly call: Call,
    private readonly keepOpen: boolean,
  ) {
    this.input = new InputQueue(call.input, () => this.alarm.ringWithin(0), this.fail);
    this.driver = new Driver(session, call, this.input, keepOpen);
  }

  readonly fail = (reason: unknown): void => {
    this.failure ??= { reason };
    this.alarm.ringWithin(0);
  };

  throwIfFailed(): void {
    if (this.failure) throw this.failure.reason;
  }

  /** Leaves the program's output unread until a slow consumer has caught up. */
  holdUntil(caughtUp: PromiseLike<unknown>): void {
    this.holds++;
    this.session.pty.setPaused(true);
    caughtUp.then(() => {
      if (--this.holds === 0) this.session.pty.setPaused(false);
    }, this.fail);
  }

  /** Waits, within the timeout, so that the consumer's last failure is the call's. */
  async consumerCaughtUp(): Promise<void> {
    while (this.holds > 0 && !this.failure && performance.now() < this.deadline)
      await this.alarm.sleep(FLOOD_LOOK_MS);
  }

  private get deadline(): number {
    return this.startedAt + this.call.timeoutMs;
  }

  async outcome(): Promise<Outcome> {
    const { session, call, alarm, deadline } = this;
    session.listener = { onOutput: (text) => this.heard(text), onExit: () => alarm.ringWithin(0) };
    try {
      // A program that has just been started cannot be ready, and many have ended by the first look.
      for (let pause = call.sessionId ? 0 : 4; ; ) {
        if (pause > 0) await alarm.sleep(Math.min(pause, deadline - performance.now()));
        this.throwIfFailed();
        if (session.exit) return { type: 'exited', exit: session.exit };
        if (performance.now() >= deadline) return { type: 'timeout' };
        const next = this.holds > 0 ? FLOOD_LOOK_MS : await this.step();
        if (typeof next !== 'number') return next;
        pause = Math.max(next, Number.MIN_VALUE);
      }
    } finally {
      session.listener = undefined;
      this.input.abandon();
    }
  }

  /** Output that ends without a newline may be a prompt, and is worth a look at once. */
  private heard(text: string): void {
    const eagerness = text.endsWith('\n') ? 2 : 0;
    this.alarm.ringWithin(Math.max(eagerness, Math.min(this.idleLooks - EAGER_LOOKS, FLOOD_LOOK_MS)));
  }

  /** An outcome, or the milliseconds until the next look. */
  private async step(): Promise<Outcome | number> {
    const { session, driver } = this;
    const { memory, transcript } = session;
    const now = performance.now();
    this.idleLooks++;
    if (this.seenAt === undefined && transcript.hasAwaitedText()) this.seenAt = now;
    const quietMs = now - memory.lastActivity;
    const backOff = Math.min(Math.max(quietMs / 2, 1), SLOWEST_LOOK_MS);
    const whileBusy = (listening: boolean, pause: number): Outcome | number => {
      if (driver.pressKeyUnasked(listening)) return this.moved();
      return this.hasHadEnough() ? { type: 'enough' } : pause;
    };
    if (session.pty.hasUnreadInput()) {
      driver.feeder.withdrawStaleOffer();
      return whileBusy(false, Math.min(backOff, session.pty.writer.queuedBytes > 0 ? SLOWEST_LOOK_MS : 50));
    }
    driver.feeder.settle();
    if (driver.typist.finishSecret()) return this.moved();
    const hasNothingToType =
      !this.input.hasBytes && !memory.now.restingAt && now - this.startedAt > SILENT_PIPE_MS;
    if (memory.now.fed !== undefined || hasNothingToType) session.destination.stopHolding();
    const overdue = now - this.lastLookAt >= PRINTING_LOOK_MS * (usesProc() ? 1 : 3);
    const wantedQuietMs = !usesProc() ? PORTABLE_QUIET_MS : this.idleLooks > EAGER_LOOKS ? 2 : 0;
    if (!overdue && quietMs < wantedQuietMs)
      return whileBusy(false, Math.max(wantedQuietMs - quietMs, FLOOD_LOOK_MS));
    const sight = await session.look(overdue);
    if (!sight) return session.isLive ? whileBusy(false, 1) : 0;
    this.lastLookAt = performance.now();
    const verdict = judge(sight, memory.past(), { hasInput: this.input.hasBytes, keepOpen: this.keepOpen });
    const waitMs = this.timeUntilReady(verdict);
    if (!verdict || waitMs > 0) {
      const listening = !verdict && sight.evidence.state !== 'busy';
      // A program is often caught between printing its prompt and reading.
      const isNearlyThere =
        sight.evidence.running && quietMs < 0.5 && this.idleLooks < EAGER_LOOKS && sight.view.line !== '';
      return whileBusy(
        listening,
        isNearlyThere ? 0 : Math.min(waitMs, verdict ? SLOWEST_LOOK_MS / 5 : backOff),
      );
    }
    const awaiting = this.call.waitFor !== undefined && !transcript.hasAwaitedText();
    if (this.call.waitFor !== undefined && !awaiting && verdict.doubtful && !driver.hasMore)
      return { type: 'enough' };
    const move = driver.play(verdict, sight, awaiting);
    if (move === 'rest' || move === 'stop') return { type: 'waiting', situation: verdict.situation };
    return move === 'wait' ? Math.min(backOff, PRINTING_LOOK_MS) : this.moved();
  }

  private moved(): number {
    this.idleLooks = 0;
    this.standing.key = '';
    return 1;
  }

  private timeUntilReady(verdict: Verdict | undefined): number {
    const now = performance.now();
    const { situation } = verdict ?? {};
    const key = situation ? `${situation.kind} ${'prompt' in situation ? situation.prompt : ''}` : '';
    if (key !== this.standing.key) this.standing = { key, since: now };
    if (!verdict) return Infinity;
    const { lastActivity } = this.session.memory;
    const repaints = now - lastActivity < REPAINT_GAP_MS;
    const standsLongEnough = repaints ? this.standing.since + (verdict.atMostMs ?? Infinity) : Infinity;
    const readyAt = Math.min(lastActivity + verdict.quietMs, standsLongEnough);
    return Math.max(readyAt, this.standing.since + (verdict.atLeastMs ?? 0)) - now;
  }

  /** Whether to return although the program is busy. */
  private hasHadEnough(): boolean {
    const { call, driver, seenAt } = this;
    const { memory } = this.session;
    const lingered = performance.now() - Math.max(memory.lastSentAt, this.startedAt) >= LINGER_MS;
    if (seenAt !== undefined) {
      return (
        (!driver.hasMore && seenAt > memory.lastSentAt) ||
        (lingered && performance.now() - seenAt >= LINGER_MS)
      );
    }
    const onlyCloses = call.sessionId !== undefined && !this.keepOpen && call.waitFor === undefined;
    return onlyCloses && !driver.hasSent && !driver.hasMore && lingered;
  }
}
