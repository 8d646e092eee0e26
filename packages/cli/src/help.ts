import { defaultOf, type Job, type Option, RUN_OPTIONS } from '@shuck/core/internal';
import type { Argv } from 'yargs';
import { FLAGS, type Flag } from './flags.js';
import { stdout } from './own-streams.js';

const USAGE = `Examples:
  shuck --input '6*7' python3
  shuck --answer 'overwrite=n' cp -i a.txt b.txt
  shuck --keys 'i,hello,Escape,:wq,Enter' vim note.txt
  shuck --name db psql mydb
  shuck --session db --input 'select 1;'
  shuck --name test --until now --shell 'npm test'
  shuck --session test,db --until exit
  shuck --session test --view all --grep Error

Runs a program in a terminal, types its input when it is ready, and prints clean text.

  shuck [options] [--] COMMAND [ARGS...]`;

const EPILOGUE = `The input is piped standard input, unless --input is given.
Each setting of the last two groups has a variable, such as SHUCK_ALLOW_COMMANDS for --allow-commands.
Exit status: the program's, or 123 waiting for input, 124 timeout, 125 shuck's own error, 126 not allowed or not executable, 127 not found.`;

const GROUPS = ['For a command:', 'In place of a command:', 'For a command or a server:', 'For a server:'];

function groupOf({ chooses, modes }: Flag): string | undefined {
  if (!modes.includes('http') && !modes.includes('stdio')) return GROUPS[chooses ? 1 : 0];
  return GROUPS[modes.includes('command') ? 2 : 3];
}

function noteOn(declaration: Option | Job): string | false | undefined {
  if (!('kind' in declaration)) return declaration.takes && `Takes --${declaration.takes.join(', --')}.`;
  // A switch is off unless it is given, and the command cuts its output only when asked to.
  const isShown = declaration.flag?.includes(' ') && declaration !== RUN_OPTIONS.maxOutputBytes;
  const shown = isShown && defaultOf(declaration);
  return shown && `Default: ${shown}.`;
}

export const descriptionOf = ({ declarations }: Flag): string =>
  declarations
    .flatMap((declaration) => [declaration.about.replaceAll('`', ''), noteOn(declaration)])
    .filter(Boolean)
    .join(' ');

export async function loadYargs(): Promise<Argv> {
  // As it loads, yargs asks for the working folder, which may have been deleted.
  process.chdir('/');
  const { default: yargs } = await import('yargs');
  return yargs([])
    .scriptName('shuck')
    .locale('en')
    .help(false)
    .version(false)
    .parserConfiguration({ 'camel-case-expansion': false });
}

export async function help(): Promise<number> {
  const yargs = (await loadYargs())
    .usage(USAGE)
    .epilogue(EPILOGUE)
    .wrap(stdout.columns || null);
  for (const group of GROUPS) yargs.group([], group);
  // yargs has no place for the name of a value, so that goes with the flag's own.
  for (const [name, flag] of Object.entries(FLAGS))
    yargs.option(`${name} ${flag.value ?? ''}`.trim(), {
      describe: descriptionOf(flag),
      group: groupOf(flag),
    });
  stdout.write(`${await yargs.getHelp()}\n`);
  return 0;
}
