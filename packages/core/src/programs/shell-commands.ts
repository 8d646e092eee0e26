/** Every simple command that a shell's text would run, wherever it stands: in a loop, a function or a substitution. */
import { type Command, type ParseError, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import type { Language } from './languages.js';
import { MAX_PIPED, printedBy } from './printed-text.js';
import type { SqlDialect } from './sql-splitter.js';

/** It stands in a word for text that only running the line would tell. */
export const UNKNOWN = '\ue000';
/** The same, for text that stays within its word, and is taken to be no option. */
export const UNKNOWN_WORD = '\ue001';
export const ANY_UNKNOWN: RegExp = /[\ue000\ue001]/;

/** By convention a variable in capitals names one thing, unless it says otherwise. */
const ONE_THING = /^\$\{?(?!\w*(?:CMD|COMMAND|ARG|OPT|FLAG|LIST|FILES))[A-Z][A-Z\d_]+\}?$/;
const MANY_WORDS = /^\$\{?(?:@|\w+\[@\])/;

export interface ShellCommand {
  /** Without their quotes. */
  words: string[];
  /** The same, with each expansion as it was written. */
  written?: string[];
  /** What it reads in place of the terminal: the text of a here-document or an `echo`, or `UNKNOWN` for another pipe. */
  input?: string;
  /** The same under its other names. */
  alike?: string[][];
  /** Its program's name has no letter case. */
  ignoresCase?: boolean;
}

/** What a command hands on to be run. */
export type Wrapped =
  | ShellCommand
  | { line: string; input?: string; language?: Language }
  | { statement: string; dialect?: SqlDialect };

export interface ShellText {
  commands: ShellCommand[];
  /** More lines could not make it whole. */
  isUnreadable: boolean;
  /** More lines would make it whole. For an open here-document, this is its delimiter. */
  lacks: string | boolean;
}

/** The fields in which one node holds others. Some are getters, so they cannot be listed from the node. */
const CHILDREN = (
  'commands command clause then elif else body items word pattern name wordlist prefix suffix parts script expression ' +
  'left right operand operands test consequent alternate initialize update target value elements index operation ' +
  'replacement offset length'
).split(' ');

/** For the commonest nodes, which are not worth asking for every field. */
const FIELDS_OF: Partial<Record<SyntaxNode['type'], string[]>> = {
  Script: ['commands'],
  Statement: ['command'],
  Command: ['prefix', 'name', 'suffix'],
  Redirected: ['command', 'redirects'],
  Word: ['parts'],
  Literal: [],
};

function textOf(part: WordPart, isProgram: boolean, isQuoted = false): string {
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString')
    return part.parts.map((inner) => textOf(inner, isProgram, true)).join('');
  if (part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted')
    return part.value;
  // A rule may well name a pattern of files, as in "rm *.db". No program is called by one.
  const isFilePattern = ['Glob', 'ExtendedGlob'].includes(part.type);
  if (isFilePattern) return isProgram ? UNKNOWN : part.text;
  return (isQuoted ? !MANY_WORDS.test(part.text) : ONE_THING.test(part.text)) ? UNKNOWN_WORD : UNKNOWN;
}

const knownOf = (word: Word, isProgram = false): string =>
  word.parts?.map((part) => textOf(part, isProgram)).join('') ?? word.value;

function inputOf({ redirects }: Pick<Command, 'redirects'>): string | undefined {
  const last = redirects.findLast(({ operator, descriptor }) => operator.startsWith('<') && !descriptor);
  if (last?.type === 'HereDoc') return last.body.text;
  return last?.type === 'HereString' && last.target ? knownOf(last.target) : last && '';
}

function commandOf(node: Command, name: Word, piped: string | undefined): ShellCommand {
  return {
    words: [
      knownOf(name, true),
      ...node.args.map((word) => (word.type === 'Word' ? knownOf(word) : word.text)),
    ],
    written: [name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text)),
    input: inputOf(node) ?? piped,
  };
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (const field of FIELDS_OF[node.type] ?? CHILDREN) {
    const child = Object(node)[field];
    if (Array.isArray(child)) for (const one of child) children.push(one);
    else if (typeof child === 'object' && child !== null) children.push(child);
  }
  return children;
}

/** What a part of a pipeline passes on, given what it reads. */
function outputOf(node: SyntaxNode, piped: string | undefined): string {
  if (node.type === 'Command' && node.name) return printedBy(commandOf(node, node.name, piped)) ?? UNKNOWN;
  const isGroup = ['Subshell', 'BraceGroup', 'CompoundList', 'Statement'].includes(node.type);
  const text = isGroup
    ? childrenOf(node)
        .map((child) => outputOf(child, piped))
        .join('')
    : UNKNOWN;
  return text.length > MAX_PIPED ? UNKNOWN : text;
}

/** `input` is what the shell itself reads, and so passes on to its commands. */
export function readShellText(text: string, input?: string): ShellText {
  const found: ShellText = {
    commands: [],
    isUnreadable: false,
    lacks: /(?<!\\)(?:\\\\)*\\$/.test(text.slice(-99)),
  };
  const lacksEnd = ({ message, pos }: ParseError): boolean =>
    message.startsWith('unterminated') || (message.startsWith('expected') && !text.slice(pos + 1).trim());

  function visitChildren(node: SyntaxNode, piped: string | undefined): void {
    let passed = node.type === 'Redirected' ? (inputOf(node) ?? piped) : piped;
    for (const child of childrenOf(node)) {
      visit(child, node.type === 'Command' ? undefined : passed);
      if (node.type === 'Pipeline') passed = outputOf(child, passed);
    }
  }

  function visit(node: SyntaxNode, piped: string | undefined): void {
    if (node.type === 'Command' && node.name) found.commands.push(commandOf(node, node.name, piped));
    if (node.type === 'HereDoc' && !node.closing) found.lacks = node.delimiter?.value || true;
    const errors = (node.type === 'Script' && node.errors) || [];
    found.isUnreadable ||= !errors.every(lacksEnd);
    found.lacks ||= errors.length > 0 && !found.isUnreadable;
    visitChildren(node, piped);
  }

  try {
    // Read once more, a word that was quoted is split like any other.
    visit(parse(text.replaceAll(UNKNOWN_WORD, UNKNOWN)), input);
  } catch {
    // It is nested deeper than the stack allows.
    found.isUnreadable = true;
  }
  return found;
}

/** As `lacks` of `readShellText`, but that the errors alone mostly settle it. */
export function whatShellTextLacks(text: string): string | boolean {
  const isPlain = !text.includes('<<') && !text.endsWith('\\');
  const first = isPlain ? firstErrorIn(text) : undefined;
  return first?.message.startsWith('expected') && first.pos === text.length
    ? true
    : readShellText(text).lacks;
}

function firstErrorIn(text: string): ParseError | undefined {
  try {
    return parse(text).errors?.[0];
  } catch {
    return undefined;
  }
}
