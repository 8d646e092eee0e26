import { ShuckError, type ShuckErrorCode } from '@shuck/core';
import {
  CALL_OPTIONS,
  type CallResult,
  type NextCall,
  SHELL_LANGUAGE,
  type Vocabulary,
} from '@shuck/core/internal';
import { nameOf } from './flags.js';

export const STATUS = { waiting: 123, timeout: 124, ownError: 125 };
const STATUS_OF_ERROR: Partial<Record<ShuckErrorCode, number>> = {
  NOT_ALLOWED: 126,
  NOT_EXECUTABLE: 126,
  NOT_FOUND: 127,
};

/** cmd has no single quotes, and neither it nor PowerShell has bash's way to write a line end. */
const QUOTES =
  SHELL_LANGUAGE === 'bash'
    ? { text: (text: string) => `'${text}'`, line: (text: string) => `$'${text}\\n'` }
    : { text: (text: string) => `"${text}"`, line: (text: string) => `"${text}" --keys Enter` };

function flagsFor({ input, keys, answers, until }: NextCall): string {
  if (until) return ` --until ${until}`;
  if (answers) return ` --answer ${QUOTES.text(Object.entries(answers).flat().join('='))}`;
  const lines = input?.endsWith('\n') ? QUOTES.line(input.trim()) : QUOTES.text(input ?? '');
  return `${input === undefined ? '' : ` --input ${lines}`}${keys ? ` --keys ${QUOTES.text(keys.join())}` : ''}`;
}

function flagFor(name: string): string {
  const option = CALL_OPTIONS[name];
  return option?.flag ? `--${nameOf(option.flag)}` : (option?.flagInstead ?? name);
}

export const VOCABULARY: Vocabulary = {
  option: flagFor,
  hasId: 'is called',
  toStayOpen: '--name',
  toClose: '--close',
  giveArguments: () =>
    'Give the program and each of its arguments as a word of its own, with no quotes around them all',
  keepOpen: '--name NAME',
  changes: '--view changes',
  goOn: (name, next) => `Run \`shuck --session ${name}${flagsFor(next)}\``,
  close: (name) => `\`shuck --close ${name}\``,
  readRest: (file, isWhole) => `${isWhole ? 'All of it' : 'What was kept'} is in ${file}`,
};

const isAtRest = ({ waiting, sessionId, wasLeft }: Partial<CallResult>, waitedFor: boolean): boolean =>
  waiting ? waiting.kind === 'prompt' && Boolean(sessionId || wasLeft) : Boolean(sessionId || waitedFor);

export function statusOf(
  { exitCode, timedOut, lastExitCode, matched, fellShort, isMet, isReading, wasCut, ...rest }: CallResult,
  waitedFor: boolean,
): number {
  if (wasCut) return STATUS.ownError;
  if (isReading) return timedOut ? STATUS.timeout : 0;
  // A call that was stopped short has not done what it was asked to.
  const stopped = (matched && !isMet) || fellShort ? STATUS.waiting : 0;
  if (exitCode !== null) return exitCode || stopped;
  if (timedOut) return STATUS.timeout;
  return isAtRest(rest, waitedFor) ? lastExitCode || stopped : STATUS.waiting;
}

export function statusOfError(error: unknown): number {
  return (error instanceof ShuckError && STATUS_OF_ERROR[error.code]) || STATUS.ownError;
}
