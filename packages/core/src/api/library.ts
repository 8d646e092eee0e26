/** What a program that imports shuck calls. */
import { UserHost } from '../hosting/daemon/user-host.js';
import { openSandbox } from '../launch/sandbox/sandbox.js';
import type { Limits, OpenTerminal, ReplayOptions, ReplayResult, RunOptions, RunResult } from '../types.js';
import { loadReplay } from './replay/load.js';
import { createInternalRunner, type InternalRunner } from './runner.js';
import { openTerminal, type StartOptions, type TerminalHandle } from './terminal-handle.js';

/** `run` and `start` under an operator's limits, with open terminals of their own. */
export interface Runner {
  /** `command` may be empty with `sessionId`, `outputFile` or `list`. */
  run(command: string, args?: readonly string[], options?: RunOptions): Promise<RunResult>;
  start(command: string, args?: readonly string[], options?: StartOptions): Promise<TerminalHandle>;
  replay(file: string, options?: ReplayOptions): Promise<ReplayResult>;
  /** The open terminals that this runner can go on with. */
  list(): Promise<OpenTerminal[]>;
  /**
   * Takes no more calls, gives running ones `graceMs` to finish, then ends every program and removes the
   * output files. Named terminals on the user's host live on.
   */
  close(graceMs?: number): Promise<void>;
  readonly limits: Readonly<Limits>;
  /** What the operator should know about these limits. */
  readonly warnings: readonly string[];
}

function asRunner(runner: InternalRunner): Runner {
  const { run, list, close, limits, warnings } = runner;
  return {
    run,
    start: (command, args = [], options = {}) => openTerminal(run, command, args, options),
    replay: async (file, options = {}) => (await loadReplay()).replayOn(runner, file, options),
    list,
    close,
    limits,
    warnings,
  };
}

export const createRunner = (limits: Limits = {}): Runner =>
  asRunner(createInternalRunner(limits, { openSandbox }));

/** A runner whose named terminals live on the user's host, where the command and every stdio server find them. */
export const connect = (limits: Limits = {}): Runner =>
  asRunner(
    createInternalRunner(limits, { kind: 'library', openSandbox, route: (local) => new UserHost(local) }),
  );

let shared: Runner | undefined;

/** A program's own calls are never refused for their number: they wait their turn. */
function sharedRunner(): Runner {
  shared ??= createRunner({ maxQueued: Number.MAX_SAFE_INTEGER });
  return shared;
}

/** Runs a program in a terminal, types its input when it is ready, and returns what a person would have read. */
export function run(command: string, args?: readonly string[], options?: RunOptions): Promise<RunResult> {
  return sharedRunner().run(command, args, options);
}

/** Starts a program that stays open, and returns once it is ready for input. */
export function start(
  command: string,
  args?: readonly string[],
  options?: StartOptions,
): Promise<TerminalHandle> {
  return sharedRunner().start(command, args, options);
}

/** Runs a script in a new terminal, and stops at the first step whose output or status differs. */
export function replay(file: string, options?: ReplayOptions): Promise<ReplayResult> {
  return sharedRunner().replay(file, options);
}
