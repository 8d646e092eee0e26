/** Every simple command that a shell's text would run, wherever it stands: in a loop, a function or a substitution. */
import { type Command, type ParseError, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';

/** It stands in a word for text that only running the line would tell. */
export const UNKNOWN = '\ue000';

export interface ShellCommand {
  /** Without their quotes. */
  words: string[];
  /** The same, with each expansion as it was written. */
  written?: string[];
  /** What it reads in place of the terminal: a here-document's text, or `UNKNOWN` for a pipe. */
  input?: string;
}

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

function textOf(part: WordPart, isProgram: boolean): string {
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString')
    return part.parts.map((inner) => textOf(inner, isProgram)).join('');
  if (part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted')
    return part.value;
  // A rule may well name a pattern of files, as in "rm *.db". No program is called by one.
  const isFilePattern = ['Glob', 'ExtendedGlob'].includes(part.type);
  return isFilePattern && !isProgram ? part.text : UNKNOWN;
}

const knownOf = (word: Word, isProgram = false): string =>
  word.parts?.map((part) => textOf(part, isProgram)).join('') ?? word.value;

function inputOf({ redirects }: Command): string | undefined {
  const last = redirects.findLast(({ operator, descriptor }) => operator.startsWith('<') && !descriptor);
  if (last?.type === 'HereDoc') return last.body.text;
  return last?.type === 'HereString' && last.target ? knownOf(last.target) : last && '';
}

function commandOf(node: Command, name: Word, isPiped: boolean): ShellCommand {
  return {
    words: [
      knownOf(name, true),
      ...node.args.map((word) => (word.type === 'Word' ? knownOf(word) : word.text)),
    ],
    written: [name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text)),
    input: inputOf(node) ?? (isPiped ? UNKNOWN : undefined),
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

export function readShellText(text: string): ShellText {
  const found: ShellText = {
    commands: [],
    isUnreadable: false,
    lacks: /(?<!\\)(?:\\\\)*\\$/.test(text.slice(-99)),
  };
  const lacksEnd = ({ message, pos }: ParseError): boolean =>
    message.startsWith('unterminated') || (message.startsWith('expected') && !text.slice(pos + 1).trim());

  function visit(node: SyntaxNode, isPiped: boolean): void {
    if (node.type === 'Command' && node.name) found.commands.push(commandOf(node, node.name, isPiped));
    if (node.type === 'HereDoc' && !node.closing) found.lacks = node.delimiter?.value || true;
    const errors = (node.type === 'Script' && node.errors) || [];
    found.isUnreadable ||= !errors.every(lacksEnd);
    found.lacks ||= errors.length > 0 && !found.isUnreadable;
    const passesPipeOn = isPiped && node.type !== 'Command';
    for (const [at, child] of childrenOf(node).entries())
      visit(child, passesPipeOn || (node.type === 'Pipeline' && at > 0));
  }

  try {
    visit(parse(text), false);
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
