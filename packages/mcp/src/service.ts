import { createRunner, type Limits, type Runner } from '@shuck/core';
import { type Log, type LogEntry, logTo } from './log.js';

export interface ServerOptions extends Limits {
  /** Receives an entry for each call, and the server's own events. */
  log?: (entry: LogEntry) => void;
  /** Add each call's arguments to its entry. They may hold secrets. */
  logArgs?: boolean;
}

/** What all the connections of one server share. */
export interface Service {
  runner: Runner;
  log: Log;
  logArgs: boolean;
}

export function createService({ log: write, logArgs = false, ...limits }: ServerOptions): Service {
  const runner = createRunner({ ...limits, maxTimeoutMs: limits.maxTimeoutMs ?? 3_600_000 });
  const log = logTo(write);
  for (const message of runner.warnings) log('warning', { message });
  return { runner, log, logArgs };
}
