import type { Limits } from '@shuck/core';
import {
  createInternalRunner,
  type InternalRunner,
  LIMITS,
  type Setup,
  secretNames,
} from '@shuck/core/internal';
import { openSandbox } from '@shuck/core/sharing';
import { describeTool } from './description.js';
import { type Log, type LogEntry, logTo } from './log.js';

export interface ServerOptions extends Limits {
  /** Receives an entry for each call, and the server's own events. */
  log?: (entry: LogEntry) => void;
  /** Add each call's arguments to its entry. They may hold secrets. */
  logArgs?: boolean;
}

/** What all the connections of one server share. */
export interface Service {
  runner: InternalRunner;
  description: string;
  log: Log;
  logArgs: boolean;
  /** Signs the state that a client brings back after a dialog. Servers that share their callers have the same one. */
  stateKey: Uint8Array;
}

export function createService(
  { log: write, logArgs = false, ...limits }: ServerOptions,
  setup?: Setup,
  stateKey: Uint8Array = crypto.getRandomValues(new Uint8Array(32)),
): Service {
  const { maxTimeoutMs = LIMITS.maxTimeoutMs.default } = limits;
  const runner = createInternalRunner({ ...limits, maxTimeoutMs }, { ...setup, openSandbox });
  const log = logTo(write);
  for (const message of runner.warnings) log('warning', { message });
  return { runner, description: describeTool(runner, secretNames(limits)), log, logArgs, stateKey };
}
