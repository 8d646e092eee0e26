/** The programs that a line starts, also by way of others. It needs no parser, and so takes quotes for blanks. */
import { remembering } from '../text.js';
import { splitOptions } from './command-options.js';
import { baseName, profileOf } from './profile.js';
import { byName, CONTAINER, SHELL, SSH, unwrap, WRAPPERS, type Wrapper } from './wrappers.js';

const MAX_WORDS = 200;
const WRAPPER_OF = byName(Object.entries<Wrapper>(WRAPPERS));

/** The words of each command. */
export const commandsInLine = (line: string): string[][] =>
  line.split(/[;&|()`\n]+/).map((command) => command.split(/[\s'"]+/, MAX_WORDS).filter(Boolean));

function commandRunBy(name: string, args: string[]): string[] {
  const { isShell, isContainerClient } = profileOf(name);
  const wrapper = WRAPPER_OF.get(name);
  if (wrapper) return unwrap(args, wrapper).words;
  if (name === 'ssh') return splitOptions(args, SSH, 1).operands.slice(1);
  if (isContainerClient) return splitOptions(args, CONTAINER, 2).operands.slice(2);
  const split = isShell ? splitOptions(args, SHELL) : undefined;
  return split?.options.has('-c') ? split.operands : [];
}

function programsIn(words: string[]): string[][] {
  const [program = '', ...args] = words.slice(words.findIndex((word) => !/^\w+=/.test(word)));
  const name = baseName(program);
  return name ? [[name, ...args], ...programsIn(commandRunBy(name, args))] : [];
}

/** Each with its arguments, and the outer ones first. */
export const programsInLine: (line: string) => readonly string[][] = remembering((line) =>
  commandsInLine(line).flatMap(programsIn),
);

export const startsConsole = (line: string): boolean =>
  programsInLine(line).some(([name]) => profileOf(name).isConsole);

/** Whether it leads to a place where programs go on after it is left. */
export const namesConsole = (line: string): boolean =>
  programsInLine(line).some(([name, ...args]) => {
    const { isConsole, isMultiplexer, isContainerClient } = profileOf(name);
    const verbs = isContainerClient ? args.slice(0, 2) : [];
    return isConsole || isMultiplexer || verbs.some((verb) => /^(?:attach|console)$/.test(verb));
  });
