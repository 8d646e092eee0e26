import { once } from 'node:events';
import type { RunOptions, RunResult } from '@shuck/core';
import {
  createInstrumentedRunner,
  type Instruments,
  loadDebugging,
  noteFor,
  withToolNames,
} from '@shuck/core/internal';
import { type Given, UsageError } from './flags.js';
import { pipedInput } from './piped-input.js';
import { statusOf, VOICE } from './report.js';
import { Settings } from './settings.js';
import { exitOn, onTermination } from './termination.js';

function answersFrom(pairs: string[]): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, part, reply] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (reply === undefined)
        throw new UsageError("--answer takes PART=REPLY, as in --answer 'overwrite=n'");
      return [part, reply];
    }),
  );
}

/** Commas part the keys, up to a `text:`, which takes the rest as it is. */
export function keysFrom(list: string): string[] {
  const [, named = list, text] = /^(.*?)(?:(?:^|,)\s*(text:.*))?$/is.exec(list) ?? [];
  return [...(list === ',' ? [list] : named.split(',').filter(Boolean)), ...(text ? [text] : [])];
}

/** Each --input is a line of its own. */
const joinInputs = (inputs: string[]): string =>
  inputs.reduce((all, next) => all.replace(/\n?$/, '\n') + next);

async function run(command: string, args: string[], options: RunOptions, given: Given): Promise<RunResult> {
  const limits = { allowCommands: new Settings(given, process.env).list('allow-commands') };
  const runWith = (final: RunOptions, instruments: Instruments): Promise<RunResult> =>
    createInstrumentedRunner(limits, instruments).run(command, args, final);
  if (!given.explain && !given.trace) return runWith(options, {});
  const explain = given.explain && ((line: string) => process.stderr.write(`shuck: ${line}\n`));
  const { debugRun } = await loadDebugging();
  return debugRun({ command, args, options }, { explain, traceFile: given.trace?.at(-1) }, runWith);
}

/** Runs one program, and gives the exit status. */
export async function runCommand(command: string, args: string[], given: Given): Promise<number> {
  const options: RunOptions = {
    timeoutMs: new Settings(given, {}).milliseconds('timeout', 1),
    cwd: given.cwd?.at(-1),
    answers: answersFrom(given.answer ?? []),
    keys: given.keys?.flatMap(keysFrom),
    view: given.transcript && 'transcript',
    input: given.input ? joinInputs(given.input) : await pipedInput(),
  };
  let endsLine = true;
  const streaming: RunOptions = {
    maxOutputBytes: 0,
    onPreamble: (text) => process.stderr.write(text),
    onOutput: (text) => {
      endsLine = text.endsWith('\n');
      return process.stdout.write(text) || once(process.stdout, 'drain');
    },
  };
  const interrupted = new AbortController();
  onTermination((signal) => interrupted.abort(signal));
  process.stdout
    .setMaxListeners(0)
    .on('error', (error: NodeJS.ErrnoException) =>
      interrupted.abort(error.code === 'EPIPE' ? 'SIGPIPE' : error),
    );
  try {
    const result = await run(
      command,
      args,
      { ...options, ...(!given.json && streaming), signal: interrupted.signal },
      given,
    );
    const note = noteFor(result, VOICE, { isFirst: true, closes: false });
    if (given.json) process.stdout.write(`${JSON.stringify(withToolNames(result))}\n`);
    else if (note) process.stderr.write(`${endsLine ? '' : '\n'}${note.replace(/^/gm, 'shuck: ')}\n`);
    return statusOf(result);
  } catch (error) {
    const { reason } = interrupted.signal;
    if (typeof reason === 'string') exitOn(reason as NodeJS.Signals);
    throw error;
  }
}
