// This build of the parser reads no files, so it starts sooner.
import parser from 'yargs-parser/browser';
import { FLAGS, type Flag, type FlagName, flagNamed, type Given, type Mode, UsageError } from './flags.js';
import { readSwitch } from './values.js';

export interface Invocation {
  mode: Mode;
  given: Given;
  /** The program and its arguments. */
  rest: string[];
}

const SHORT = new Map([
  ['-h', '--help'],
  ['-v', '--version'],
]);

/** Each flag takes one word as it is, and everything from the command on is the program's. */
const PARSING: parser.Options = {
  narg: Object.fromEntries(Object.keys(FLAGS).map((name) => [name, 1])),
  configuration: {
    'boolean-negation': false,
    'camel-case-expansion': false,
    'dot-notation': false,
    'halt-at-non-option': true,
    'nargs-eats-options': true,
    'parse-numbers': false,
  },
  // With these settings the parser has no other complaint.
  __: (_complaint: string, name: string) => `--${name} needs a value`,
} as parser.Options;

/** `attached` is a value in the same word, with its equals sign. */
function flagIn(word: string): { name: string; flag: Flag; attached?: string } {
  const [, spelt = '', attached] = /^--([^=]+)(=.*)?$/s.exec(SHORT.get(word.toLowerCase()) ?? word) ?? [];
  const name = spelt.toLowerCase();
  const flag = flagNamed(name);
  if (!flag) throw new UsageError(`There is no flag ${JSON.stringify(word.replace(/=.*/s, ''))}`);
  return { name, flag, attached };
}

/**
 * Puts each flag in lower case, and gives each switch its value. yargs-parser minds letter case, takes any unknown
 * flag, and would take the program in `--json true` for the switch's value.
 */
function speltOut(argv: readonly string[]): string[] {
  const words = [...argv];
  for (let at = 0, word = words[0]; word?.startsWith('-') && word !== '--'; word = words[++at]) {
    const { name, flag, attached } = flagIn(word);
    words[at] = `--${name}${attached ?? (flag.value ? '' : '=true')}`;
    // Whoever asks for these gets them, whatever else the line has.
    if (!attached && (name === 'help' || name === 'version')) return words.slice(at, at + 1);
    if (flag.value && !attached) at++;
  }
  return words;
}

export function readFlags(argv: readonly string[]): Omit<Invocation, 'mode'> {
  const { argv: parsed, error } = parser.detailed(speltOut(argv), PARSING);
  if (error) throw new UsageError(error.message);
  const { _: rest, ...flags } = parsed;
  const given: Given = {};
  for (const name of Object.keys(flags) as FlagName[]) {
    const values: string[] = [flags[name]].flat();
    if (flagNamed(name)?.value) given[name] = values;
    else if (values.map((value) => readSwitch(`--${name}`, value)).at(-1)) given[name] = ['true'];
  }
  return { given, rest: rest.map(String) };
}

export function readArguments(argv: readonly string[]): Invocation {
  const { given, rest } = readFlags(argv);
  const names = Object.keys(given);
  const chooser = names.find((name) => flagNamed(name)?.chooses);
  const mode = flagNamed(chooser ?? '')?.modes[0] ?? 'command';
  const modeName = chooser ? `--${chooser}` : 'a command';
  const stray = names.find((name) => !flagNamed(name)?.modes.includes(mode));
  if (stray) throw new UsageError(`--${stray} does not go with ${modeName}`);
  if (chooser && rest.length > 0)
    throw new UsageError(`${modeName} takes no command, but got ${JSON.stringify(rest[0])}`);
  if (!chooser && rest.length === 0 && !given.session && !given.shell && !given['output-file'])
    throw new UsageError('Name a program to run, as in: shuck --input "6*7" python3');
  return { mode, given, rest };
}
