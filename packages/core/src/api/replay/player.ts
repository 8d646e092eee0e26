/**
 * Makes a script's steps, a call for each. A step with no output of its own was followed by the next within one call, so
 * the text that stands at its question or screen is left where it is.
 */
import { sleep, systemClock } from '../../clock.js';
import type { CallResult } from '../../engine/call/call.js';
import { quote } from '../../errors.js';
import { notice } from '../../notices.js';
import {
  holds,
  matches,
  matchesLine,
  outputLines,
  startsWith,
  withoutLongSecrets,
} from '../../script/match.js';
import type { Written } from '../../script/parse.js';
import type { Ending } from '../../script/steps.js';
import type { RunOptions } from '../../types.js';
import type { InternalRunner } from '../runner.js';
import { optionsOf } from './step-options.js';

/** A screen or a job's output may come a moment after the program has first rested. */
const LATE_MS = 3000;
/** A shell may lose an interrupt that comes between two of its commands. */
const AFTER_OUTPUT_MS = 100;
const READ_AGAIN = 'quiet:0.1';
/** A program that was interrupted before it had printed anything is given so long to start. */
const UNTIL_STARTED = 'quiet:1';

export interface Played {
  /** With that of the steps before it that were not compared by themselves. */
  expected: string[];
  output: string[];
  ending: Ending;
  /** Its output is compared together with the next step's. */
  isOpen: boolean;
}

/** The script cannot go on, whatever output it expects. */
export class Stuck extends Error {}

export interface PlayerOptions extends Pick<RunOptions, 'cwd' | 'signal'> {
  timeoutMs: number;
  /** They came from the environment, and must not get into the script or into a difference. */
  secrets: string[];
  /** Is told that a step waits for the owner. */
  onNotice?(text: string): void;
}

/** A reader of data is reported as being at an empty prompt. */
const isAtPrompt = ({ waiting, step }: CallResult): boolean =>
  (waiting?.kind === 'prompt' && !step?.isUnfinished) || waiting?.kind === 'continuation';

function stateOf({ waiting, exitCode, sessionId }: CallResult): string {
  if (!sessionId) return exitCode === null ? 'was closed' : `has ended, with status ${exitCode}`;
  if (!waiting) return 'is still running';
  if (waiting.kind !== 'screen' && !waiting.prompt) return 'reads, and shows no prompt';
  return waiting.kind === 'screen' ? 'shows a screen' : `waits at ${quote(waiting.prompt)}`;
}

/** Whether the reader is the one that the step was written for. Answers and secrets name their question anyway. */
function fits({ verb, words }: Written, last: CallResult): boolean {
  const { waiting, waitsAt, doubt, sessionId } = last;
  if (!sessionId) return false;
  if (verb === 'line') return isAtPrompt(last) || waitsAt === 'pane' || doubt === 'prompt';
  if (verb === 'data') return waiting?.prompt === '';
  return verb !== 'reply' || (waiting !== undefined && holds(words[0] ?? '', waiting.prompt));
}

export class Player {
  private last: CallResult | undefined;
  private expected: string[] = [];
  private text = '';
  private hasLostReader = false;

  constructor(
    private readonly runner: Pick<InternalRunner, 'serve'>,
    private readonly options: PlayerOptions,
  ) {}

  async play(step: Written, next: Written | undefined): Promise<Played> {
    const { isRunning } = step.ending;
    const expected = [...this.expected, ...step.output];
    let result = await this.type(step);
    const isOpen = next !== undefined && (isRunning || this.goesOnUnread(step, next, result));
    if (isRunning)
      result = await this.readUntil(
        () => startsWith(expected, outputLines(this.text)),
        this.options.timeoutMs,
      );
    else if (!isOpen) result = await this.readResult(expected, result);
    if (isRunning && next) await sleep(systemClock, AFTER_OUTPUT_MS);
    if (result.timedOut && !isRunning) throw new Stuck('The program is still running at the timeout');
    if (this.hasLostReader && next && !step.ending.status)
      throw new Stuck('What it ran in, or was to lead to, has ended, so the next step would go elsewhere');
    this.hasLostReader = false;
    const played = {
      expected,
      output: outputLines(this.text),
      ending: {
        status: result.step?.status,
        exit: result.exitCode ?? undefined,
        isRunning,
        isUnfinished: !next && result.step?.isUnfinished,
      },
      isOpen,
    };
    [this.expected, this.text] = isOpen ? [expected, this.text] : [[], ''];
    return played;
  }

