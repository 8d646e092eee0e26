/** The commands and statements that a text would run, each of which the rules judge by itself. */
import { readCmd } from '../programs/cmd-commands.js';
import { fishAsBash } from '../programs/fish-text.js';
import { isLanguage, type Language } from '../programs/languages.js';
import { withoutLeadingOptions } from '../programs/option-names.js';
import { readPowerShell } from '../programs/powershell-commands.js';
import { baseName } from '../programs/profile.js';
import {
  readShellText,
  type ShellCommand,
  type ShellText,
  UNKNOWN,
  type Wrapped,
} from '../programs/shell-commands.js';
import { isSqlDialect, runWithin, type SqlDialect, statementsIn } from '../programs/sql-splitter.js';
import { shellEscapeIn, wrappedBy } from '../programs/wrapped.js';
import { squeezed } from './patterns.js';

export const MAX_LENGTH: number = 1024 * 1024;
const MAX_DEPTH = 12;
/** So many of an unknown program's arguments may start a command, and so much of its input may hold one. */
const MOST_STARTS = 40;
const MOST_INPUT = 16 * 1024;
const ASSIGNMENT = /^\w+ ?=(?!=)/;
const SQL_COMMENT = /\/\*.*?(?:\*\/|$)|--\s[^\n]*/gs;

/** `other`: a prompt of no known language. `reply`: a question, a screen or a busy program. `data`: a filter. */
export type Reader = Language | SqlDialect | 'other' | 'reply' | 'data';

/**
 * - `guess`: it is only one reading of the text, so it counts if a rule surely matches it, and not otherwise.
 * - `argument`: the same, but an unknown program may well not run it, so the owner is only asked.
 */
type Standing = 'sure' | 'guess' | 'argument';

export interface Part {
  /** As `allow` has to match it. */
  exact: string[];
  /** The other ways in which `deny` and `ask` may, with the program's base name. */
  forms: string[];
  /** Of a command, the ways to read its words. The likeliest is the first. */
  words?: string[][];
  /** It reads a pipe whose text is not known. */
  isFedUnknown?: boolean;
  standing: Standing;
  isUnreadable?: boolean;
  /** Only a pattern with an equals sign, or one that starts with a star, is meant for it. */
  isAssignment?: boolean;
  /** Its program's name has no letter case. */
  ignoresCase?: boolean;
}

interface Place {
  standing: Standing;
  depth: number;
  /** What one line may still cost: characters of text within it, and characters among unknown programs' arguments. */
  budget: Record<'wrapped' | 'arguments', number>;
  /** Many commands may share one here-document. */
  scripts: Set<string>;
}

export const READERS: Record<Language, (text: string, input?: string) => ShellText> = {
  shell: readShellText,
  fish: (text, input) => readShellText(fishAsBash(text).text, input),
  pwsh: readPowerShell,
  cmd: readCmd,
};

const top = (): Place => ({
  standing: 'sure',
  depth: 0,
  budget: { wrapped: 2 * MAX_LENGTH, arguments: 64 * 1024 },
  scripts: new Set(),
});
const within = (place: Place): Place => ({ ...place, depth: place.depth + 1 });
const asGuess = (place: Place): Place =>
  place.standing === 'sure' ? { ...place, standing: 'guess' } : place;
const partOf = (text: string, { standing }: Place, ...forms: string[]): Part => ({
  exact: [squeezed(text)],
  forms: [text, ...forms],
  standing,
});

function lengthOf(one: Wrapped): number {
  if ('words' in one) return one.words.reduce((sum, word) => sum + word.length + 1, 0);
  return ('line' in one ? one.line : one.statement).length;
}

function partsOfWrapped(one: Wrapped, place: Place): Part[] {
  const script =
    place.standing === 'sure' && 'line' in one && one.input === undefined && !one.language && one.line;
  if (script && place.scripts.has(script)) return [];
  if (script) place.scripts.add(script);
  const kind = place.standing === 'argument' ? 'arguments' : 'wrapped';
  const length = lengthOf(one);
  if (length > place.budget[kind])
    return kind === 'wrapped' ? partsOfCommand({ words: [UNKNOWN] }, place) : [];
  place.budget[kind] -= length;
  if ('words' in one) return partsOfCommand(one, place);
  if ('line' in one) return partsOfShellText(one.line, place, one);
  return one.dialect
    ? partsOfSql(one.statement, one.dialect, place)
    : partsOfStatements(one.statement, place);
}

