/**
 * The loop of one call. It has the monitor look whenever the program may have become ready, lets the driver make a move
 * when it is, and stops when there is a reason to return. All state that lasts for one call is held here.
 */

import { ShuttingDown } from '../../errors.js';
import { notice } from '../../notices.js';
import { isAtPrompt, isIdle, type Observation, type Situation, unlessUsed } from '../detect/situation.js';
import { CALL_MS, LOOK_MS } from '../detect/timings.js';
import type { WaitMonitor } from '../detect/wait-monitor.js';
import { Gate } from '../gate/gate.js';
import { FailureWatch } from '../input/failure-watch.js';
import { InputDriver } from '../input/input-driver.js';
import { InputQueue } from '../input/input-queue.js';
import type { Terminal } from '../terminal/terminal.js';
import { type Call, type CallContext, type Outcome, type Step, typesSomething } from './call.js';
import { endedDuringCall } from './conclude.js';
import { ConditionWatch, type Met } from './condition-watch.js';
import { IdleServerCheck } from './idle-server.js';
import { LayerEnds } from './layer-ends.js';
import { WakeableSleep } from './wakeable-sleep.js';

/** An outcome, or the milliseconds until the next look. */
type Next = Outcome | number;

export class CallLoop {
  readonly driver: InputDriver;
  readonly layerEnds: LayerEnds;
  readonly gate: Gate | undefined;
  readonly failures: FailureWatch | undefined;
  /** As of the timeout: the last line was under way, or had only just been entered. */
  wasTyping = false;
  /** The condition of `until` that holds, once all is typed. */
  private met: Met | undefined;
  readonly conditions: ConditionWatch | undefined;
  private readonly terminal: Terminal;
  private readonly sleeper: WakeableSleep;
  private readonly monitor: WaitMonitor;
  private readonly input: InputQueue;
  private readonly startedAt: number;
  private failure: { reason: unknown } | undefined;
  private readonly idleServer: IdleServerCheck;
  private mustGiveWay = false;
  private isCut = false;
  private holds = 0;
  /** When the awaited text came. */
  private seenAt: number | undefined;

  constructor(
    private readonly context: CallContext,
    private readonly call: Call,
  ) {
    const { terminal, keepOpen, isFirst, isShell } = context;
    this.terminal = terminal;
    this.startedAt = terminal.clock.now();
    this.sleeper = new WakeableSleep(terminal.clock);
    this.monitor = terminal.monitor;
    this.layerEnds = new LayerEnds(terminal);
    this.idleServer = new IdleServerCheck(terminal);
    this.input = new InputQueue(call.input, this.wake, this.fail);
    const willType = (): boolean =>
      this.input.hasBytes || call.keys.some(({ waitMs }) => !waitMs) || this.driver.willAnswer;
    if (call.until.length > 0 || call.waitFor || call.stopOn?.length)
      this.conditions = new ConditionWatch(call, terminal, context.transcript, willType);
    this.gate = context.policy && call.owner && new Gate(context.policy, call.owner, this.wake);
    this.failures = call.stopOnFailure ? new FailureWatch(terminal) : undefined;
    this.driver = new InputDriver(terminal, call, this.input, {
      keepOpen,
      isFirst,
      isShell,
      gate: this.gate,
      failures: this.failures,
      fail: this.fail,
      wake: () => this.sleeper.wakeWithin(LOOK_MS.afterMove),
    });
  }

  readonly fail = (reason: unknown): void => {
    this.failure ??= { reason };
    this.wake();
  };

  readonly abort = (reason: unknown): void => {
    if (reason instanceof ShuttingDown) this.isCut = true;
    else this.failure ??= { reason };
    this.wake();
  };

  throwIfFailed(): void {
    if (this.failure) throw this.failure.reason;
  }

  /** Leaves the program's output unread until a slow consumer has caught up. */
  holdUntil(caughtUp: PromiseLike<unknown>): void {
    this.holds++;
    this.terminal.setPaused(true);
    caughtUp.then(() => {
      if (--this.holds === 0) this.terminal.setPaused(false);
    }, this.fail);
  }

