/** How a program spells its options. */
export interface OptionSyntax {
  /** The letters that take a value. */
  valued?: string;
  /** The long options that take a value in the next word. */
  valuedLong?: RegExp;
}

export interface Split {
  /** Each as `-x` or `--name`, with its value or an empty string. */
  options: Map<string, string>;
  operands: string[];
}

/** The options in one word. A value that is not a part of that word is taken from `rest`. */
function optionsIn(
  word: string,
  rest: string[],
  { valued = '', valuedLong }: OptionSyntax,
): [string, string][] {
  const [, name, attached] = /^(--[^=]*|-$)(?:=(.*))?/s.exec(word) ?? [];
  if (name) return [[name, attached ?? (valuedLong?.test(name) ? (rest.shift() ?? '') : '')]];
  const letters = [...word.slice(1)];
  const last = letters.findIndex((letter) => valued.includes(letter));
  if (last < 0) return letters.map((letter) => [`-${letter}`, '']);
  const value = letters.splice(last + 1).join('') || (rest.shift() ?? '');
  return letters.map((letter, at) => [`-${letter}`, at === last ? value : '']);
}

/** Options end at `--`, and once more than `passedOver` operands have come. The rest are operands. */
export function splitOptions(args: readonly string[], syntax: OptionSyntax, passedOver = 0): Split {
  const options: [string, string][] = [];
  const operands: string[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    if (word.startsWith('-')) options.push(...optionsIn(word, rest, syntax));
    else if (operands.push(word) > passedOver) break;
  }
  return { options: new Map(options), operands: [...operands, ...rest] };
}

/** `names` are separated by spaces. */
export const hasAny = ({ options }: Split, names: string): boolean =>
  names.split(' ').some((name) => options.has(name));
