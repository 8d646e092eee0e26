/// <reference path="./modules.d.ts" />
import { messageOf } from '@shuck/core/internal';
import { readArguments } from './arguments.js';
import { UsageError } from './flags.js';
import { stderr, stdout } from './own-streams.js';
import { statusOfError, VOCABULARY } from './report.js';
import { runCommand } from './run-command.js';
import { exitOn, onTermination } from './termination.js';

/** Each mode loads only what it needs, since most runs are shorter than loading all of it. */
async function dispatch(argv: readonly string[]): Promise<number> {
  // The completion script asks like this, with words that need not be valid yet.
  if (argv[0] === '--get-yargs-completions') return (await import('./completion.js')).complete(argv.slice(2));
  const { mode, given, rest } = readArguments(argv);
  switch (mode) {
    case 'command':
      return runCommand(rest, given);
    case 'stdio':
    case 'http':
      return (await import('./serve.js')).serve(mode, given);
    case 'attach':
    case 'watch':
      return (await import('./attach.js')).attach(given[mode]?.at(-1) ?? '', mode === 'attach');
    case 'list':
    case 'close':
    case 'web':
      return (await import('./terminals.js'))[mode](given);
    case 'replay':
      return (await import('./replay.js')).replay(given);
    case 'approve':
      return (await import('./approve.js')).approve();
    case 'doctor':
      return (await import('./doctor/doctor.js')).doctor(given);
    case 'install':
      return (await import('./install/install.js')).install(given.install?.at(-1) ?? '');
    case 'history':
      return (await import('./history.js')).history(given);
    case 'checkPolicy':
      return (await import('./check-policy.js')).checkPolicy(given);
    case 'printHooks':
      return (await import('./print-hooks.js')).printHooks();
    case 'help':
      return (await import('./help.js')).help();
    case 'completion':
      return (await import('./completion.js')).printScript();
    default:
      stdout.write((await import('./texts.js')).TEXTS[mode]);
      return 0;
  }
}

function flushed(stream: NodeJS.WriteStream): Promise<unknown> | undefined {
  return stream.writableLength > 0 ? new Promise((resolve) => stream.write('', resolve)) : undefined;
}

/** The `shuck` command. It ends the process, which a pipe left open on standard input would keep alive. */
export async function main(argv: readonly string[]): Promise<never> {
  // Nobody is left to tell when the reader of the log has gone.
  stderr.on('error', () => {});
  const status = await dispatch(argv).catch((error: unknown) => {
    stderr.write(
      `shuck: ${messageOf(error, VOCABULARY)}${error instanceof UsageError ? '. See shuck --help' : ''}\n`,
    );
    return statusOfError(error);
  });
  onTermination(exitOn);
  await Promise.all([flushed(stdout), flushed(stderr)]);
  process.exit(status);
}