  /** Waits, within the timeout, so that the consumer's last failure is the call's. */
  async consumerCaughtUp(): Promise<void> {
    while (this.holds > 0 && !this.failure && !this.isCut && this.timeLeft > 0)
      await this.sleeper.sleep(LOOK_MS.flood);
  }

  checkLayerEnds(): void {
    if (this.layerEnds.mustHold(this.driver.hasSent)) this.driver.halt();
  }

  /** A program's last words may match too, though its end or its question is what ends the call. */
  async finalConditions({ type }: Outcome): Promise<Met> {
    const { conditions, met } = this;
    const isLate = type === 'timeout' || type === 'cut';
    const checks = conditions?.hasTexts || !(isLate || met);
    const last = checks ? await conditions?.check(this.call.signal, true) : undefined;
    if (conditions?.stoppedOn !== undefined) this.driver.halt();
    if (met)
      return {
        ...met,
        notice: met.notice ?? (type === 'enough' ? this.driver.aboutUnusedAnswers : undefined),
      };
    if (!isLate && last?.matched !== undefined) return last;
    if (type !== 'exited' || !conditions || conditions.has('exit') || conditions.hasTextCome) return {};
    const { waitFor } = this.call;
    if (conditions.has('match')) return { isMissed: true, notice: notice('nothingMatched') };
    return waitFor === undefined ? {} : { isMissed: true, notice: notice('textNeverCame', waitFor) };
  }

  async outcome(): Promise<Outcome> {
    const { terminal, sleeper, context } = this;
    const stopListening = terminal.listen((event) => {
      if (event.type === 'output' && !terminal.input.isDrafting)
        sleeper.wakeWithin(this.monitor.pauseAfter(event.text));
      else if (event.type === 'exit' || event.type === 'control' || event.type === 'closed') this.wake();
    });
    const stopAttending = this.monitor.attend(() => ({
      hasInput: this.input.hasBytes && !terminal.layers.awaitsPrompt,
      keepOpen: context.keepOpen,
      goesOn: !context.isFirst,
      ...this.driver.intent,
    }));
    context.giveWay?.(() => {
      this.mustGiveWay = true;
      this.wake();
    });
    try {
      let next: Next = context.isFirst ? LOOK_MS.first : await this.step();
      while (typeof next === 'number') {
        const untilDue = this.driver.hasMore || this.met ? Infinity : (this.conditions?.pauseMs ?? Infinity);
        await sleeper.sleep(Math.min(next, this.timeLeft, Math.max(untilDue, LOOK_MS.afterMove)));
        next = await this.step();
      }
      return next;
    } finally {
      terminal.input.cancelLine();
      while (terminal.input.isDrafting) await sleeper.sleep(LOOK_MS.pending);
      stopListening();
      stopAttending();
      this.input.abandon();
      this.gate?.close();
    }
  }

  private readonly wake = (): void => this.sleeper.wakeWithin(0);

  private get hasUntil(): boolean {
    return this.call.until.length > 0;
  }

  /** The caller has said what to wait for. */
  private get hasGoal(): boolean {
    return this.call.waitFor !== undefined || this.hasUntil;
  }

  private get now(): number {
    return this.terminal.clock.now();
  }

  private get timeLeft(): number {
    return this.startedAt + this.call.timeoutMs - this.now;
  }

  private async step(): Promise<Next> {
    const { terminal } = this;
    this.throwIfFailed();
    if (terminal.wasEnded) throw endedDuringCall(terminal);
    if (terminal.exit) return { type: 'exited', exit: terminal.exit };
    if (this.isCut) return { type: 'cut' };
    const whilePersons = this.whileItIsAPersonsTurn();
    if (whilePersons) return whilePersons;
    if (this.timeLeft <= 0) return this.timeout();
    if (this.mustGiveWay) return { type: 'enough' };
    if (this.holds > 0) return LOOK_MS.flood;
    if (terminal.isTyping) return LOOK_MS.pending;
    if (this.conditions) await this.checkConditions(this.conditions);
    const pauseMs = this.driver.pauseMs();
    return pauseMs > 0 ? pauseMs : (this.whileInputIsPending() ?? this.look());
  }

