import { every, isPromise } from '../../clock.js';
import { causeOf } from '../../errors.js';
import type { Done } from '../../in-worker.js';
import { execFailure } from '../../launch/launch.js';
import { lazy } from '../../lazy.js';
import { joinNotices, type Notice, notice } from '../../notices.js';
import type { Command } from '../commands/commands.js';
import type { Situation } from '../detect/situation.js';
import { CALL_MS } from '../detect/timings.js';
import type { Terminal } from '../terminal/terminal.js';
import {
  type Call,
  type CallContext,
  type CallResult,
  present,
  resultWith,
  situationIn,
  withApproval,
} from './call.js';
import { CallLoop } from './call-loop.js';
import { conclude, noticeOf, noticeOfEnding } from './conclude.js';
import { FailedLines } from './failed-lines.js';

export const loadPictures: () => Promise<typeof import('../../screen/picture.js')> = lazy(
  () => import('../../screen/picture.js'),
);

const TRANSACTION_LOST = [notice('rolledBack'), notice('commitFailed')];

type Callback = Call['onOutput'];

/** A callback that throws fails the call, not the process. One that `holds` can make the program wait. */
function guarded(callback: Callback, loop: CallLoop, holds = false): Callback {
  if (!callback) return undefined;
  return (text) => {
    try {
      const result = callback(text);
      if (isPromise(result) && holds) loop.holdUntil(result);
      else if (isPromise(result)) result.then(undefined, loop.fail);
    } catch (error) {
      loop.fail(error);
    }
  };
}

/** Connects the caller's callbacks and signal. Returns the way back. */
function connect(context: CallContext, call: Call, loop: CallLoop): () => void {
  const { terminal, transcript } = context;
  const onProgress = guarded(call.onProgress, loop);
  const abort = (): void => loop.abort(call.signal?.reason);
  call.signal?.addEventListener('abort', abort);
  const undo = [
    terminal.attend(),
    () => transcript.detach(),
    loop.conditions?.stop,
    loop.failures?.stop,
    call.onOutput && every(terminal.clock, CALL_MS.streamTick, () => transcript.tick()),
    onProgress && every(terminal.clock, CALL_MS.progress, () => onProgress(terminal.lastLine)),
  ];
  return () => {
    for (const step of undo) step?.();
    call.signal?.removeEventListener('abort', abort);
    terminal.setPaused(false);
  };
}

async function pictureFields(
  drawing: Promise<Done<string>>,
): Promise<{ image?: string; aboutPicture?: Notice }> {
  const drawn = await drawing.catch((error) => ({ failure: causeOf(error) }));
  return 'output' in drawn
    ? { image: drawn.output }
    : { aboutPicture: notice('pictureNotDrawn', drawn.failure) };
}

function prepare({ terminal, transcript, isFirst }: CallContext, call: Call): void {
  const { rows, cols, prompt, caller, secretAnswers = [] } = call;
  terminal.line.caller = caller;
  if (isFirst) {
    terminal.line.typists.ofLastLine = caller;
    transcript.unfinished.begin(caller);
  }
  transcript.rewindFor(caller);
  transcript.tellIfOvertaken(caller);
  if (prompt !== undefined && prompt !== (terminal.declaredPrompt?.source ?? '')) {
    if (!isFirst) terminal.announce({ verb: 'prompt', words: [prompt] });
    terminal.declarePrompt(prompt);
  }
  const { size } = terminal.screen;
  terminal.resize({ rows: rows ?? size.rows, cols: cols ?? size.cols });
  for (const { value } of secretAnswers) terminal.secrets.redactor.add(value);
}

function checkStarted({ terminal, command }: CallContext): void {
  const failure = terminal.exit?.code === 1 && execFailure(command, terminal.opening);
  if (failure) throw failure;
}

/** Spare replies and data are the program's to pass over. But commands are not, unless one has asked it to leave. */
function wasInputMeantToRun({ driver }: CallLoop, { exit, reader, turns }: Terminal): boolean {
  const hasLeftUnasked = exit !== undefined && reader.command !== undefined && !reader.isBeingLeft;
  return driver.hasHeld || (hasLeftUnasked && turns.latest.sent !== 'data');
}

/** The shell's last status is that of a command which this caller has not typed. */
function takeOwnStatus(status: Pick<CallResult, 'lastExitCode'>, own: Command | undefined): void {
  if (own && status.lastExitCode !== undefined) status.lastExitCode = own.status;
}

