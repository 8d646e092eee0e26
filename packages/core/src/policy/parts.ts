/** The commands and statements that a text would run, each of which the rules judge by itself. */
import { fishAsBash } from '../programs/fish-text.js';
import { withoutLeadingOptions } from '../programs/option-names.js';
import { baseName } from '../programs/profile.js';
import { readShellText, type ShellCommand, UNKNOWN } from '../programs/shell-commands.js';
import { isSqlDialect, runWithin, type SqlDialect, statementsIn } from '../programs/sql-splitter.js';
import { shellEscapeIn, type Wrapped, wrappedBy } from '../programs/wrapped.js';
import { squeezed } from './patterns.js';

export const MAX_LENGTH: number = 1024 * 1024;
const MAX_DEPTH = 12;
/** So many of an unknown program's arguments may start a command. */
const MOST_STARTS = 40;
const ASSIGNMENT = /^\w+ ?=(?!=)/;
const SQL_COMMENT = /\/\*.*?(?:\*\/|$)|--\s[^\n]*/gs;

/** `other`: a prompt of no known language. `reply`: a question, a screen or a busy program. `data`: a filter. */
export type Reader = 'shell' | 'fish' | SqlDialect | 'other' | 'reply' | 'data';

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
  standing: Standing;
  isUnreadable?: boolean;
  /** Only a pattern with an equals sign, or one that starts with a star, is meant for it. */
  isAssignment?: boolean;
}

interface Place {
  standing: Standing;
  depth: number;
}

const TOP: Place = { standing: 'sure', depth: 0 };
const within = ({ standing, depth }: Place): Place => ({ standing, depth: depth + 1 });
const asGuess = (place: Place): Place =>
  place.standing === 'sure' ? { ...place, standing: 'guess' } : place;
const partOf = (text: string, { standing }: Place, ...forms: string[]): Part => ({
  exact: [squeezed(text)],
  forms: [text, ...forms],
  standing,
});

function partsOfWrapped(one: Wrapped, place: Place): Part[] {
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
  return input ? [...starts, { line: input }, { statement: input }] : starts;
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

export function partsOfCommand(command: ShellCommand, place: Place = TOP): Part[] {
  const { words, written = words } = command;
  const exact = [...new Set([words, written].map((all) => squeezed(all.join(' '))))];
  // An unquoted variable may be empty, and then is no word at all.
  const present = words.filter((word) => word !== UNKNOWN);
  const readings = new Map(
    [...withoutLeadingOptions(words), words, written, present].map(([program = '', ...args]) => {
      const named = [baseName(program), ...args];
      return [named.join(' '), named];
    }),
  );
  const own = { exact, forms: [...readings.keys()], words: [...readings.values()], standing: place.standing };
  return [own, ...innerParts(command, place)];
}

function partsOfShellText(
  text: string,
  place: Place,
  how: { input?: string; isFish?: boolean } = {},
): Part[] {
  const { commands, isUnreadable } =
    text.length > MAX_LENGTH
      ? { commands: [], isUnreadable: true }
      : readShellText(how.isFish ? fishAsBash(text).text : text, how.input);
  const parts = commands.flatMap((command) => partsOfCommand(command, place));
  return isUnreadable ? [...parts, { ...partOf(text, place), isUnreadable }] : parts;
}

function partsOfEscape(text: string, place: Place): Part[] {
  const escaped = place.depth < MAX_DEPTH ? shellEscapeIn(text) : undefined;
  return escaped ? partsOfShellText(escaped, asGuess(within(place))) : [];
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
  if (reader === 'shell' || reader === 'fish')
    return partsOfShellText(text, TOP, { isFish: reader === 'fish' });
  if (isSqlDialect(reader)) return partsOfSql(text, reader, TOP);
  const asShell = reader === 'data' ? [] : partsOfShellText(text, asGuess(TOP));
  // In a REPL, "drop = 3" only sets a variable.
  return [...partsOfStatements(text, reader === 'other' ? TOP : asGuess(TOP)), ...asShell].map((part) =>
    ASSIGNMENT.test(part.exact[0] ?? '') ? { ...part, isAssignment: true } : part,
  );
}
