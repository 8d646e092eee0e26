import { ShuckError } from '@shuck/core';
import type { CallResult } from '@shuck/core/internal';

/** One line of the log. It never holds input, answers, keys, environment values, output or the token. */
export interface LogEntry {
  time: string;
  event: 'call' | 'sign-in' | 'warning' | 'listening' | 'stopping';
  [detail: string]: unknown;
}

export type Log = (event: LogEntry['event'], details?: Record<string, unknown>) => void;

export function logTo(write: ((entry: LogEntry) => void) | undefined): Log {
  return (event, details) => {
    try {
      write?.({ time: new Date().toISOString(), event, ...details });
    } catch (error) {
      // A broken log must not cost a result, or stop a shutdown.
      process.emitWarning(`shuck's log callback failed: ${error}`);
    }
  };
}

/** A whole command line sent as the command may hold a password, so only its first word is kept. */
export function programOf(command: unknown): string {
  const [word = ''] = typeof command === 'string' ? command.trim().split(/\s/, 1) : [];
  return word.replace(/=.*/, '=').slice(0, 200);
}

export function outcomeOf({
  exitCode,
  signal,
  timedOut,
  waiting,
  sessionId,
}: CallResult): Record<string, unknown> {
  if (exitCode !== null) return { outcome: 'exited', exit_code: exitCode, signal };
  if (waiting) return { outcome: 'waiting', kind: waiting.kind };
  if (timedOut) return { outcome: 'timeout' };
  return { outcome: sessionId ? 'running' : 'ended' };
}

export function failureOf(error: unknown, cancelled: boolean): Record<string, unknown> {
  if (cancelled) return { outcome: 'cancelled' };
  return error instanceof ShuckError ? { outcome: 'refused', code: error.code } : { outcome: 'failed' };
}
