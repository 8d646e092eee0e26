import { quote, ShuckError } from './errors.js';
import { type Key, parseKey } from './input/keys.js';
import type { Size } from './text/page.js';
import type { RunOptions } from './types.js';

export const DEFAULT_SIZE: Size = { rows: 50, cols: 200 };
export const MAX_INPUT_BYTES: number = 8 * 1024 * 1024;
/** The longest delay that a Node timer takes. */
export const MAX_TIMER_MS: number = 2 ** 31 - 1;
const MAX_OUTPUT_BYTES = 128 * 1024 * 1024;
const MAX_SIDE = 1000;
const MAX_KEYS = 10_000;
const MAX_ANSWERS = 1000;
const MAX_WAIT_FOR = 10_000;

/** A call whose every field has been checked. */
export interface Call extends Omit<RunOptions, 'keys'> {
  command: string;
  args: readonly string[];
  keys: readonly Key[];
  timeoutMs: number;
  maxOutputBytes: number;
}

/** Gives what the value should have been, or nothing if it is fine. */
export type Rule = (value: unknown) => string | undefined;

const rule =
  (expected: string, holds: (value: unknown) => boolean): Rule =>
  (value) =>
    holds(value) ? undefined : expected;

const isText = (value: unknown): value is string => typeof value === 'string';
const isSystemText = (value: unknown): value is string => isText(value) && !value.includes('\0');
const isRecord = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(Symbol.iterator in value);
const isStream = (value: unknown): boolean => Symbol.asyncIterator in Object(value);
const fits = (texts: string[]): boolean => Buffer.byteLength(texts.join('')) <= MAX_INPUT_BYTES;

export const integer = (least: number, most: number): Rule =>
  rule(
    `a whole number from ${least} to ${most}`,
    (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
  );
export const flag: Rule = rule('true or false', (value) => typeof value === 'boolean');
export const texts: Rule = rule(
  'an array of strings, with no NUL byte in them',
  (value) => Array.isArray(value) && [...value].every(isSystemText),
);
const name = rule('a string that is not empty, with no NUL byte', (value) => isSystemText(value) && !!value);
const callback = rule('a function', (value) => typeof value === 'function');

export const inputTooLarge = (): ShuckError =>
  new ShuckError(
    'INVALID_OPTION',
    'input must be 8 MiB at most. Put larger data in a file, and pass its path',
  );

const RULES: Record<keyof RunOptions | 'command' | 'args', Rule> = {
  command: name,
  args: texts,
  input: rule(
    'a string, bytes, or a stream of them',
    (value) => isText(value) || value instanceof Uint8Array || isStream(value),
  ),
  answers: rule(
    `an object of at most ${MAX_ANSWERS} parts of questions, none empty, each with a reply of one line`,
    (value) =>
      isRecord(value) &&
      Object.keys(value).length <= MAX_ANSWERS &&
      Object.entries(value).every(
        ([part, reply]) => part.trim() && isText(reply) && !/[\r\n][^\r\n]/.test(reply),
      ) &&
      fits(Object.values(value)),
  ),
  keys: rule(
    `an array of at most ${MAX_KEYS} strings, and 8 MiB in all`,
    (value) => Array.isArray(value) && value.length <= MAX_KEYS && [...value].every(isText) && fits(value),
  ),
  waitFor: rule(
    `a string of 1 to ${MAX_WAIT_FOR} characters`,
    (value) => isText(value) && value !== '' && value.length <= MAX_WAIT_FOR,
  ),
  timeoutMs: rule('a positive number of milliseconds', (value) => typeof value === 'number' && value > 0),
  cwd: name,
  env: rule(
    'an object of strings, with no NUL byte in them and no "=" in a name',
    (value) =>
      isRecord(value) &&
      Object.entries(value).every(([key, text]) => /^[^=\0]+$/.test(key) && isSystemText(text)),
  ),
  maxOutputBytes: integer(0, MAX_OUTPUT_BYTES),
  view: rule('"transcript", or left out', (value) => value === 'transcript'),
  rows: integer(2, MAX_SIDE),
  cols: integer(2, MAX_SIDE),
  keepOpen: flag,
  sessionId: name,
  signal: rule('an AbortSignal', (value) => value instanceof AbortSignal),
  onOutput: callback,
  onPreamble: callback,
  onProgress: callback,
};

/** Throws for the first field that is unknown or breaks its rule. */
export function checkFields(fields: unknown, rules: Record<string, Rule>): void {
  if (!isRecord(fields)) throw new ShuckError('INVALID_OPTION', 'The options must be an object');
  for (const [field, value] of Object.entries(fields)) {
    if (!Object.hasOwn(rules, field)) {
      const known = Object.keys(rules).join(', ');
      throw new ShuckError('INVALID_OPTION', `There is no option ${quote(field)}. These exist: ${known}`);
    }
    const expected = value === undefined ? undefined : rules[field]?.(value);
    if (expected) throw new ShuckError('INVALID_OPTION', `${field} must be ${expected}`);
  }
}

export function checkCall(command: string, args: readonly string[], options: RunOptions): Call {
  checkFields({ command: command ?? '', args }, RULES);
  checkFields(options, RULES);
  const { input } = options;
  if ((isText(input) || input instanceof Uint8Array) && Buffer.byteLength(input) > MAX_INPUT_BYTES) {
    throw inputTooLarge();
  }
  return {
    ...options,
    command: command.trim() || command,
    args,
    keys: (options.keys ?? []).map(parseKey),
    timeoutMs: Math.min(options.timeoutMs ?? 30_000, MAX_TIMER_MS),
    maxOutputBytes: options.maxOutputBytes ?? 16 * 1024 * 1024,
  };
}
