import { constants } from 'node:os';

export function onTermination(handle: (signal: NodeJS.Signals) => void): void {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, handle);
}

/** Does not wait for output to drain, since its reader may never come back. */
export function exitOn(signal: NodeJS.Signals): never {
  process.exit(128 + constants.signals[signal]);
}
