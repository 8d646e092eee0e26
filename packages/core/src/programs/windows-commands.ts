/** The commands of PowerShell and cmd that have several names, and those that run another. */
import { baseName } from './profile.js';
import { type ShellCommand, UNKNOWN, type Wrapped } from './shell-commands.js';

/** A rule for one of them holds for all in its row. */
const NAMES = [
  'remove-item rm del erase rd rmdir ri',
  'copy-item cp copy cpi',
  'move-item mv move mi',
  'rename-item ren rename rni',
  'get-content cat type gc',
  'stop-process kill spps',
  'invoke-webrequest iwr curl wget',
  'invoke-restmethod irm',
].map((row) => row.split(' '));

/** PowerShell takes any start of an option's name, and cmd has switches. Each is given for PowerShell and for `rm`. */
const REMOVAL_OPTIONS: [RegExp, string, string][] = [
  [/^(?:-r(?:e(?:c(?:u(?:r(?:se?)?)?)?)?)?(?::.*)?|\/s)$/i, '-Recurse', '-r'],
  [/^(?:-fo(?:r(?:ce?)?)?(?::.*)?|\/[fq])$/i, '-Force', '-f'],
  [/^-(?:literal)?path$/i, '', ''],
];

function forRemoval(name: string, args: string[]): string[] {
  const split = args.flatMap((arg) => (/^(?:\/\w)+$/.test(arg) ? arg.split(/(?=\/)/) : arg));
  return split
    .map((arg) => REMOVAL_OPTIONS.find(([form]) => form.test(arg))?.[name === 'rm' ? 2 : 1] ?? arg)
    .filter(Boolean);
}

const HOME = /^(?:\$\{?(?:HOME|env:USERPROFILE)\}?|%USERPROFILE%)(?!\w)/i;

/** A rule may spell a path with either slash, and mean a drive by `/` and the home folder by `~`. */
function spellingsOf(written: string[]): string[][] {
  const plain = written.map((word) => word.replace(/["']/g, ''));
  const forward = plain.map((word) => word.replaceAll('\\', '/'));
  return [
    forward.map((word) => word.replace(HOME, '~').replace(/^[a-z]:\//i, '/')),
    forward,
    plain.map((word) => word.replace(/(?<!^)\//g, '\\')),
  ];
}

/** A removal that `isPiped` gets its files from another command, which may have listed whole folders. */
export function windowsCommand(words: string[], written: string[], isPiped: boolean): ShellCommand {
  const name = baseName((words[0] ?? '').replace(/^.*\\/, '')).toLowerCase();
  const names = NAMES.find((row) => row.includes(name)) ?? [name];
  const isRemoval = names === NAMES[0];
  const args = isRemoval && isPiped ? [...words.slice(1), UNKNOWN] : words.slice(1);
  const alike = [args, ...spellingsOf(written.slice(1))].flatMap((spelt) =>
    names.map((other) => [other, ...(isRemoval ? forRemoval(other, spelt) : spelt)]),
  );
  return { words: [words[0] ?? '', ...args], written, alike, ignoresCase: true };
}

const inPowerShell = (line: string | undefined): Wrapped[] => (line ? [{ line, language: 'pwsh' }] : []);
const inCmd = (line: string | undefined): Wrapped[] => (line ? [{ line, language: 'cmd' }] : []);

const isOption = (arg: string, name: string): boolean =>
  /^(?:--?|\/)\w/.test(arg) && name.startsWith(arg.replace(/^\W+/, '').toLowerCase());

const TAKES_VALUE = /^(?:--?|\/)(?:ex|ep|wd|wo|w$|wi|o|inp|if|of|conf|set|v)/i;

/** With no option before it, version 7 takes a word for a file, and 5.1 for a command. */
function powerShell(args: string[], input: string | undefined): Wrapped[] {
  const isMode = (arg: string): boolean =>
    ['command', 'commandwithargs', 'cwa', 'encodedcommand', 'ec', 'file'].some((name) => isOption(arg, name));
  const at = args.findIndex(
    (arg, index) => isMode(arg) || !(/^[-/]/.test(arg) || TAKES_VALUE.test(args[index - 1] ?? '')),
  );
  const [first = '', ...rest] = at < 0 ? [] : args.slice(at);
  if (!first || rest[0] === '-') return inPowerShell(input);
  if (!isMode(first)) return inPowerShell([first, ...rest].join(' '));
  if (isOption(first, 'file')) return [{ words: rest }];
  const decoded = /^\W+e/i.test(first) && Buffer.from(rest[0] ?? '', 'base64').toString('utf16le');
  return inPowerShell(decoded || rest.join(' '));
}

/** Git Bash needs the slash doubled. */
function cmd(args: string[], input: string | undefined): Wrapped[] {
  const at = args.findIndex((arg) => /^\/{1,2}[ckr]/i.test(arg));
  const words = [args[at]?.replace(/^\/+./, '') ?? '', ...args.slice(at + 1)].filter(Boolean);
  return inCmd(
    at < 0
      ? input
      : words.map((word) => (words.length > 1 && /\s/.test(word) ? `"${word}"` : word)).join(' '),
  );
}

const START_OPTION = /^(?:\/\w+|-(?:argumentlist|args|wait|nonewwindow|passthru))$/i;
const START_SETTING = /^(?:\/d|-(?:verb|windowstyle|workingdirectory|credential|redirectstandard\w+))$/i;

/** cmd's `start` may have a window's title before the command. */
function start(args: string[]): Wrapped[] {
  const named = args.findIndex((arg) => /^-f(?:ile\w*)?$/i.test(arg));
  const inOrder = named < 0 ? args : [args[named + 1] ?? '', ...args.toSpliced(named, 2)];
  const given = inOrder.filter(
    (arg, at) => !START_SETTING.test(arg) && !START_SETTING.test(inOrder[at - 1] ?? ''),
  );
  const from = given.findIndex((arg) => arg !== '' && !START_OPTION.test(arg));
  const [program = '', ...rest] = given
    .slice(from)
    .filter((arg) => !START_OPTION.test(arg) || arg.startsWith('/'));
  return [...inCmd(`"${program}" ${rest.join(' ')}`), ...(/\s/.test(program) ? inCmd(rest.join(' ')) : [])];
}

export const WINDOWS_READERS: [names: string, (args: string[], input: string | undefined) => Wrapped[]][] = [
  ['pwsh powershell', powerShell],
  ['cmd', cmd],
  ['start start-process saps', start],
  [
    'invoke-expression iex',
    (args, input) => inPowerShell(args.filter((arg) => !isOption(arg, 'command')).join(' ') || input),
  ],
  ['set-alias new-alias sal nal', (args) => inPowerShell(args.at(-1))],
];
