/**
 * Whether a program waits, and for what. The monitor observes its terminal, decide.ts gives a verdict by the rules of
 * rules.ts, and a verdict that has come to count is the terminal's state. Calls, lists and expiry only read that state.
 */
import { type Clock, sleep } from '../../clock.js';
import type { Exit } from '../../os/device.js';
import { withoutCountdown } from './asking.js';
import { decide, keyOf, type Verdict } from './decide.js';
import { type Intent, type Observation, type Situation, unlessUsed } from './situation.js';
import { LOOK_MS, MONITOR_MS } from './timings.js';

/** After this many looks with nothing to do, a look needs a moment's quiet, so that floods are left to flow. */
const EAGER_LOOKS = 8;
/** That of a call which only reads, so that a list says what such a call would. */
const READING: Intent = { hasInput: false, keepOpen: true, goesOn: true };

export type TerminalState = { since: number } & (
  | { type: 'running' }
  | { type: 'waiting'; situation: Situation }
  | { type: 'exited'; exit: Exit }
);

/** The terminal, as its monitor needs it. */
export interface Observed {
  /** The kernel says what a process is blocked on, so a look is cheap and sure. */
  kernelTells(): boolean;
  lastActivityAt(): number;
  /** Input lies unread, or output is held back, so the program has not come to rest. */
  isBackedUp(): boolean;
  observe(intent: Intent, evenIfPrinting: boolean): Promise<Observation | undefined>;
  onLook(seen: Observation): void;
  /** A verdict on this observation has come to count. */
  onWaiting(situation: Situation, seen: Observation): void;
  onChange(state: TerminalState): void;
}

interface Judged {
  seen: Observation;
  verdict: Verdict;
}

export interface Look {
  /** Absent if there was no look, or if the program printed during it. */
  judged?: Judged;
  /** The verdict counts now. */
  isReady: boolean;
  /** Until the next look, if nothing is done. */
  pauseMs: number;
}

/** It is still the same question, so a person's reply to it stays good. */
const countsDown = (before: Situation, now: Situation | undefined): boolean =>
  'question' in before && withoutCountdown(keyOf(before)) === withoutCountdown(keyOf(now));

export class WaitMonitor {
  private known: TerminalState;
  /** Nothing was printed or typed since a look last bore the state out. */
  private isConfirmed = false;
  private standing: Observation['standing'];
  private intent = (): Intent => READING;
  private lastLookAt: number;
  /** A call's looks since the last input. The more there were, the less eagerly output brings another. */
  private idleLooks = 0;
  private inputCount = 0;
  private looking: Promise<unknown> | undefined;
  private nextLookAt = Infinity;
  private timer: { at: number; cancel(): void } | undefined;
  private isStopped = false;

  constructor(
    private readonly terminal: Observed,
    private readonly clock: Clock,
  ) {
    this.lastLookAt = clock.now();
    this.known = { type: 'running', since: this.lastLookAt };
  }

  /** As of the last look. */
  get state(): TerminalState {
    return this.known;
  }

  /** What the program was found to wait for, if nothing was typed or printed since. */
  get confirmed(): Situation | undefined {
    return this.isConfirmed && this.known.type === 'waiting' ? this.known.situation : undefined;
  }

  /** A pause that grows with the quiet. */
  get backOffMs(): number {
    return Math.min(Math.max(this.quietMs / 2, 1), LOOK_MS.slowest);
  }

  /** The state as it is now. A program can stop waiting without a word, so an old look is not relied on. */
  async current(): Promise<TerminalState> {
    const deadline = this.clock.now() + MONITOR_MS.forList;
    if (this.isConfirmed && this.clock.now() - this.lastLookAt < MONITOR_MS.fresh) return this.known;
    for (;;) {
      const readyAt = await this.lookUnasked();
      if (this.known.type !== 'running' || readyAt > deadline) return this.known;
      await sleep(this.clock, readyAt - this.clock.now());
    }
  }

  /** One look, for a wait that takes no turn. */
  async refresh(): Promise<void> {
    if (!this.isConfirmed) await this.lookUnasked();
  }

  /** A call sets the pace with `look`, and all looks take its intent, until the function that this returns is called. */
  attend(intent: () => Intent): () => void {
    this.intent = intent;
    this.idleLooks = 0;
    this.standing = undefined;
    this.lookAgainIn(MONITOR_MS.soonest);
    this.lastLookAt = this.clock.now();
    return () => {
      this.intent = () => READING;
    };
  }

  /** Output that ends without a newline may be a prompt, and is worth a look at once. */
  pauseAfter(output: string): number {
    const eagerness = output.endsWith('\n') ? LOOK_MS.afterWholeLine : 0;
    return Math.max(eagerness, Math.min(this.idleLooks - EAGER_LOOKS, LOOK_MS.flood));
  }

