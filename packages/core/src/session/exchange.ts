import { execFailure } from '../launch/launch.js';
import type { Call } from '../options.js';
import { AwaitedText } from '../output/awaited-text.js';
import type { RunResult } from '../types.js';
import { conclude } from './conclude.js';
import { Conversation } from './conversation.js';
import type { Session } from './session.js';

const TICK_MS = 250;
const TICKS_PER_PROGRESS = 4;

const isPromise = (value: unknown): value is PromiseLike<unknown> => typeof Object(value).then === 'function';

/** Connects the caller's callbacks. One that throws fails the call, not the process. Returns the way back. */
function connect(session: Session, call: Call, conversation: Conversation): () => void {
  const { transcript, destination, memory } = session;
  const guarded = (callback: Call['onOutput'], holds = false): Call['onOutput'] =>
    callback &&
    ((text) => {
      try {
        const result = callback(text);
        if (isPromise(result) && holds) conversation.holdUntil(result);
        else if (isPromise(result)) result.then(undefined, conversation.fail);
      } catch (error) {
        conversation.fail(error);
      }
    });
  transcript.keepsPrompts = call.view === 'transcript';
  transcript.awaited = call.waitFor === undefined ? undefined : new AwaitedText(call.waitFor);
  transcript.awaited?.add(destination.soFar());
  const mayBePreamble = !memory.pastGreeting && !transcript.keepsPrompts && conversation.driver.hasMore;
  const listeners = { onOutput: guarded(call.onOutput, true), onPreamble: guarded(call.onPreamble) };
  destination.open(call.maxOutputBytes, listeners, mayBePreamble);

  const onProgress = guarded(call.onProgress);
  let ticks = 0;
  const tick = (): void => {
    if (call.onOutput) transcript.tick();
    if (++ticks % TICKS_PER_PROGRESS === 0) onProgress?.(transcript.latestLine());
  };
  const ticker = call.onOutput || onProgress ? setInterval(tick, TICK_MS) : undefined;
  const abort = (): void => conversation.fail(call.signal?.reason);
  call.signal?.addEventListener('abort', abort);
  return () => {
    clearInterval(ticker);
    call.signal?.removeEventListener('abort', abort);
    transcript.awaited = undefined;
    destination.detach();
    session.pty.setPaused(false);
  };
}

/** Runs one call on a session. If it throws, output that no `onOutput` got is kept for a later call. */
export async function exchange(
  session: Session,
  call: Call,
  keepOpen: boolean,
): Promise<Omit<RunResult, 'durationMs'>> {
  call.signal?.throwIfAborted();
  session.resize({ rows: call.rows ?? session.size.rows, cols: call.cols ?? session.size.cols });
  const conversation = new Conversation(session, call, keepOpen);
  const { driver } = conversation;
  const disconnect = connect(session, call, conversation);
  try {
    const outcome = await conversation.outcome();
    const failure =
      outcome.type === 'exited' && outcome.exit.code === 1 && execFailure(call.command, session.opening);
    if (failure) throw failure;
    const { exitCode, ...status } = await conclude(session, outcome, {
      keepOpen,
      leftProgram: driver.leftProgram,
    });
    conversation.throwIfFailed();
    const { lines, keys } = driver.unsent();
    session.transcript.endResult();
    const { stdout, ...delivered } = session.destination.finish();
    await conversation.consumerCaughtUp();
    conversation.throwIfFailed();
    const unsent = { ...(lines > 0 && { unsentLines: lines }), ...(keys > 0 && { unsentKeys: keys }) };
    return { stdout, exitCode, timedOut: outcome.type === 'timeout', ...status, ...delivered, ...unsent };
  } catch (error) {
    driver.feeder.finish();
    throw error;
  } finally {
    driver.typist.finishSecret();
    disconnect();
  }
}
