/** A `deny` or `ask` pattern by its meaning: the options that it names, in any order, and a pattern for the operands. */
import { type Meaning, meaningOf, withoutLeadingOptions } from '../programs/option-names.js';
import { ANY_UNKNOWN, UNKNOWN } from '../programs/shell-commands.js';
import { matches, overlap, squeezed } from './patterns.js';

export interface CommandRule {
  /** Each is split at its stars. */
  operands: string[];
  options: { name: string[]; value: string[]; hasCase: boolean }[];
  program: string;
  hasVerb: boolean;
}

/** Nothing if it starts with a star, or has one amid the letters of an option. */
export function commandRuleOf(pattern: string): CommandRule | undefined {
  // One who writes the program in capitals means no option in capitals.
  const words = (/^[A-Z]/.test(pattern) ? pattern.toLowerCase() : pattern)
    .replace(/(?<=\S\*)--(?=\w)/g, ' --')
    .replace(/ \*--(?=\w)/g, ' * --')
    .split(' ');
  if (pattern.startsWith('*') || words.some((word) => /^-\w*\*./.test(word) || word === '--'))
    return undefined;
  const { operands, options, known } = meaningOf(words);
  // The star at the end of an option also stands for all that follows.
  const isOpen = [...options].flat().some((text) => text.endsWith('*'));
  const text = [...operands, ...(isOpen ? ['*'] : [])].join(' ').replace(/\*(?: \*)+/g, '*');
  const named = [...options].filter(([name]) => name !== '-*');
  return {
    operands: text.toLowerCase().split('*'),
    options: named.map(([name, value]) => ({
      name: (known.includes(name) ? name : name.toLowerCase()).split('*'),
      value: (value.toLowerCase() || '*').split('*'),
      hasCase: known.includes(name),
    })),
    program: (operands[0] ?? '').replaceAll('*', ''),
    hasVerb: operands.slice(1).some((operand) => operand !== '*'),
  };
}

/** `rm a b` is `rm a` and `rm b`, and `rm dir/*` is as bad as `rm dir`. */
function textsOf({ operands, beforeFiles }: Meaning): string[] {
  const start = operands.slice(0, beforeFiles).join(' ');
  const files = beforeFiles ? operands.slice(beforeFiles) : [];
  const each = files
    .flatMap((file) => [file, file.replace(/\/\*?$/, '') || '/'])
    .map((file) => `${start} ${file}`);
  return [operands.join(' '), ...each].map((text) => squeezed(text).toLowerCase());
}

/** A command as the rules compare it. */
export interface Reading {
  texts: string[];
  options: [name: string, value: string][];
  /** A word of it is not known, and may be options. */
  mayHaveMore: boolean;
}

export function readingOf(words: string[]): Reading {
  const meaning = meaningOf(words);
  return {
    texts: textsOf(meaning),
    options: [...meaning.options],
    mayHaveMore: meaning.operands.some((word) => word.startsWith(UNKNOWN)),
  };
}

type Comparison = (pieces: string[], text: string) => boolean;

/** A word that the pattern spells out between two stars is a verb or the like, which no variable is taken to hold. */
const mayMatch: Comparison = (pieces, text) =>
  overlap(pieces, text.split(ANY_UNKNOWN)) &&
  (ANY_UNKNOWN.test(text.split(' ', 2).join()) ||
    pieces.slice(1, -1).every((piece) => !piece.startsWith(' ') || text.includes(piece)));

export const couldMatchText: Comparison = (pieces, text) => ANY_UNKNOWN.test(text) && mayMatch(pieces, text);

const hasOptions = ({ options }: CommandRule, reading: Reading, fits: Comparison): boolean =>
  options.every(({ name, value, hasCase }) =>
    reading.options.some(
      ([given, text]) =>
        matches(name, hasCase ? given : given.toLowerCase()) && fits(value, text.toLowerCase()),
    ),
  );

/** After its options, a command need have no further operand. */
const hasOperands = ({ operands, options }: CommandRule, { texts }: Reading, fits: Comparison): boolean =>
  texts.some((text) => fits(operands, text) || (options.length > 0 && fits(operands, `${text} `)));

export const means = (rule: CommandRule, reading: Reading): boolean =>
  hasOperands(rule, reading, matches) && hasOptions(rule, reading, matches);

/** Whether what is not known of the command could make it match. */
export const couldMean = (rule: CommandRule, reading: Reading): boolean =>
  hasOperands(rule, reading, mayMatch) && (reading.mayHaveMore || hasOptions(rule, reading, mayMatch));

/** For a program that a variable names. Without a verb, only a first option of that program's can tell that it is the rule's. */
export function meansByArguments(rule: CommandRule, args: string[]): boolean {
  const words = [rule.program, ...args];
  const { options, known } = meaningOf(words);
  const [first = ''] = options.keys();
  const isOwn = known.includes(first) || rule.options.some(({ name }) => matches(name, first));
  if (!rule.hasVerb && !(rule.options.length > 0 && isOwn)) return false;
  return [words, ...withoutLeadingOptions(words)].some((one) => means(rule, readingOf(one)));
}