  private async checkConditions(conditions: ConditionWatch): Promise<void> {
    const met = await conditions.check(this.call.signal);
    const hasAllTyped = !this.driver.hasMore && !this.terminal.pendingInput();
    if (hasAllTyped || met?.hasFailed) this.met ??= met;
    if (conditions.hasTextCome) this.seenAt ??= this.now;
    if (met?.hasFailed || conditions.stoppedOn !== undefined) this.driver.halt();
  }

  /** A wait through a prompt or a screen leaves the program there, and not at work. */
  private timeout(): Outcome {
    const { terminal, driver } = this;
    const isJustSent = driver.hasSent && this.now - terminal.turns.lastSentAt < CALL_MS.linger;
    this.wasTyping =
      terminal.input.isDrafting || isJustSent || terminal.turns.latest.statement?.isUnstarted === true;
    const situation = this.hasGoal && this.context.keepOpen ? this.monitor.confirmed : undefined;
    return { type: 'timeout', situation };
  }

  /** Whether the call goes on through this wait, though it has nothing to type. */
  private goesOnThrough(situation: Situation): boolean {
    const { conditions, context } = this;
    if (this.seenAt !== undefined || this.met) return false;
    if (!conditions || !this.hasUntil) return this.call.waitFor !== undefined;
    // A call that ends its program brings the exit about by end-of-file.
    const getsEndOfFile = !context.keepOpen && ['command', 'filter'].includes(situation.kind);
    return !conditions.endsAt(situation) && !(getsEndOfFile && conditions.has('exit'));
  }

  /** A call that has nothing to type waits for the person. One that has returns, and types nothing. */
  private whileItIsAPersonsTurn(): Next | undefined {
    const { control } = this.terminal;
    if (this.gate?.request && (this.gate.mustReturn || this.mustGiveWay || this.timeLeft <= 0))
      return { type: 'user' };
    const { holder, reason } = control.state;
    const wantsTurn = !this.context.keepOpen || this.driver.hasMore || this.terminal.input.isDrafting;
    if (holder === 'agent' && (reason === undefined || wantsTurn || typesSomething(this.call))) {
      control.forgetRequest();
      return undefined;
    }
    return wantsTurn || this.mustGiveWay || this.timeLeft <= 0 ? { type: 'user' } : this.timeLeft;
  }

  private whileInputIsPending(): Next | undefined {
    const { terminal, driver } = this;
    const pending = terminal.pendingInput();
    if (!pending) {
      driver.filterInput.noteRead();
      return terminal.settleInput() ? LOOK_MS.afterMove : undefined;
    }
    driver.withdrawStaleOffer();
    const slowest = pending === 'queued' ? LOOK_MS.slowest : LOOK_MS.pending;
    return this.whileBusy(false, Math.min(this.monitor.backOffMs, slowest));
  }

  private async look(): Promise<Next> {
    const { input, context } = this;
    const { fed, restingAt } = this.terminal.turns.latest;
    const hasNothingToType = !input.hasBytes && !restingAt && this.now - this.startedAt > CALL_MS.silentPipe;
    if (fed !== undefined || hasNothingToType) context.transcript.expectNoPreamble();
    const { judged, isReady, pauseMs } = await this.monitor.look();
    if (!judged) return this.terminal.isLive ? this.whileBusy(false, pauseMs) : 0;
    const { seen, verdict } = judged;
    // The look has read more output, which may hold a reason to type nothing.
    if (isReady && this.conditions?.hasTexts) await this.checkConditions(this.conditions);
    if (this.terminal.control.state.holder === 'person') return 0;
    if (isReady && verdict.situation)
      return this.monitor.confirmed ? this.makeMove(verdict.situation, judged) : 0;
    context.onStep?.(judged);
    const outcome = await this.outcomeWhileBusy(judged);
    return outcome ?? this.whileBusy(!verdict.situation && seen.evidence.state !== 'busy', pauseMs);
  }

