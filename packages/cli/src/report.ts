import { type RunResult, ShuckError, type ShuckErrorCode } from '@shuck/core';
import type { Voice } from '@shuck/core/internal';

const STATUS = { waiting: 123, timeout: 124, ownError: 125 };
const STATUS_OF_ERROR: Partial<Record<ShuckErrorCode, number>> = {
  NOT_ALLOWED: 126,
  NOT_EXECUTABLE: 126,
  NOT_FOUND: 127,
};

export const VOICE: Voice = {
  input: '--input',
  answers: '--answer',
  keys: '--keys',
  keepOpen: 'the MCP tool',
  timeout: '--timeout',
  goOn: () => '',
  close: () => '',
  readRest: (file) => `All of it is in ${file}`,
};

export function statusOf({ exitCode, timedOut }: RunResult): number {
  return exitCode ?? (timedOut ? STATUS.timeout : STATUS.waiting);
}

export function statusOfError(error: unknown): number {
  return (error instanceof ShuckError && STATUS_OF_ERROR[error.code]) || STATUS.ownError;
}
