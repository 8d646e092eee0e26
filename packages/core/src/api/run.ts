import type { RunOptions, RunResult } from '../types.js';
import { createRunner, type Runner } from './runner.js';
import type { StartOptions, TerminalHandle } from './terminal-handle.js';

let shared: Runner | undefined;

/** A program's own calls are never refused for their number: they wait their turn. */
function runner(): Runner {
  shared ??= createRunner({ maxQueued: Number.MAX_SAFE_INTEGER });
  return shared;
}

/** Runs a program in a terminal, types its input when it is ready, and returns what a person would have read. */
export function run(command: string, args?: readonly string[], options?: RunOptions): Promise<RunResult> {
  return runner().run(command, args, options);
}

/** Starts a program that stays open, and returns once it is ready for input. */
export function start(
  command: string,
  args?: readonly string[],
  options?: StartOptions,
): Promise<TerminalHandle> {
  return runner().start(command, args, options);
}
