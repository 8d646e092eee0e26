/** One terminal's part in a call that waits on several. It takes no turn and no output, so others go on using the terminal. */
import { type CallResult, resultWith } from '../../engine/call/call.js';
import { ConditionWatch } from '../../engine/call/condition-watch.js';
import { WakeableSleep } from '../../engine/call/wakeable-sleep.js';
import { LOOK_MS, MONITOR_MS } from '../../engine/detect/timings.js';
import type { WaitRequest } from '../host/requests.js';
import type { Session } from './session.js';
import { happeningAt } from './unreported.js';

type Call = WaitRequest['call'];

function hasEnded({ program: { terminal } }: Session, conditions: ConditionWatch, call: Call): boolean {
  const { state } = terminal.monitor;
  const happening = happeningAt(terminal);
  if (terminal.control.state.reason !== undefined) return true;
  if (happening !== 'ready') return happening !== undefined;
  return call.until.length === 0 || (state.type === 'waiting' && conditions.endsAt(state.situation));
}

/** A shell at a prompt that has been reported has no command that could end. */
function isOver({ program: { terminal } }: Session, conditions: ConditionWatch, call: Call): boolean {
  const { state } = terminal.monitor;
  const waitsOnlyForEnd = call.until.length === 0 || (call.until.length === 1 && conditions.has('exit'));
  const isIdleShell =
    state.type === 'waiting' && state.situation.kind === 'command' && terminal.reader.isShell;
  return waitsOnlyForEnd && isIdleShell === true;
}

async function resultNow(
  session: Session,
  conditions: ConditionWatch,
  call: Call,
  isFirst: boolean,
): Promise<CallResult | undefined> {
  if (session.isClosed) return resultWith({ isPassedOver: true });
  // A call that is on the terminal will itself report what happens there.
  if (session.isInUse) return undefined;
  conditions.skipTaken();
  const met = await conditions.check(call.signal, !session.program.terminal.isLive);
  if (met) return resultWith({ matched: met.matched, note: met.notice, fellShort: met.hasFailed });
  const { terminal, transcript } = session.program;
  if (transcript.unfinished.endedFor(call.caller) && (call.until.length === 0 || conditions.has('exit')))
    return resultWith({});
  // A question that has been reported would otherwise come back at once, ahead of any other terminal's result.
  if (happeningAt(terminal) === 'asks' && terminal.turns.latest.isWaitReported)
    return resultWith({ isPassedOver: true, waiting: { kind: 'question', prompt: '' } });
  if (hasEnded(session, conditions, call)) return resultWith({});
  return isFirst && isOver(session, conditions, call) ? resultWith({ isPassedOver: true }) : undefined;
}

export async function waitOn(session: Session, call: Call): Promise<CallResult> {
  const { terminal, transcript } = session.program;
  const { clock, monitor, turns } = terminal;
  const conditions = new ConditionWatch(call, terminal, transcript);
  const sleeper = new WakeableSleep(clock);
  const wake = (): void => sleeper.wakeWithin(0);
  const deadline = clock.now() + call.timeoutMs;
  const undo = [
    conditions.stop,
    terminal.attend(),
    session.onFree(wake),
    terminal.listen(({ type }) =>
      sleeper.wakeWithin(type === 'state' || type === 'closed' ? 0 : LOOK_MS.flood),
    ),
  ];
  call.signal?.addEventListener('abort', wake);
  try {
    for (let isFirst = true; clock.now() < deadline; isFirst = false) {
      call.signal?.throwIfAborted();
      // The monitor's own looks come too seldom for a program that has only just printed its prompt.
      const quietMs = clock.now() - turns.lastActivityAt;
      const isFresh = quietMs < MONITOR_MS.fresh;
      if (isFirst || (isFresh && quietMs >= LOOK_MS.afterWholeLine)) await monitor.refresh();
      const result = await resultNow(session, conditions, call, isFirst);
      if (result) return result;
      const untilDue = session.isInUse ? Infinity : conditions.pauseMs;
      await sleeper.sleep(Math.min(deadline - clock.now(), untilDue, isFresh ? LOOK_MS.flood : Infinity));
    }
    return resultWith({ timedOut: true });
  } finally {
    for (const step of undo) step();
    call.signal?.removeEventListener('abort', wake);
  }
}
