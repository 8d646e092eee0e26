import { writeFileSync } from 'node:fs';
import type { Step } from '../call/call.js';
import type { OpenDevice } from '../os/device.js';
import type { Terminal } from '../terminal/terminal.js';
import type { Input, RunOptions, RunResult } from '../types.js';
import { explainer } from './explain.js';
import { Recorder } from './recorder.js';
import { formatTrace } from './trace.js';

/** Ways to look into the engine. */
export interface DebugHooks {
  onStep?(step: Step): void;
  wrapDevice?(open: OpenDevice): OpenDevice;
  onTerminal?(terminal: Terminal): void;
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
  run: (options: RunOptions, debugHooks: DebugHooks) => Promise<RunResult>,
): Promise<RunResult> {
  const onStep = explain && explainer(explain);
  if (!traceFile) return run(options, { onStep });
  // A path that cannot be written is better known before the program has run.
  writeFileSync(traceFile, '', { mode: 0o600 });
  const recorder = new Recorder();
  const copy: Buffer[] = [];
  let input: Input | undefined = options.input;
  if (typeof input === 'string' || input instanceof Uint8Array) copy.push(Buffer.from(input));
  else input &&= copied(input, copy);
  let terminal: Terminal | undefined;
  const onTerminal = (opened: Terminal): void => {
    terminal = opened;
  };
  const wrapDevice = (open: OpenDevice): OpenDevice => recorder.wrap(open);
  const result = await run(
    { ...options, input, maxOutputBytes: undefined },
    { onStep, onTerminal, wrapDevice },
  );
  const given = { ...options, input: input && Buffer.concat(copy).toString() };
  if (terminal)
    writeFileSync(traceFile, formatTrace(recorder.finish(terminal, { command, args }, given, result)));
  return result;
}