  /** For a look whose verdict does not count, or not yet. */
  private async outcomeWhileBusy({ seen, verdict: { situation } }: Step): Promise<Outcome | undefined> {
    const { context, driver } = this;
    const { stopped } = seen.evidence;
    if (this.met && situation?.kind === 'screen') return { type: 'waiting', situation };
    if (stopped && seen.now - seen.lastActivityAt >= CALL_MS.stopped && !driver.hasKeys)
      return { type: 'enough', stopped };
    const mayRest =
      context.returnsAtRest && context.keepOpen && !driver.hasMore && !this.hasGoal && !situation;
    return mayRest && (await this.idleServer.isAtRest(seen)) ? { type: 'enough' } : undefined;
  }

  private preparesShell(at: Situation, seen: Observation): boolean {
    const { hasMore } = this.driver;
    if (at.kind !== 'command' || !(this.context.keepOpen || hasMore)) return false;
    return this.terminal.prepareShell(at, seen, { isRemoteAllowed: this.call.remoteHooks ?? true, hasMore });
  }

  private makeMove(found: Situation, { seen, verdict }: Step): Next {
    const { driver, context } = this;
    const { doubtful = false } = verdict;
    this.checkLayerEnds();
    if (this.preparesShell(found, seen)) {
      context.onStep?.({ seen, verdict, move: 'hooks' });
      return LOOK_MS.afterMove;
    }
    if (this.seenAt !== undefined && doubtful && !driver.hasMore) return { type: 'enough' };
    const situation = driver.interpret(found, seen);
    const awaiting = this.goesOnThrough(situation);
    const isAtRest = isIdle(situation) || 'mayBeAtWork' in situation;
    const move = driver.makeMove(situation, seen, {
      doubtful: this.hasUntil ? isAtRest : doubtful,
      awaiting,
    });
    context.onStep?.({ seen, verdict, move });
    if (move === 'rest' || move === 'stop') return { type: 'waiting', situation: unlessUsed(found) };
    if (move !== 'wait') return this.terminal.input.isDrafting ? LOOK_MS.pending : LOOK_MS.afterMove;
    // What a background job prints during the wait would join the prompt on its line.
    if (awaiting && isAtPrompt(situation)) context.transcript.reachPrompt(situation);
    return Math.min(this.monitor.backOffMs, LOOK_MS.printing);
  }

  private whileBusy(listening: boolean, pauseMs: number): Next {
    this.checkLayerEnds();
    const { parsed, awaitsPrompt } = this.terminal.layers;
    if (!parsed && this.driver.pressKeyUnasked(listening && !awaitsPrompt)) return LOOK_MS.afterMove;
    if (!this.hasHadEnough()) return pauseMs;
    const situation = this.met && this.monitor.confirmed;
    return situation ? { type: 'waiting', situation } : { type: 'enough' };
  }

  /** Whether to return although the program is busy. */
  private hasHadEnough(): boolean {
    const { driver, seenAt, context, now } = this;
    const { lastSentAt } = this.terminal.turns;
    const lingered = now - Math.max(lastSentAt, this.startedAt) >= CALL_MS.linger;
    // The prompt that follows an error is worth a moment, since it brings the status.
    if (this.conditions?.stoppedOn !== undefined) return now - (seenAt ?? now) >= CALL_MS.afterMatch;
    if (this.met) return true;
    if (seenAt !== undefined)
      return (!driver.hasMore && seenAt > lastSentAt) || (lingered && now - seenAt >= CALL_MS.linger);
    const onlyCloses = !context.isFirst && !context.keepOpen && !this.hasGoal;
    return onlyCloses && !driver.hasSent && !driver.hasMore && lingered;
  }
}
