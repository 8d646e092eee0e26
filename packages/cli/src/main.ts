import { readArguments } from './arguments.js';
import { UsageError } from './flags.js';
import { statusOfError } from './report.js';
import { runCommand } from './run-command.js';
import { exitOn, onTermination } from './termination.js';

async function dispatch(argv: readonly string[]): Promise<number> {
  const invocation = await readArguments(argv);
  if (invocation.mode === 'command') return runCommand(invocation.command, invocation.args, invocation.given);
  if (invocation.mode === 'print') process.stdout.write(`${invocation.text}\n`);
  else await (await import('./serve.js')).serve(invocation.mode, invocation.given);
  return 0;
}

function flushed(stream: NodeJS.WriteStream): Promise<unknown> | undefined {
  return stream.writableLength > 0 ? new Promise((resolve) => stream.write('', resolve)) : undefined;
}

/** The `shuck` command. It ends the process, which a pipe left open on standard input would keep alive. */
export async function main(argv: readonly string[]): Promise<never> {
  // Nobody is left to tell when the reader of the log has gone.
  process.stderr.on('error', () => {});
  const status = await dispatch(argv).catch((error: unknown) => {
    const help = error instanceof UsageError ? '. See shuck --help' : '';
    process.stderr.write(`shuck: ${error instanceof Error ? error.message : error}${help}\n`);
    return statusOfError(error);
  });
  onTermination(exitOn);
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  process.exit(status);
}
