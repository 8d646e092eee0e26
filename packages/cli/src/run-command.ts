import { once } from 'node:events';
import { accessSync, constants, existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { RunOptions } from '@shuck/core';
import {
  type CallResult,
  COMMAND_CALLER,
  causeOf,
  type DebugHooks,
  endingOf,
  loadDebugging,
  messageOf,
  noteFor,
  notice,
  publicPartOf,
  ShuttingDown,
  statesOf,
  withNotice,
  withToolNames,
} from '@shuck/core/internal';
import { aboutCommas, callOptions } from './call-options.js';
import { type Given, UsageError } from './flags.js';
import { runnerFor } from './limits.js';
import { stderr, stdout } from './own-streams.js';
import { statusOf, VOCABULARY } from './report.js';
import { exitOn, onTermination } from './termination.js';

async function run(
  [command = '', ...args]: string[],
  options: RunOptions,
  given: Given,
): Promise<CallResult> {
  const runWith = async (final: RunOptions, debugHooks: DebugHooks): Promise<CallResult> =>
    (await runnerFor(given, { debugHooks, caller: COMMAND_CALLER })).serve(command, args, final);
  if (!given.explain && !given.trace) return runWith(options, {});
  if (options.name || options.sessionId)
    throw new UsageError(
      '--explain and --trace are for a program that this command runs itself. Leave out --name and --session',
    );
  const explain = given.explain && ((line: string) => stderr.write(`shuck: ${line}\n`));
  const { debugRun } = await loadDebugging();
  return debugRun({ command, args, options }, { explain, traceFile: given.trace?.at(-1) }, runWith);
}

/** A path that cannot be written has to be known before the program has run. */
function checkWritable(flag: string, path: string): void {
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error('EISDIR');
    accessSync(existsSync(path) ? path : `${dirname(path)}/`, constants.W_OK);
  } catch (error) {
    throw new UsageError(`${flag} cannot write to ${JSON.stringify(path)} (${causeOf(error)})`);
  }
}

function withPictureAt(path: string | undefined, result: CallResult): CallResult {
  if (!path || !result.image) return result;
  try {
    writeFileSync(path, result.image, 'base64');
  } catch (error) {
    return withNotice(result, notice('notSaved', 'picture', causeOf(error)));
  }
  if (result.imageFile) rmSync(result.imageFile, { force: true });
  return { ...result, imageFile: path };
}

/** Output is printed as it comes, unless it has to be whole first. */
class Printer {
  private endsLine = true;
  readonly streams: boolean;

  constructor(private readonly given: Given) {
    const needsWhole = (['json', 'grep', 'from-line', 'output-file', 'max-output'] as const).some(
      (name) => given[name],
    );
    this.streams = !needsWhole && !/all|commands/i.test(given.view?.at(-1) ?? '');
  }

  readonly streaming: RunOptions = {
    maxOutputBytes: 0,
    onPreamble: (text) => stderr.write(text),
    onOutput: (text) => this.write(text) || once(stdout, 'drain'),
  };

  async finish(result: CallResult): Promise<void> {
    const userUrl = result.linkKey && (await (await import('@shuck/web')).linkTo(result.linkKey));
    const note = noteFor(result, VOCABULARY, { isFirst: !this.given.session, closes: false, userUrl });
    if (this.given.json) {
      this.write(
        `${JSON.stringify(withToolNames({ ...publicPartOf(result), ...(note && { note }), ...(userUrl && { userUrl }) }))}\n`,
      );
      return;
    }
    if (!this.streams && result.preamble) stderr.write(result.preamble);
    if (!this.streams && result.stdout) this.write(result.stdout);
    const kept =
      !this.streams &&
      !this.given['output-file'] &&
      !result.omittedBytes &&
      result.outputFile &&
      `${result.droppedBytes ? 'What was kept' : 'All output'} is in ${result.outputFile}, for --output-file.`;
    const { terminals, waiting } = result;
    const which = terminals && statesOf(result);
    const notes = [which, waiting?.kind !== 'prompt' && waiting && endingOf(result), note, kept]
      .filter(Boolean)
      .join('\n');
    if (notes) stderr.write(`${this.endsLine ? '' : '\n'}${notes.replace(/^/gm, 'shuck: ')}\n`);
  }

  private write(text: string): boolean {
    this.endsLine = text.endsWith('\n');
    return stdout.write(text);
  }
}

/** A person sees how far a copy is. The line is erased by whatever is printed next. */
const progressFor = ({ put, get }: Given): RunOptions['onProgress'] =>
  (put || get) && stderr.isTTY ? (line) => stderr.write(`\x1b[Kshuck: ${line}\r`) : undefined;

/** Makes one call, and gives the exit status. */
export async function runCommand(commandLine: string[], given: Given): Promise<number> {
  const options = await callOptions(given);
  for (const flag of ['image', 'trace'] as const)
    for (const path of given[flag]?.slice(-1) ?? []) checkWritable(`--${flag}`, path);
  const printer = new Printer(given);
  const interrupted = new AbortController();
  let endedBy: NodeJS.Signals | undefined;
  onTermination((signal) => {
    endedBy ??= signal;
    interrupted.abort(signal === 'SIGINT' ? signal : new ShuttingDown());
  });
  stdout
    .setMaxListeners(0)
    .on('error', (error: NodeJS.ErrnoException) =>
      interrupted.abort(error.code === 'EPIPE' ? 'SIGPIPE' : error),
    );
  try {
    const served = await run(
      commandLine,
      {
        ...options,
        ...(printer.streams && printer.streaming),
        onProgress: progressFor(given),
        signal: interrupted.signal,
      },
      given,
    );
    await printer.finish(withPictureAt(given.image?.at(-1), withNotice(served, aboutCommas(given))));
    if (served.wasCut && endedBy) exitOn(endedBy);
    return statusOf(served, options.waitFor !== undefined || options.until !== undefined);
  } catch (error) {
    const { reason } = interrupted.signal;
    if (typeof reason === 'string') exitOn(reason as NodeJS.Signals);
    if (!endedBy) throw error;
    stderr.write(`shuck: ${messageOf(error, VOCABULARY)}\n`);
    return exitOn(endedBy);
  }
}
