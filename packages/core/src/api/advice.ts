/** Tells a caller what happened and what to send next. The tool and the command each lend it their words. */

import type { CallResult } from '../call/call.js';
import type { Terms } from '../refusals.js';
import type { RunResult, Waiting, WaitKind } from '../types.js';

export interface NextCall {
  input?: string;
  keys?: string[];
}

/** The words that advice needs, beside those of a refusal. */
export interface Vocabulary extends Terms {
  /** The shortest way to make a terminal stay open. */
  keepOpen: string;
  /** What to do to go on with an open terminal, starting with a verb. */
  goOn(sessionId: string, next: NextCall): string;
  close(sessionId: string): string;
  readRest(outputFile: string, isWhole: boolean): string;
}

/** What the caller asked for. */
export interface AdviceContext {
  /** The call started the program, so its caller may not yet know how to go on. */
  isFirst: boolean;
  /** The call was meant to close an open terminal. */
  closes: boolean;
  /** The link that a person should be given. */
  userUrl?: string;
}

const WAITS_FOR: Record<WaitKind, string> = {
  question: 'asks',
  password: 'wants a password',
  continuation: 'waits for the rest of a statement, or the end of a transaction, at',
  screen: 'shows a screen or menu. Highlighted',
  prompt: 'is ready for input at',
  user: 'waits for a person at',
};

const WITHOUT_PROMPT: Partial<Record<WaitKind, string>> = {
  question:
    'The program waits for an answer, and shows no question. If its output goes to a pipe, the question is there.',
  continuation: 'The program waits for the rest of a statement.',
  prompt: 'The program is ready for input.',
};

const NEXT_CALLS: Record<WaitKind, NextCall> = {
  question: { input: '<answer>' },
  password: { input: '<password>' },
  continuation: { input: '<the rest>' },
  screen: { keys: ['<key>', '...'] },
  prompt: { input: '<next line>' },
  user: {},
};

const HINTS: Partial<Record<WaitKind, string>> = {
  question: 'A newline alone presses Enter.',
  screen: 'Keys are names such as Down, Space, Enter and Escape, or text.',
};

const retries = ({ option }: Terms): Record<WaitKind, string> => ({
  question: `with the answer added to ${option('input')} or ${option('answers')}`,
  password: `with the password added to ${option('input')} or ${option('answers')}, or named in ${option('secrets')}`,
  continuation: 'with the statement finished (a semicolon, a closing quote, a commit)',
  screen: `with ${option('keys')}`,
  user: 'later',
  prompt: 'with its own exit command as the last line of input, since end-of-file does not safely leave it',
});

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function aboutWaiting(
  { kind, prompt }: Waiting,
  sessionId: string | undefined,
  words: Vocabulary,
  context: AdviceContext,
): string {
  const what =
    (!prompt && WITHOUT_PROMPT[kind]) || `The program ${WAITS_FOR[kind]}: ${JSON.stringify(prompt)}.`;
  if (!sessionId && context.closes)
    return `${what} The terminal was closed there, and nothing was typed for it.`;
  if (!sessionId)
    return `${what} It was stopped, unanswered. Call again ${retries(words)[kind]}, or with ${words.keepOpen} to go step by step.`;
  if (kind === 'prompt' && !context.isFirst) return '';
  const next = kind === 'prompt' && !prompt ? { input: '<next line>\n' } : NEXT_CALLS[kind];
  const advice = `${words.goOn(sessionId, next)}, or ${words.close(sessionId)} to close it.`;
  const hint =
    kind === 'password'
      ? `To keep it from you, use ${words.option('secrets')}, or ${words.option('askUser')} for a person to type it.`
      : HINTS[kind];
  return [what, advice, hint].filter(Boolean).join(' ');
}

function aboutPerson(sessionId: string, words: Vocabulary, { userUrl }: AdviceContext): string {
  const what = userUrl
    ? `Give the user this link, which opens the terminal: ${userUrl}\n`
    : "It is a person's turn at this terminal, so nothing was typed. ";
  return `${what}${words.goOn(sessionId, {})} to wait until they are done.`;
}

function aboutRunning(
  { sessionId, timedOut, timeoutCapMs, ports }: RunResult,
  words: Vocabulary,
  { closes }: AdviceContext,
): string {
  const cap = timeoutCapMs ? ` at this server's limit of ${timeoutCapMs / 1000} s` : '';
  const late = timedOut ? `The call timed out${cap}. ` : '';
  if (sessionId) {
    const ways = `${words.goOn(sessionId, {})} for more output; add the key Ctrl+C to interrupt it, or ${words.close(sessionId)} to end it`;
    return `${late}The program is still running${ports ? `, and listens on port ${ports.join(', ')}` : ''}. ${ways}.`;
  }
  if (!timedOut) return closes ? '' : 'The program was still running, and has been ended.';
  const longer = cap ? '' : `, or with a larger ${words.option('timeoutMs')}`;
  return `${late}The program was ended. Call again with ${words.keepOpen} to leave it running${longer}.`;
}

function aboutOutcome(result: RunResult, words: Vocabulary, context: AdviceContext): string {
  const { waiting, exitCode, signal, sessionId } = result;
  if (waiting?.kind === 'user' && sessionId) return aboutPerson(sessionId, words, context);
  if (waiting) return aboutWaiting(waiting, sessionId, words, context);
  if (signal) return `The program was killed by ${signal} (exit code ${exitCode}).`;
  return exitCode === null ? aboutRunning(result, words, context) : '';
}

/** Empty after a plain exit. */
export function noteFor(result: CallResult, words: Vocabulary, context: AdviceContext): string {
  const { unsentLines, unsentKeys, omittedBytes, outputFile } = result;
  const rest = outputFile
    ? words.readRest(outputFile, !result.droppedBytes)
    : 'The output file is missing, as it could not be written';
  return [
    result.matched && `The output holds ${JSON.stringify(result.matched)}, so nothing more was typed.`,
    aboutOutcome(result, words, context),
    result.note,
    unsentLines && `Not typed: ${counted(unsentLines, 'line')} of input.`,
    unsentKeys && `Not sent: ${counted(unsentKeys, 'key')}.`,
    omittedBytes && `${omittedBytes} bytes of output were left out. ${rest}.`,
  ]
    .filter(Boolean)
    .join('\n');
}