  /** What has come since the last step that was compared. */
  get unread(): string[] {
    return outputLines(this.text);
  }

  async close(): Promise<void> {
    const { sessionId } = this.last ?? {};
    if (sessionId)
      await this.runner.serve('', [], { sessionId, keepOpen: false, timeoutMs: LATE_MS }).catch(() => {});
  }

  private async type(step: Written): Promise<CallResult> {
    const { last } = this;
    const { verb, words, ending, output } = step;
    if (last && !fits(step, last)) throw new Stuck(`It was not typed, because the program ${stateOf(last)}`);
    const until = ending.isRunning && (output.length > 0 ? 'now' : UNTIL_STARTED);
    const options = {
      ...(verb === 'run' && { cwd: this.options.cwd }),
      ...optionsOf(step),
      ...(until && { until }),
    };
    const make = (): Promise<CallResult> => this.call(options, true, verb === 'run' ? words : []);
    let result = await make();
    if (result.approval) {
      this.options.onNotice?.(notice('needsApproval', result.approval.reason));
      result = await make();
    }
    const isTyped =
      verb === 'run' || verb === 'eof' || verb === 'size' || verb === 'prompt' || result.step?.wasTyped;
    if (result.approval) throw new Stuck('The owner has not approved it');
    if (!isTyped || result.unsentLines || result.unsentKeys || result.fellShort)
      throw new Stuck(
        result.note?.replace(/\.$/, '') ?? `It was not typed, because the program ${stateOf(result)}`,
      );
    return result;
  }

  /** A prompt that shuck does not know is left out of the text only once a line has been typed there. */
  private goesOnUnread({ output }: Written, next: Written, result: CallResult): boolean {
    if (isAtPrompt(result) || !result.waiting) return false;
    if (next.verb !== 'line' || result.doubt !== 'prompt') return output.length === 0;
    return !matchesLine(output.at(-1)?.trim() ?? '', result.waiting.prompt);
  }

  private async readResult(expected: string[], held: CallResult): Promise<CallResult> {
    const before = this.text;
    const hasCome = (): boolean => matches(expected, outputLines(this.text));
    if (!held.waiting) return held;
    const result = isAtPrompt(held) ? held : await this.call({});
    if (result.waiting?.kind !== 'screen' || result.waitsAt === 'menu') {
      const mayGrow = expected.length > outputLines(this.text).length;
      return mayGrow ? this.readUntil(hasCome, LATE_MS) : result;
    }
    return this.readUntil(hasCome, LATE_MS, before);
  }

  /** A screen comes whole each time, and so takes the place of the last one after `before`. */
  private async readUntil(hasCome: () => boolean, mostMs: number, before?: string): Promise<CallResult> {
    const deadline = performance.now() + mostMs;
    while (!hasCome() && this.last?.sessionId && performance.now() < deadline) {
      this.text = before ?? this.text;
      await this.call({ until: READ_AGAIN, timeoutMs: LATE_MS / 3 });
      // A question ends such a call at once.
      if (!hasCome()) await sleep(systemClock, 20);
    }
    return { ...(this.last as CallResult), timedOut: false };
  }

  private async call(
    options: RunOptions,
    holdsOutput = false,
    [command = '', ...args]: string[] = [],
  ): Promise<CallResult> {
    const { timeoutMs, signal } = this.options;
    const all = { timeoutMs, signal, sessionId: this.last?.sessionId, ...options };
    const result = await this.runner.serve(command, args, all, { step: { isStep: true, holdsOutput } });
    this.text += withoutLongSecrets((result.preamble ?? '') + result.stdout, this.options.secrets);
    this.hasLostReader ||= result.hasLostReader === true;
    if (result.sessionId || !result.approval) this.last = result;
    return result;
  }
}
