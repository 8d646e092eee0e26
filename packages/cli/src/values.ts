/** Reads an option from its flag or, where that was not given, from its variable. */
import { LIMITS, type Option, outerKindOf, type Shape, type Table, variableOf } from '@shuck/core/internal';
import { type Given, nameOf, UsageError } from './flags.js';

interface Found {
  option: Option;
  /** The flag or the variable. A bad value is refused by the name that it came under. */
  source: string;
  words: string[];
}

type Values<Options> = {
  [Name in keyof Options]?: NonNullable<Options[Name]> extends Option<infer Value> ? Value : never;
};

/** Nothing for a word that means neither on nor off. */
function switchOf(word: string): boolean | undefined {
  if (/^(?:true|1|yes|on)$/i.test(word)) return true;
  return /^(?:false|0|no|off|)$/i.test(word) ? false : undefined;
}

export function readSwitch(source: string, word: string): boolean {
  const isOn = switchOf(word.trim());
  if (isOn === undefined)
    throw new UsageError(`${source} must be true or false, not ${JSON.stringify(word)}`);
  return isOn;
}

const lastOf = ({ words }: Found): string => words.at(-1)?.trim() ?? '';

const itemsOf = (words: string[], separator: RegExp): string[] =>
  words.flatMap((word) => word.split(separator).map((item) => item.trim())).filter(Boolean);

function pairOf(word: string, { flag = '', example }: Option): [name: string, value: string] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
  if (name !== undefined && value !== undefined) return [name, value];
  throw new UsageError(
    `${flag.replace(' ', ' takes ')}${example ? `, as in --${nameOf(flag)} ${example}` : ''}`,
  );
}

const READERS: Record<Shape, (found: Found) => unknown> = {
  text: ({ words }) => words.at(-1),
  trimmed: (found) => lastOf(found) || undefined,
  texts: ({ words }) => words,
  textOrTexts: ({ words }) => words,
  switch: (found) => readSwitch(found.source, lastOf(found)) !== found.option.flag?.startsWith('--no-'),
  whole(found) {
    const word = lastOf(found);
    if (word === '' && !found.source.startsWith('--')) return undefined;
    return /^-?\d+$/.test(word) ? Number(word) : Number.NaN;
  },
  commaList({ option, source, words }) {
    const items = itemsOf(words, /[,\n]/);
    // It could be meant as none or as all.
    if (items.length === 0 && option === LIMITS.allowCommands)
      throw new UsageError(`${source} is empty. List the programs, or leave it out to allow all`);
    return items;
  },
  pairs: ({ option, words }) => Object.fromEntries(words.map((word) => pairOf(word, option))),
  groups({ option, words }) {
    const groups = new Map<string, string[]>();
    for (const [name, list] of itemsOf(words, /[;\n]/).map((entry) => pairOf(entry, option)))
      groups.set(name.trim(), [...(groups.get(name.trim()) ?? []), ...itemsOf([list], /,/)]);
    return groups.size > 0 ? Object.fromEntries(groups) : undefined;
  },
};

function find(option: Option, given: Given, env: NodeJS.ProcessEnv): Found | undefined {
  if (!option.flag) return undefined;
  const name = nameOf(option.flag);
  const words = given[name];
  if (words) return { option, source: `--${name}`, words };
  const own = variableOf(name);
  const source = option.variable && !env[own]?.trim() ? option.variable : own;
  const word = env[source];
  return word === undefined ? undefined : { option, source, words: [word] };
}

export function readOption<Value>(option: Option<Value>, given: Given, env = process.env): Value | undefined {
  const found = find(option, given, env);
  const { shape, check, convert } = outerKindOf(option);
  const value = found && shape && READERS[shape](found);
  if (!found || value === undefined) return undefined;
  const expected = check(value);
  if (!expected) return convert?.(value) ?? (value as Value);
  // Any other value may be long, or a password.
  const got = shape === 'whole' ? `, not ${JSON.stringify(lastOf(found))}` : '';
  throw new UsageError(`${found.source} must be ${expected}${got}`);
}

/** An option that was not given has no key, since that would hide a default when the result is spread. */
export const readOptions = <Options extends Partial<Table>>(
  table: Options,
  given: Given,
  env = process.env,
): Values<Options> =>
  Object.fromEntries(
    Object.entries(table)
      .map(([name, option]) => [name, option && readOption(option, given, env)])
      .filter(([, value]) => value !== undefined),
  ) as Values<Options>;
