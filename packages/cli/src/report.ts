import { type RunResult, ShuckError, type ShuckErrorCode } from '@shuck/core';
import type { NextCall, Vocabulary } from '@shuck/core/internal';

const STATUS = { waiting: 123, timeout: 124, ownError: 125 };
const STATUS_OF_ERROR: Partial<Record<ShuckErrorCode, number>> = {
  NOT_ALLOWED: 126,
  NOT_EXECUTABLE: 126,
  NOT_FOUND: 127,
};

function flagsFor({ input, keys }: NextCall): string {
  if (keys) return ` --keys '${keys.join()}'`;
  if (input === undefined) return '';
  return input.endsWith('\n') ? ` --input $'${input.trim()}\\n'` : ` --input '${input}'`;
}

export const VOCABULARY: Vocabulary = {
  input: '--input',
  answers: '--answer',
  keys: '--keys',
  secrets: '--secret',
  askUser: '--ask-user',
  keepOpen: '--name NAME',
  timeout: '--timeout',
  goOn: (name, next) => `Run \`shuck --session ${name}${flagsFor(next)}\``,
  close: (name) => `\`shuck --close ${name}\``,
  readRest: (file, isWhole) => `${isWhole ? 'All of it' : 'What was kept'} is in ${file}`,
};

/** The library's messages name its own options. The caller's words, which stand in quotes, stay as they are. */
const IN_FLAGS: Record<string, string> = {
  'with a name, or with keepOpen true': 'with --name',
  'with its sessionId and keepOpen false, or run without keepOpen': 'with --close, or run without --name',
  'the sessionId': 'the --session',
  sessionId: '--session',
  askUser: '--ask-user',
  outputFile: '--output-file',
};
const OPTION_WORDS = new RegExp(String.raw`"(?:\\.|[^"\\])*"|${Object.keys(IN_FLAGS).join('|')}`, 'g');

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message
    .replace('has the sessionId', 'is called')
    .replace(OPTION_WORDS, (words) => IN_FLAGS[words] ?? words);
}

export function statusOf(
  { exitCode, timedOut, sessionId, waiting, lastExitCode, matched }: RunResult,
  waitedFor: boolean,
): number {
  // A call that was stopped short has not done what it was asked to.
  const stopped = matched ? STATUS.waiting : 0;
  if (exitCode !== null) return exitCode || stopped;
  if (timedOut) return STATUS.timeout;
  const isAtRest = sessionId ? !waiting || waiting.kind === 'prompt' : waitedFor && !waiting;
  return isAtRest ? lastExitCode || stopped : STATUS.waiting;
}

export function statusOfError(error: unknown): number {
  return (error instanceof ShuckError && STATUS_OF_ERROR[error.code]) || STATUS.ownError;
}
