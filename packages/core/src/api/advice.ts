/** Tells a caller what happened and what to send next. The tool and the command each lend it their words. */

import type { CallResult } from '../engine/call/call.js';
import { notice } from '../notices.js';
import type { ApprovalRequest } from '../policy/approvals.js';
import type { Terms } from '../refusals.js';
import type { Waiting, WaitKind } from '../types.js';

export interface NextCall {
  input?: string;
  keys?: string[];
  answers?: Record<string, string>;
  until?: string;
}

/** The words that advice needs, beside those of a refusal. */
export interface Vocabulary extends Terms {
  /** The shortest way to make a terminal stay open. */
  keepOpen: string;
  /** How to ask for only a screen's changes. */
  changes: string;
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
  /** The address of a page on which the owner can sign in. */
  ownersPage?: string;
}

const WAITS_FOR: Record<WaitKind | NonNullable<CallResult['waitsAt']>, string> = {
  question: 'asks',
  password: 'wants a password',
  continuation: 'waits for the rest of a statement at',
  transaction: 'has an open transaction, which leaving would roll back, at',
  line: 'has a line that is typed and not entered',
  screen: 'shows a screen. Highlighted',
  menu: 'shows a menu. Highlighted',
  display: 'shows a screen. Highlighted',
  pane: 'shows a shell in a pane, at',
  prompt: 'is ready for input at',
  user: 'waits for a person at',
};

const WITHOUT_PROMPT: Partial<Record<WaitKind, string>> = {
  question:
    'The program waits for an answer, and shows no question. If its output goes to a pipe, the question is there.',
  continuation: 'The program waits for the rest of a statement.',
  prompt: 'The program is ready for input.',
  screen: 'The program shows a screen.',
};

const NEXT_CALLS: Record<keyof typeof WAITS_FOR, NextCall> = {
  question: { input: '<answer>' },
  password: { input: '<password>' },
  continuation: { input: '<the rest>' },
  transaction: { input: '<next line, or commit>' },
  line: { keys: ['Enter'] },
  screen: { keys: ['<key>', '...'] },
  menu: { answers: { '<part of the question>': '<item>' } },
  pane: { input: '<next line>' },
  display: { keys: ['Ctrl+C'] },
  prompt: { input: '<next line>' },
  user: {},
};

const hints = ({ option, changes }: Vocabulary): Partial<Record<keyof typeof WAITS_FOR, string>> => ({
  question: 'A newline alone presses Enter.',
  line: `Any ${option('input')} would be added to that line.`,
  password: `To keep it from you, use ${option('secrets')}, or ${option('askUser')} for a person to type it.`,
  screen: `Keys are names such as Down, Enter and Escape, or text. With ${changes} you get only the rows that differ.`,
  menu: `It also takes ${option('keys')}, such as Down, Space and Enter.`,
  display: `It reads no other keys. To wait for a change, use ${option('until')}.`,
});

const retries = ({ option }: Terms): Record<keyof typeof WAITS_FOR, string> => ({
  question: `with the answer added to ${option('input')} or ${option('answers')}`,
  password: `with the password added to ${option('input')} or ${option('answers')}, or named in ${option('secrets')}`,
  continuation: 'with the statement finished (a semicolon, a closing quote)',
  transaction: 'with a commit or a rollback as the last line',
  line: 'with Enter as the last key',
  screen: `with ${option('keys')}`,
  menu: `with the item named in ${option('answers')}, or with ${option('keys')}`,
  display: `with ${option('until')} to wait for a change`,
  pane: 'with exit as the last line of input',
  user: 'later',
  prompt: 'with its own exit command as the last line of input, since end-of-file does not safely leave it',
});

/** A notice says what is known of the program behind it. */
const CLOSED = 'The connection was closed.';

const stillRan = ({ farEnd }: CallResult): string =>
  farEnd ? `The program was still running. ${CLOSED}` : 'The program was still running, and has been ended.';

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Yes or No in a row is a menu that takes a line, as a question does. */
const waitOf = ({ kind }: Waiting, { waitsAt }: CallResult): keyof typeof WAITS_FOR =>
  (kind === 'question' && waitsAt === 'menu') || kind === 'user' ? kind : (waitsAt ?? kind);

const whatWaits = (waiting: Waiting, result: CallResult): string =>
  (!waiting.prompt && WITHOUT_PROMPT[waiting.kind]) ||
  `The program ${WAITS_FOR[waitOf(waiting, result)]}: ${JSON.stringify(waiting.prompt)}.`;

function aboutWaiting(
  waiting: Waiting,
  result: CallResult,
  words: Vocabulary,
  context: AdviceContext,
): string {
  const { sessionId, isAdvised, ports } = result;
  const [what, wait] = [whatWaits(waiting, result), waitOf(waiting, result)];
  if (result.wasLeft) return '';
  if (!sessionId && context.closes)
    return `${what} The terminal was closed there, and nothing was typed for it.`;
  const retry = wait === 'prompt' && result.unsentLines ? '' : `${retries(words)[wait]}, or `;
  if (!sessionId)
    return `${what} ${result.farEnd ? CLOSED : 'It was stopped, unanswered.'} Call again ${retry}with ${words.keepOpen} to go step by step.`;
  const isSilent = wait === 'prompt' && !waiting.prompt;
  if (isSilent && ports) return aboutRunning(result, words, context);
  if (isAdvised || (wait === 'prompt' && !context.isFirst)) return '';
  const next = isSilent ? { input: '<next line>\n' } : NEXT_CALLS[wait];
  const advice = `${words.goOn(sessionId, next)}, or ${words.close(sessionId)} to close it.`;
  return [what, advice, hints(words)[wait]].filter(Boolean).join(' ');
}