function amongArguments({ words: [, ...args], input }: ShellCommand): Wrapped[] {
  const starts = args.slice(0, MOST_STARTS).flatMap((arg, at): Wrapped[] => {
    const text = arg.replace(/^--?[\w-]+=/, '');
    if (/\s/.test(text)) return [{ line: text }, { statement: text }];
    return arg.startsWith('-') ? [] : [{ words: args.slice(at, at + 10 * MOST_STARTS), input }];
  });
  const start = input?.slice(0, MOST_INPUT);
  return start ? [...starts, { line: start }, { statement: start }] : starts;
}

function innerParts(command: ShellCommand, place: Place): Part[] {
  if (place.depth > MAX_DEPTH) return [];
  const wrapped = place.depth < MAX_DEPTH ? wrappedBy(command) : [{ words: [UNKNOWN] }];
  if (wrapped) return wrapped.flatMap((one) => partsOfWrapped(one, within(place)));
  const asArgument: Place = { ...within(place), standing: 'argument' };
  return place.standing === 'sure'
    ? amongArguments(command).flatMap((one) => partsOfWrapped(one, asArgument))
    : [];
}

export function partsOfCommand(command: ShellCommand, place: Place = top()): Part[] {
  const { words, written = words, alike = [], ignoresCase } = command;
  // Found on PATH, git.exe is git. With a folder it may be any other file.
  const [first = '', ...others] = words;
  const usual = /[\\/]/.test(first)
    ? words
    : [baseName(ignoresCase ? first.toLowerCase() : first), ...others];
  const exact = [...new Set([usual, words, written].map((all) => squeezed(all.join(' '))))];
  // An unquoted variable may be empty, and then is no word at all.
  const present = words.filter((word) => word !== UNKNOWN);
  const readings = new Map(
    [...withoutLeadingOptions(words), words, written, present, ...alike].map(([program = '', ...args]) => {
      const named = [baseName(program), ...args];
      return [named.join(' '), named];
    }),
  );
  const own = {
    exact,
    forms: [...readings.keys()],
    words: [...readings.values()],
    standing: place.standing,
    ignoresCase,
  };
  return [{ ...own, isFedUnknown: command.input?.includes(UNKNOWN) }, ...innerParts(command, place)];
}

function partsOfShellText(
  text: string,
  place: Place,
  { input, language = 'shell' }: { input?: string; language?: Language } = {},
): Part[] {
  const { commands, isUnreadable } =
    text.length > MAX_LENGTH ? { commands: [], isUnreadable: true } : READERS[language](text, input);
  const parts = commands.flatMap((command) => partsOfCommand(command, place));
  return isUnreadable ? [...parts, { ...partOf(text, place), isUnreadable }] : parts;
}

/** On Windows it is cmd that gets the line. */
function partsOfEscape(text: string, place: Place): Part[] {
  const escaped = place.depth < MAX_DEPTH ? shellEscapeIn(text) : undefined;
  const partsIn = (language: Language): Part[] =>
    escaped ? partsOfShellText(escaped, asGuess(within(place)), { language }) : [];
  return [...partsIn('shell'), ...partsIn('cmd')];
}

function partsOfSql(text: string, dialect: SqlDialect, place: Place): Part[] {
  if (text.length > MAX_LENGTH) return [{ ...partOf(text, place), isUnreadable: true }];
  return statementsIn(text, dialect).flatMap((statement) => [
    partOf(statement.code, place, statement.text),
    ...runWithin(statement).map((inner) => partOf(inner, asGuess(place))),
    ...partsOfEscape(statement.text, place),
  ]);
}

/** For a language that is not known, in which any semicolon may end a statement. */
function partsOfStatements(text: string, place: Place): Part[] {
  const piecesOf = (whole: string): string[] => whole.split(';').map(squeezed).filter(Boolean);
  const pieces = piecesOf(text);
  // A comment may stand before a statement, and some readers end one with its line.
  const others = new Set([
    ...piecesOf(text.replace(SQL_COMMENT, ' ')),
    ...text.split('\n').flatMap(piecesOf),
  ]);
  for (const piece of pieces) others.delete(piece);
  return [
    ...pieces.map((piece) => partOf(piece, place)),
    ...[...others].map((piece) => partOf(piece, asGuess(place))),
    ...partsOfEscape(text, place),
  ];
}

/** A reader that is not known may be a shell all the same. */
export function partsOfLine(text: string, reader: Reader): Part[] {
  const place = top();
  if (isLanguage(reader)) return partsOfShellText(text, place, { language: reader });
  if (isSqlDialect(reader)) return partsOfSql(text, reader, place);
  const asShell = reader === 'data' ? [] : partsOfShellText(text, asGuess(place));
  // In a REPL, "drop = 3" only sets a variable.
  return [...partsOfStatements(text, reader === 'other' ? place : asGuess(place)), ...asShell].map((part) =>
    ASSIGNMENT.test(part.exact[0] ?? '') ? { ...part, isAssignment: true } : part,
  );
}
