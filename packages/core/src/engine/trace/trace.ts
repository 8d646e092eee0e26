/**
 * A trace is one run as the engine saw it: what the device said, and what was done to it. Replayed, it
 * shows whether the engine still does the same, by the same rules. The format is for debugging, and may change in any release.
 */

import type { HookSettings } from '../../launch/shells.js';
import type { Exit, Modes, Traits } from '../../os/device.js';
import type { Evidence } from '../../os/evidence.js';
import type { RunOptions, RunResult } from '../../types.js';
import type { Step } from '../call/call.js';

const MAX_RULES = 10_000;

/** Each starts with the milliseconds since the program was started. */
export type TraceEvent =
  | [number, 'out' | 'in' | 'retract', string]
  | [number, 'modes', Modes]
  | [number, 'probe', Evidence]
  | [number, 'unread', boolean]
  | [number, 'exit', Exit]
  | [number, 'resize' | 'end'];

export type TracedResult = Pick<
  RunResult,
  'stdout' | 'exitCode' | 'timedOut' | 'waiting' | 'preamble' | 'unsentLines' | 'unsentKeys'
>;

export interface Trace {
  command: string;
  args: readonly string[];
  traits: Traits;
  /** Without these, the replay types no hooks. */
  hooks?: HookSettings;
  calls: { options: RunOptions; result: TracedResult; rules: string[] }[];
  events: TraceEvent[];
}

/** The part of a result that a replay has to match. */
export function traced({
  stdout,
  exitCode,
  timedOut,
  waiting,
  preamble,
  unsentLines,
  unsentKeys,
}: TracedResult): TracedResult {
  return { stdout, exitCode, timedOut, waiting, preamble, unsentLines, unsentKeys };
}

/** Notes each rule whose verdict a call acted on, with the move that it made. Mere waiting depends on timing, and is left out. */
export function noteRule(rules: string[], { verdict, move }: Step): void {
  if (move && move !== 'wait' && rules.length < MAX_RULES) rules.push(`${verdict.rule}: ${move}`);
}

/** An event a line, so that a person can read and edit it. */
export function formatTrace({ events, ...head }: Trace): string {
  const lines = events.map((event) => JSON.stringify(event)).join(',\n');
  return `${JSON.stringify(head).slice(0, -1)},\n"events":[\n${lines}\n]}\n`;
}