/** How a call ended, in a few words, for a reader who gets only text and has no note to go by. */
export function endingOf(result: CallResult, closes = false): string {
  const { waiting, exitCode, lastExitCode, stdout, isAdvised, isReading } = result;
  if (waiting && waiting.kind !== 'prompt')
    return isAdvised && waiting.kind !== 'user' && !result.wasRefused ? whatWaits(waiting, result) : '';
  if (closes && exitCode === null && !waiting && !result.timedOut) return stillRan(result);
  if (stdout || isReading || result.isCopy) return '';
  if (result.wasLeft && !lastExitCode) return 'No output. The console was left at its prompt.';
  if (exitCode === 0) return 'No output. The program exited with code 0.';
  if (lastExitCode === 0) return 'No output. The command exited with code 0.';
  return waiting && !lastExitCode ? 'No output. The program is ready for input.' : '';
}

function aboutPerson(sessionId: string, words: Vocabulary, { userUrl }: AdviceContext): string {
  const what = userUrl
    ? `Give the user this link, which opens the terminal: ${userUrl}\n`
    : "It is a person's turn at this terminal, so nothing was typed. ";
  return `${what}${words.goOn(sessionId, {})} to wait until they are done.`;
}

function aboutApproval(
  approval: ApprovalRequest,
  result: CallResult,
  words: Vocabulary,
  { ownersPage }: AdviceContext,
): string {
  const { sessionId, unsentLines, unsentKeys } = result;
  const need = notice('needsApproval', approval.reason, ownersPage);
  const waits = 'That call waits for the answer.';
  if (!sessionId || result.isCopy) return `${need} Tell them so, and make the same call again. ${waits}`;
  const rest = {
    ...(unsentLines && { input: '<the lines that were not typed>' }),
    ...(unsentKeys && { keys: ['<the keys that were not sent>'] }),
  };
  const next =
    unsentLines || unsentKeys ? rest : { answers: { '<part of the question>': '<the same answer>' } };
  return `${need} Tell them so. The terminal stays open, and the lines before have run. ${words.goOn(sessionId, next)}. ${waits}`;
}

function aboutRunning(result: CallResult, words: Vocabulary, { closes }: AdviceContext): string {
  const { sessionId, timedOut, timeoutCapMs, ports, isAdvised, farEnd } = result;
  const cap = timeoutCapMs ? ` at this server's limit of ${timeoutCapMs / 1000} s` : '';
  const late = timedOut ? `The call timed out${cap}. ` : '';
  if (sessionId && result.wasTyping && result.unsentLines)
    return `${late}It was still typing. ${words.goOn(sessionId, { input: '<the lines that were not typed>' })}, with a larger ${words.option('timeoutMs')}.`;
  if (sessionId) {
    const listens = ports ? `, and listens on port ${ports.join(', ')}` : '';
    const ways = isAdvised
      ? ''
      : ` The key Ctrl+C, sent alone, interrupts it, and ${words.close(sessionId)} ends it.`;
    return `${late}The program is still running${listens}. ${words.goOn(sessionId, { until: 'exit' })} to wait for its end.${ways}`;
  }
  if (!timedOut) return closes ? '' : stillRan(result);
  const longer = cap ? '' : `, or with a larger ${words.option('timeoutMs')}`;
  return `${late}${farEnd ? CLOSED : 'The program was ended.'} Call again with ${words.keepOpen} to leave it running${longer}.`;
}

function aboutOutcome(result: CallResult, words: Vocabulary, context: AdviceContext): string {
  const { waiting, exitCode, signal, sessionId } = result;
  if (result.isReading) return '';
  if (result.approval) return aboutApproval(result.approval, result, words, context);
  if (result.isCopy && sessionId) return '';
  if (waiting?.kind === 'user' && sessionId) return aboutPerson(sessionId, words, context);
  const ended = result.farEnd ? CLOSED : 'The program has been ended.';
  if (waiting && result.wasRefused) return sessionId ? '' : ended;
  if (waiting) return aboutWaiting(waiting, result, words, context);
  if (signal) return `The program was killed by ${signal} (exit code ${exitCode}).`;
  return exitCode === null ? aboutRunning(result, words, context) : '';
}

const aboutDoubt = ({ option }: Terms): Record<NonNullable<CallResult['doubt']>, string> => ({
  prompt: `If the last line is its command prompt, give that as a regular expression in ${option('prompt')}.`,
  asleep: `No prompt has shown. A console may sleep until Enter, so start the ${option('input')} with an empty line.`,
});

/** Empty after a plain exit. */
export function noteFor(result: CallResult, words: Vocabulary, context: AdviceContext): string {
  const { unsentLines, unsentKeys, omittedBytes, outputFile } = result;
  const rest = outputFile
    ? words.readRest(outputFile, !result.droppedBytes)
    : 'The output file is missing, as it could not be written';
  return [
    result.matched &&
      !result.isMet &&
      `The output holds ${JSON.stringify(result.matched)}, so nothing more was typed.`,
    aboutOutcome(result, words, context),
    result.doubt && aboutDoubt(words)[result.doubt],
    result.note,
    unsentLines && `Not typed: ${counted(unsentLines, 'line')} of input.`,
    unsentKeys && `Not sent: ${counted(unsentKeys, 'key')}.`,
    omittedBytes && `${omittedBytes} bytes of output were left out. ${rest}.`,
  ]
    .filter(Boolean)
    .join('\n');
}
