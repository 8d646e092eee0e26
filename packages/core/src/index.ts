export { connect, createRunner, type Runner, replay, run, start } from './api/library.js';
export type { SendOptions, StartOptions, TerminalHandle as Terminal } from './api/terminal-handle.js';
export { ShuckError, type ShuckErrorCode } from './errors.js';
export { sanitize } from './screen/sanitize.js';
export type {
  Input,
  Limits,
  OpenTerminal,
  ReplayOptions,
  ReplayResult,
  RunOptions,
  RunResult,
  Waiting,
  WaitKind,
} from './types.js';