  /** A call's look. There is none while the program prints, unless one is overdue. */
  async look(): Promise<Look> {
    const { quietMs, backOffMs } = this;
    const kernelTells = this.terminal.kernelTells();
    this.idleLooks++;
    const sinceLastLook = this.clock.now() - this.lastLookAt;
    const overdue = sinceLastLook >= (kernelTells ? LOOK_MS.printing : LOOK_MS.printingPortably);
    const missingQuietMs = overdue ? 0 : this.wantedQuietMs(kernelTells) - quietMs;
    if (missingQuietMs > 0) return { isReady: false, pauseMs: Math.max(missingQuietMs, LOOK_MS.flood) };
    const judged = await this.judge(overdue);
    if (!judged) return { isReady: false, pauseMs: LOOK_MS.afterMove };
    const { seen, verdict } = judged;
    const waitMs = verdict.readyAt - seen.now;
    const isNearlyThere =
      seen.evidence.running &&
      quietMs < LOOK_MS.nearlyThere &&
      this.idleLooks < EAGER_LOOKS &&
      seen.view.line !== '';
    const pauseMs = Math.min(waitMs, verdict.situation ? LOOK_MS.pending : backOffMs);
    return { judged, isReady: waitMs <= 0, pauseMs: isNearlyThere ? 0 : pauseMs };
  }

  /** It does not end a wait by itself: a screen repaints, and a job prints beside a prompt. The next look decides. */
  noteOutput(): void {
    this.isConfirmed = false;
    const soonest = Math.max(this.lastLookAt + MONITOR_MS.soonest - this.clock.now(), MONITOR_MS.afterOutput);
    if (this.clock.now() + soonest < this.nextLookAt) this.lookAgainIn(soonest);
  }

  /** The program has been given something to do. */
  noteInput(): void {
    this.inputCount++;
    this.idleLooks = 0;
    this.standing = undefined;
    this.noteRunning();
    this.lookAgainIn(MONITOR_MS.soonest);
  }

  noteExit(exit: Exit): void {
    this.change({ type: 'exited', exit, since: this.clock.now() });
    this.stop();
  }

  stop(): void {
    this.isStopped = true;
    this.timer?.cancel();
  }

  private get quietMs(): number {
    return this.clock.now() - this.terminal.lastActivityAt();
  }

  private wantedQuietMs(kernelTells: boolean): number {
    if (!kernelTells) return LOOK_MS.portableQuiet;
    return this.idleLooks > EAGER_LOOKS ? LOOK_MS.afterWholeLine : 0;
  }

  /** Gives the time at which another look could settle what this one could not. */
  private async lookUnasked(): Promise<number> {
    if (this.isStopped) return Infinity;
    if (this.terminal.isBackedUp()) {
      this.noteRunning();
      return Infinity;
    }
    return (await this.judge(true))?.verdict.readyAt ?? this.clock.now() + MONITOR_MS.afterOutput;
  }

  /** Looks take turns, since the portable probe counts its own nudges. */
  private async judge(evenIfPrinting: boolean): Promise<Judged | undefined> {
    while (this.looking) await this.looking;
    const { inputCount } = this;
    const observing = this.terminal.observe(this.intent(), evenIfPrinting);
    this.looking = observing.catch(() => {});
    const seen = await observing.finally(() => {
      this.looking = undefined;
    });
    if (!seen || this.isStopped || inputCount !== this.inputCount) return undefined;
    seen.standing = this.standing;
    this.terminal.onLook(seen);
    const verdict = decide(seen);
    const key = keyOf(verdict.situation);
    if (key !== this.standing?.key) this.standing = { key, since: seen.now };
    this.lastLookAt = seen.now;
    this.adopt(verdict, seen);
    return { seen, verdict };
  }

  private adopt({ situation: found, readyAt }: Verdict, seen: Observation): void {
    const { known } = this;
    const situation = found && unlessUsed(found);
    const isSame = known.type === 'waiting' && keyOf(known.situation) === keyOf(situation);
    const isPending = situation !== undefined && readyAt > seen.now;
    const restMs = isPending ? readyAt - seen.now : this.quietMs / 2;
    this.lookAgainIn(Math.min(Math.max(restMs, MONITOR_MS.soonest), MONITOR_MS.slowest));
    if (situation && !isPending) {
      this.terminal.onWaiting(situation, seen);
      this.isConfirmed = true;
      if (isSame) this.known = { ...known, situation };
      else this.change({ type: 'waiting', situation, since: seen.now });
    } else if (!isSame && !(known.type === 'waiting' && countsDown(known.situation, situation)))
      this.noteRunning();
  }

  private noteRunning(): void {
    this.isConfirmed = false;
    if (this.known.type === 'waiting') this.change({ type: 'running', since: this.clock.now() });
  }

  private change(state: TerminalState): void {
    this.known = state;
    this.terminal.onChange(state);
  }

  /** Each of a call's looks puts this one off, so the timer is set anew only when it has to come sooner. */
  private lookAgainIn(ms: number): void {
    this.nextLookAt = this.clock.now() + ms;
    if (this.isStopped || (this.timer && this.timer.at <= this.nextLookAt)) return;
    this.timer?.cancel();
    this.timer = {
      at: this.nextLookAt,
      cancel: this.clock.after(ms, () => this.lookIfDue(), { unref: true }),
    };
  }

  private lookIfDue(): void {
    const earlyMs = this.nextLookAt - this.clock.now();
    this.timer = undefined;
    this.lookAgainIn(earlyMs > 1 ? earlyMs : MONITOR_MS.soonest);
    // A look that fails must not end the process that holds every terminal. A call or a list will meet the same failure.
    if (earlyMs <= 1) this.lookUnasked().catch(() => {});
  }
}
