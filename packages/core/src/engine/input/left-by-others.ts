/** Nothing of one caller's is added to what a person or another caller has begun. */
import { type Notice, notice } from '../../notices.js';
import { NOBODY, PERSON } from '../commands/line-model.js';
import {
  isBetweenStatements,
  promptOf,
  type Question,
  type Situation,
  unlessUsed,
} from '../detect/situation.js';
import type { Terminal } from '../terminal/terminal.js';

const MAX_CALLERS = 32;

function whyUnfinished({ line }: Terminal, situation: Situation): Notice | undefined {
  const at = promptOf(situation);
  const { ofKeys, ofLastLine = line.caller } = line.typists;
  const hasText = at ? line.hasTextAt(at) : 'prompt' in situation && line.isUnenteredIn(situation.prompt);
  if (ofKeys !== line.caller && hasText)
    return notice('textLeft', ofKeys === undefined ? undefined : ofKeys === PERSON);
  const isAnothers = at && ofLastLine !== line.caller && !isBetweenStatements(at);
  if (!isAnothers) return undefined;
  return ofLastLine === NOBODY
    ? notice('refusedStatementLeft')
    : notice('statementLeft', ofLastLine === PERSON);
}

/** An Enter or an end-of-file here could run what another has left unfinished. */
export const isAnothers = (terminal: Terminal, situation: Situation): boolean =>
  whyUnfinished(terminal, situation) !== undefined;

/** A shell's command that reads with nothing shown counts too. */
function isUnseenQuestion({ line, turns, reader }: Terminal, situation: Situation): boolean {
  const { ofLastLine = line.caller } = line.typists;
  const { isWaitReported, reportedTo } = turns.latest;
  const wasShown = isWaitReported && reportedTo?.includes(line.caller);
  const { kind } = unlessUsed(situation);
  const asks = kind === 'question' || kind === 'password' || (kind === 'filter' && reader.isShell === true);
  return asks && ofLastLine !== line.caller && !wasShown;
}

/** For an answer that fits the question which its caller was `asked`. It may fit another's just as well. */
export const whyNoAnswer = (terminal: Terminal, situation: Situation, asked: Question): Notice | undefined =>
  isUnseenQuestion(terminal, situation) ? notice('questionGone', asked.prompt) : undefined;

const ENDS_TRANSACTION = /^\s*(?:commit|end|exec|rollback|discard)\b/i;

/**
 * Why this caller's line is held. A question or a transaction is its own once it has been told of that. A `closingLine`
 * is that of a call which closes the terminal, where holding a commit would roll the transaction back.
 */
export function whyAnothers(terminal: Terminal, situation: Situation, closingLine = ''): Notice | undefined {
  const { typists, caller } = terminal.line;
  const { ofLastLine = caller } = typists;
  const unfinished = whyUnfinished(terminal, situation);
  if (isUnseenQuestion(terminal, situation)) return notice('questionUnseen', ofLastLine === PERSON);
  const isInTransaction =
    situation.kind === 'continuation' || (situation.kind === 'command' && terminal.isInTransaction);
  if (unfinished || ofLastLine === caller || !isInTransaction) return unfinished;
  if (typists.told?.includes(caller)) return undefined;
  typists.told = [...(typists.told ?? []).slice(-MAX_CALLERS), caller];
  return ENDS_TRANSACTION.test(closingLine) ? undefined : notice('transactionLeft', ofLastLine === PERSON);
}
