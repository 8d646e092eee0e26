export { ShuckError, type ShuckErrorCode } from './errors.js';
export type { SendOptions, StartOptions, Terminal } from './host/handle.js';
export { run, start } from './host/run.js';
export { connect, createRunner, type Runner } from './host/runner.js';
export { sanitize } from './screen/sanitize.js';
export type { Input, Limits, OpenTerminal, RunOptions, RunResult, Waiting, WaitKind } from './types.js';
