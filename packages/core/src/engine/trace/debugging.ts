import { writeFileSync } from 'node:fs';
import { causeOf } from '../../errors.js';
import type { HookSettings } from '../../launch/shells.js';
import { notice, withNotice } from '../../notices.js';
import type { OpenDevice } from '../../os/device.js';
import type { Input, RunOptions } from '../../types.js';
import type { CallResult, Step } from '../call/call.js';
import { isWhole } from '../input/given-input.js';
import type { Terminal } from '../terminal/terminal.js';
import { explainer } from './explain.js';
import { Recorder } from './recorder.js';
import { formatTrace, noteRule } from './trace.js';

/** Ways to look into the engine. */
export interface DebugHooks {
  onStep?(step: Step): void;
  wrapDevice?(open: OpenDevice): OpenDevice;
  onTerminal?(terminal: Terminal, hooks: HookSettings): void;
}

interface Run {
  command: string;
  args: readonly string[];
  options: RunOptions;
}

async function* copied(
  stream: AsyncIterable<string | Uint8Array>,
  copy: Buffer[],
): AsyncIterable<string | Uint8Array> {
  for await (const chunk of stream) {
    copy.push(Buffer.from(chunk));
    yield chunk;
  }
}

/** Makes one run, and explains it, or saves its trace, or both. */
export async function debugRun(
  { command, args, options }: Run,
  { explain, traceFile }: { explain?(line: string): void; traceFile?: string },
  run: (options: RunOptions, debugHooks: DebugHooks) => Promise<CallResult>,
): Promise<CallResult> {
  const explainStep = explain && explainer(explain);
  if (!traceFile) return run(options, { onStep: explainStep });
  const recorder = new Recorder();
  const onStep = (step: Step): void => {
    explainStep?.(step);
    noteRule(recorder.rules, step);
  };
  const copy: Buffer[] = [];
  let input: Input | undefined = options.input;
  if (isWhole(input)) copy.push(Buffer.from(input));
  else input &&= copied(input, copy);
  let terminal: Terminal | undefined;
  let hooks: HookSettings | undefined;
  const onTerminal = (opened: Terminal, settings: HookSettings): void => {
    terminal = opened;
    hooks = settings;
  };
  const wrapDevice = (open: OpenDevice): OpenDevice => recorder.wrap(open);
  const result = await run(
    { ...options, input, maxOutputBytes: undefined },
    { onStep, onTerminal, wrapDevice },
  );
  const given = { ...options, input: input && Buffer.concat(copy).toString() };
  const trace = terminal && recorder.finish(terminal, { command, args, hooks }, given, result);
  try {
    if (trace) writeFileSync(traceFile, formatTrace(trace), { mode: 0o600 });
    return result;
  } catch (error) {
    return withNotice(result, notice('notSaved', 'trace', causeOf(error)));
  }
}