function noteReported(terminal: Terminal, situation: Situation | undefined, caller: string): void {
  terminal.turns.noteReported(situation, caller);
  terminal.lastResults.note(caller, situation, terminal.layers.top);
}

function stoppedForOwner(
  result: CallResult,
  { gate, driver }: CallLoop,
  { terminal, transcript }: CallContext,
  call: Call,
): CallResult {
  if (!gate?.request) return result;
  noteReported(terminal, terminal.monitor.confirmed, call.caller);
  if (call.owner?.hasDialog) transcript.putBack(true);
  return withApproval({ ...result, unusedParts: driver.unusedParts }, gate.request);
}

/** Runs one call on a terminal. If it throws, output that no `onOutput` got is kept for a later call. */
export async function runCall(context: CallContext, call: Call): Promise<CallResult> {
  const { terminal, transcript } = context;
  call.signal?.throwIfAborted();
  prepare(context, call);
  const pictures = call.view === 'image' ? await loadPictures() : undefined;
  const loop = new CallLoop(context, call);
  const { driver } = loop;
  const disconnect = connect(context, call, loop);
  const failedLines = new FailedLines();
  const stopWatching = terminal.listen(failedLines.follow);
  try {
    await transcript.open({
      cap: call.maxOutputBytes,
      keepsPrompts: call.view === 'transcript',
      onlyChanges: call.view === 'changes',
      isSearched: loop.conditions?.hasTexts || loop.conditions?.has('match') === true,
      caller: call.caller,
      willType: driver.hasMore,
      onOutput: guarded(call.onOutput, loop, true),
      onPreamble: guarded(call.onPreamble, loop),
    });
    const outcome = await loop.outcome();
    checkStarted(context);
    loop.checkLayerEnds();
    const met = await loop.finalConditions(outcome);
    // The screen is read now, before ending the program wipes it.
    const drawing = pictures && pictureFields(pictures.pictureOf(terminal.screen, terminal.hide));
    failedLines.passOverRunning();
    const status = await conclude(context, outcome);
    loop.throwIfFailed();
    const { lines, keys, keyLines, notice: aboutInput } = driver.finish(situationIn(outcome));
    takeOwnStatus(status, transcript.tellIfOvertaken(call.caller));
    const { notices: aboutText, ...delivered } = await transcript.finish();
    await loop.consumerCaughtUp();
    loop.throwIfFailed();
    const { image, aboutPicture } = (await drawing) ?? {};
    const aboutEnd = [
      loop.layerEnds.report(terminal.isLive && !terminal.wasEnded),
      noticeOf(outcome),
      noticeOfEnding(status),
      met.notice,
      terminal.declaredPrompt?.isTooCostly && notice('promptTooCostly'),
      failedLines.notice(status),
    ];
    const stoppedOn = loop.conditions?.stoppedOn;
    noteReported(terminal, situationIn(outcome), call.caller);
    const extras = {
      timedOut: outcome.type === 'timeout',
      fellShort: [
        'stopped' in outcome,
        met.hasFailed,
        met.isMissed,
        loop.failures?.aboutLastLine,
        lines + keys > 0 && wasInputMeantToRun(loop, terminal),
        aboutText.some((told) => TRANSACTION_LOST.includes(told)),
      ].some(Boolean),
      wasTyping: loop.wasTyping,
      hasLostReader: loop.layerEnds.hasFound,
      wasCut: outcome.type === 'cut',
      wasRefused: loop.gate?.hasRefused,
      unsentLines: lines,
      unsentKeys: keys,
      unsentKeyLines: keyLines,
      matched: stoppedOn ?? met.matched,
      isMet: stoppedOn === undefined && met.matched !== undefined,
      note: terminal.hide(joinNotices([...aboutEnd, aboutInput, aboutPicture, ...aboutText]) ?? ''),
      image,
    };
    const result = Object.assign(resultWith(status), delivered, present(extras));
    return outcome.type === 'user' ? stoppedForOwner(result, loop, context, call) : result;
  } catch (error) {
    transcript.putBack();
    const { lines, keys } = driver.finish();
    if (lines + keys > 0) transcript.addNotice(notice('callBrokenOff', lines, keys));
    throw error;
  } finally {
    stopWatching();
    disconnect();
  }
}
