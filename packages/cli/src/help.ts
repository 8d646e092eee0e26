import manifest from '../package.json' with { type: 'json' };
import skill from '../SKILL.md';
import { FLAGS, type Flag } from './flags.js';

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

const EPILOGUE = `Each setting of the last two groups has a variable, such as SHUCK_ALLOW_COMMANDS for --allow-commands.
Exit status: the program's, or 123 waiting for input, 124 timeout, 125 shuck's own error, 126 not allowed or not executable, 127 not found.`;

const GROUPS = ['For a command:', 'In place of a command:', 'For a command or a server:', 'For a server:'];

function groupOf({ chooses, modes }: Flag): string {
  if (chooses)
    return modes.includes('http') || modes.includes('stdio') ? 'For a server:' : 'In place of a command:';
  if (!modes.includes('http')) return 'For a command:';
  return modes.includes('command') ? 'For a command or a server:' : 'For a server:';
}

function help(): string {
  const groups = new Map(GROUPS.map((group) => [group, group]));
  for (const [name, flag] of Object.entries(FLAGS)) {
    const line = `  ${`--${name} ${flag.value ?? ''}`.padEnd(26)}${flag.describe}`;
    groups.set(groupOf(flag), `${groups.get(groupOf(flag))}\n${line}`);
  }
  return `${[USAGE, ...groups.values(), EPILOGUE].join('\n\n')}\n`;
}

export const TEXTS = { help, version: (): string => `${manifest.version}\n`, skill: (): string => skill };
