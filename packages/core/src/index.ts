export { ShuckError, type ShuckErrorCode } from './errors.js';
export { run, start } from './run.js';
export { createRunner, type Runner } from './runner.js';
export type { SendOptions, StartOptions, Terminal } from './terminal.js';
export { sanitize } from './text/sanitize.js';
export type { Input, Limits, RunOptions, RunResult, Waiting, WaitKind } from './types.js';
