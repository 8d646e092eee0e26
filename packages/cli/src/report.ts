import { type RunResult, ShuckError, type ShuckErrorCode, type WaitKind } from '@shuck/core';

const STATUS = { waiting: 123, timeout: 124, ownError: 125 };
const STATUS_OF_ERROR: Partial<Record<ShuckErrorCode, number>> = {
  NOT_ALLOWED: 126,
  NOT_EXECUTABLE: 126,
  NOT_FOUND: 127,
};

const CURES: Record<WaitKind, string> = {
  question: 'Give the answer with --answer or --input',
  password: 'Pipe the password to standard input, or give it with --answer',
  continuation: 'Finish the statement or the transaction in the input',
  screen: 'Drive it with --keys',
  prompt: 'It does not leave on end-of-file: end the input with its exit command',
};

export function statusOf({ exitCode, timedOut }: RunResult): number {
  return exitCode ?? (timedOut ? STATUS.timeout : STATUS.waiting);
}

export function statusOfError(error: unknown): number {
  return (error instanceof ShuckError && STATUS_OF_ERROR[error.code]) || STATUS.ownError;
}

export function notesOn({ waiting, timedOut, signal, unsentLines, unsentKeys }: RunResult): string[] {
  return [
    waiting &&
      `stopped, waiting at ${JSON.stringify(waiting.prompt)} (${waiting.kind}). ${CURES[waiting.kind]}`,
    timedOut && 'timed out. Allow more with --timeout SECS',
    signal && `the program was killed by ${signal}`,
    unsentLines && `lines of input not typed: ${unsentLines}`,
    unsentKeys && `keys not sent: ${unsentKeys}`,
  ].filter((note) => typeof note === 'string');
}

/** With the MCP tool's field names. */
export function asJson(result: RunResult): string {
  const fields = Object.entries(result).map(([name, value]) => [
    name.replace(/[A-Z]/g, '_$&').toLowerCase(),
    value,
  ]);
  return JSON.stringify(Object.fromEntries(fields));
}
