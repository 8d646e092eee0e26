/**
 * A copy is three calls on its terminal. The first waits for a prompt, the second enters the line that starts the helper,
 * and the third waits for the next prompt. All who follow commands see that line as `put FROM TO` or `get FROM TO`.
 */
import { sleep } from '../../clock.js';
import { quote, ShuckError } from '../../errors.js';
import { takesPosixLines } from '../../launch/typed-hooks.js';
import { joinNotices, notice, withNotice } from '../../notices.js';
import { hasRules } from '../../policy/policy-file.js';
import type { Call, CallContext, CallResult, Copy } from '../call/call.js';
import { runCall } from '../call/run-call.js';
import type { Terminal } from '../terminal/terminal.js';
import { Channel } from './channel.js';
import { lineOf, namesFolder } from './named-paths.js';
import { causeIn } from './near-file.js';
import { Damaged, get, type Progress, put } from './transfer.js';

/** For the helper to leave after a stop, and for the shell's prompt after that. */
const GRACE_MS = { helper: 3000, prompt: 1000 };

const WINDOWS_FOLDER = /^(?:PS )?[A-Z]:\\/;

const failure = ({ type, from }: Copy, why: string): ShuckError =>
  new ShuckError('COPY_FAILED', `Could not ${type} ${quote(from)}: ${why}`);

function whyNoShell(
  { waiting, exitCode }: CallResult,
  { reader, monitor, place }: Terminal,
): string | undefined {
  if (WINDOWS_FOLDER.test(place.folder ?? waiting?.prompt ?? '')) return 'it is PowerShell or cmd on Windows';
  if (waiting?.kind === 'prompt' && monitor.confirmed?.kind === 'command' && reader.isShell) return undefined;
  if (exitCode !== null) return 'its program has ended';
  if (!waiting) return 'its program is still running';
  if (waiting.kind === 'user') return "it is a person's turn";
  return waiting.kind === 'screen'
    ? 'it shows a screen or a multiplexer'
    : `it waits at ${quote(waiting.prompt)}, which is not known to be one`;
}

function checkReader(copy: Copy, found: CallResult, terminal: Terminal): void {
  if (found.hasLostReader) throw failure(copy, `nothing was copied. ${found.note?.replace(/\.$/, '')}`);
  const why = whyNoShell(found, terminal);
  if (why) throw failure(copy, `a copy needs a terminal at a POSIX shell's prompt, but ${why}`);
}

/** On the left of `&&`, an earlier failure's status does not end a shell under `set -e`. */
function lineFor(channel: Channel, { reader: { hooks, status } }: Terminal): string {
  const line = channel.helperLine(hooks?.report ? String(status ?? 0) : '$?');
  return takesPosixLines(hooks?.dialect) ? `${line}&&:` : line;
}

/** The `note` may say that what is typed now goes to another machine. */
function aboutTarget(error: unknown, { stage, target }: Progress, note: string | undefined): string {
  const named = target === undefined ? 'The target' : quote(target);
  if (error instanceof Damaged) return `${named} may be damaged: ${error.message}`;
  const state = stage === 'copying' ? 'is as it was' : 'is either as it was, or whole';
  return `${causeIn(error)}. ${named} ${state}. ${note ?? ''}`.replace(/\. ?$/, '');
}

const isUnderRules = ({ policy }: CallContext, { owner }: Call): boolean =>
  Boolean(owner && policy?.policiesWith(owner.policies).some(hasRules));

/** It goes on by itself after its call, until the terminal is given back. Gives what has failed. */
async function transfer(
  copy: Copy & { mayFindFolder: boolean },
  channel: Channel,
  terminal: Terminal,
  progress: Progress,
): Promise<unknown> {
  const { command } = terminal.reader;
  const error = await { put, get }
    [copy.type]({ ...copy, channel, clock: terminal.clock, progress })
    .catch((thrown) => thrown);
  if (command) command.ownStatus = error ? 1 : 0;
  await channel.close();
  return error;
}

/** The helper may yet start, or run unheard, if its line was entered and no prompt has followed. */
function leaveUnheard(channel: Channel, { unsentLines, waiting }: CallResult, terminal: Terminal): void {
  if (!unsentLines && terminal.reader.command) channel.dismiss();
  if (unsentLines || waiting) terminal.untap('');
}

export async function runCopy(context: CallContext, call: Call, copy: Copy): Promise<CallResult> {
  const { terminal, transcript } = context;
  const { clock } = terminal;
  const deadline = clock.now() + call.timeoutMs;
  const progress: Progress = { done: 0, stage: 'copying' };
  const { onOutput, onPreamble, onProgress, ...silent } = call;
  const report = (): unknown => onProgress?.(notice('copiedSoFar', progress.done, progress.size));
  const step = async (input?: string): Promise<CallResult> => {
    const timeoutMs = Math.max(deadline - clock.now(), 1);
    const result = await runCall(context, { ...silent, input, timeoutMs, onProgress: report });
    transcript.putBack();
    return result;
  };

  checkReader(copy, await step(), terminal);
  const text = await lineOf(copy, terminal.place.folder);
  const mayFindFolder = namesFolder(copy.to) || !isUnderRules(context, call);
  const channel = new Channel(terminal);
  const line = lineFor(channel, terminal);
  let outcome: Promise<unknown> | undefined;
  void channel.opened.then(() => {
    outcome = transfer({ ...copy, mayFindFolder }, channel, terminal, progress).catch((error) => error);
  });
  terminal.tap = channel;
  terminal.line.alias = { line, text, action: { verb: copy.type, words: [copy.from, copy.to] } };
  const entered = await step(line).finally(() => {
    terminal.line.alias = undefined;
    channel.stop(clock.now() < deadline ? 'it was interrupted' : 'the call timed out');
  });
  if (!outcome) leaveUnheard(channel, entered, terminal);
  if (entered.approval) return { ...entered, stdout: '', unsentLines: undefined, isCopy: true };
  if (entered.wasRefused)
    throw new ShuckError('NOT_ALLOWED', (entered.note ?? '').replace(/, so nothing.*/s, ''));

  const late = sleep(clock, GRACE_MS.helper, { unref: true }).then(
    () => new Error('it was interrupted, and the other side has not answered yet'),
  );
  const error = outcome ? await Promise.race([outcome, late]) : new Error(notStarted(entered));
  const isDone = progress.stage === 'done';
  if (!isDone && !entered.timedOut)
    throw failure(copy, aboutTarget(error, progress, outcome && entered.note));
  const { lastExitCode, ...result } = await runCall(context, { ...call, timeoutMs: GRACE_MS.prompt });
  const told = isDone
    ? notice('copied', progress.done, progress.target ?? copy.to)
    : notice('copyTimedOut', progress.done, progress.size, progress.stage === 'copying');
  return withNotice(
    { ...result, timedOut: !isDone, isCopy: true },
    joinNotices([told, channel.hasDroppedOutput && notice('outputAmidCopy')]),
  );
}

const notStarted = ({ note, unsentLines, stdout }: CallResult): string =>
  (unsentLines && note?.replace(/\.$/, '')) || `sh has not answered over there (${quote(stdout.trim())})`;
