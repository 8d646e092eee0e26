import { once } from 'node:events';
import { createRunner, type RunOptions } from '@shuck/core';
import { type Given, UsageError } from './flags.js';
import { pipedInput } from './piped-input.js';
import { asJson, notesOn, statusOf } from './report.js';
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

/** Runs one program, and gives the exit status. */
export async function runCommand(command: string, args: string[], given: Given): Promise<number> {
  const runner = createRunner({ allowCommands: new Settings(given, process.env).list('allow-commands') });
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
    const result = await runner.run(command, args, {
      ...options,
      ...(!given.json && streaming),
      signal: interrupted.signal,
    });
    const notes = notesOn(result).map((note) => `shuck: ${note}\n`);
    if (given.json) process.stdout.write(`${asJson(result)}\n`);
    else if (notes.length > 0) process.stderr.write((endsLine ? '' : '\n') + notes.join(''));
    return statusOf(result);
  } catch (error) {
    const { reason } = interrupted.signal;
    if (typeof reason === 'string') exitOn(reason as NodeJS.Signals);
    throw error;
  }
}
