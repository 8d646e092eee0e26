import { type FlagName, flagNamed, type Given, type Mode, readSwitch, UsageError } from './flags.js';

export interface Invocation {
  mode: Mode | 'help' | 'version';
  given: Given;
  /** The program and its arguments. */
  rest: string[];
}

const ASKING: Record<string, 'help' | 'version'> = {
  '--help': 'help',
  '-h': 'help',
  '--version': 'version',
  '-v': 'version',
};

/** A switch may be spelt out, as in `--json=false`. */
function flagValue(name: string, attached: string | undefined, rest: string[]): string | undefined {
  if (!flagNamed(name)?.value) {
    const isOn = readSwitch(attached ?? 'true');
    if (isOn === undefined)
      throw new UsageError(`--${name} must be true or false, not ${JSON.stringify(attached)}`);
    return isOn ? 'true' : undefined;
  }
  const value = attached ?? rest.shift();
  if (value === undefined) throw new UsageError(`--${name} needs a value`);
  return value;
}

/** Everything from the command on is the program's. */
function split(argv: readonly string[]): Omit<Invocation, 'mode'> & { asked?: 'help' | 'version' } {
  const given: Given = {};
  const rest = [...argv];
  for (let word = rest[0]; word?.startsWith('-'); word = rest[0]) {
    rest.shift();
    if (word === '--') break;
    const asked = ASKING[word.toLowerCase()];
    if (asked) return { given, rest, asked };
    const [, spelt = '', attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const name = spelt.toLowerCase() as FlagName;
    if (!flagNamed(name))
      throw new UsageError(`There is no flag ${JSON.stringify(word.replace(/=.*/s, ''))}`);
    const value = flagValue(name, attached, rest);
    if (value === undefined) delete given[name];
    else given[name] = [...(given[name] ?? []), value];
  }
  return { given, rest };
}

export function readArguments(argv: readonly string[]): Invocation {
  const { given, rest, asked } = split(argv);
  if (asked) return { mode: asked, given, rest };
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
