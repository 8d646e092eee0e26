import {
  type Check,
  check,
  checkFields,
  flag,
  integer,
  isRecord,
  isSystemText,
  isText,
  texts,
  word,
} from '../checks.js';
import { MAX_TIMER_MS } from '../clock.js';
import { ShuckError } from '../errors.js';
import { inputTooLarge, MAX_INPUT_BYTES } from '../input/input-queue.js';
import { type Key, parseKey } from '../input/keys.js';
import type { RunOptions } from '../types.js';
import type { SecretAnswer } from './secret-answers.js';

const MAX_OUTPUT_BYTES = 128 * 1024 * 1024;
const MAX_SIDE = 1000;
const MAX_KEYS = 10_000;
const MAX_ANSWERS = 1000;
const MAX_WAIT_FOR = 10_000;
const MAX_STOP_ON = 100;

/** A call whose every field has been checked. */
export interface Call extends Omit<RunOptions, 'keys'> {
  command: string;
  args: readonly string[];
  keys: readonly Key[];
  secretAnswers?: readonly SecretAnswer[];
  timeoutMs: number;
  maxOutputBytes: number;
}

const isAwaitable = (value: unknown): boolean =>
  isText(value) && value !== '' && value.length <= MAX_WAIT_FOR;
const isStream = (value: unknown): boolean => Symbol.asyncIterator in Object(value);
const fits = (texts: string[]): boolean => Buffer.byteLength(texts.join('')) <= MAX_INPUT_BYTES;

const callback = check('a function', (value) => typeof value === 'function');

const CHECKS: Record<keyof RunOptions, Check> = {
  input: check(
    'a string, bytes, or a stream of them',
    (value) => isText(value) || value instanceof Uint8Array || isStream(value),
  ),
  answers: check(
    `an object of at most ${MAX_ANSWERS} parts of questions, none empty, each with a reply of one line`,
    (value) =>
      isRecord(value) &&
      Object.keys(value).length <= MAX_ANSWERS &&
      Object.entries(value).every(
        ([part, reply]) => part.trim() && isText(reply) && !/[\r\n][^\r\n]/.test(reply),
      ) &&
      fits(Object.values(value)),
  ),
  keys: check(
    `an array of at most ${MAX_KEYS} strings, and 8 MiB in all`,
    (value) => Array.isArray(value) && value.length <= MAX_KEYS && [...value].every(isText) && fits(value),
  ),
  waitFor: check(`a string of 1 to ${MAX_WAIT_FOR} characters`, isAwaitable),
  stopOn: check(
    `an array of at most ${MAX_STOP_ON} strings, each of 1 to ${MAX_WAIT_FOR} characters`,
    (value) => Array.isArray(value) && value.length <= MAX_STOP_ON && [...value].every(isAwaitable),
  ),
  timeoutMs: check('a positive number of milliseconds', (value) => typeof value === 'number' && value > 0),
  cwd: word,
  env: check(
    'an object of strings, with no NUL byte in them and no "=" in a name',
    (value) =>
      isRecord(value) &&
      Object.entries(value).every(([key, text]) => /^[^=\0]+$/.test(key) && isSystemText(text)),
  ),
  maxOutputBytes: integer(0, MAX_OUTPUT_BYTES),
  view: check('"transcript", or left out', (value) => value === 'transcript'),
  rows: integer(2, MAX_SIDE),
  cols: integer(2, MAX_SIDE),
  keepOpen: flag,
  sessionId: word,
  signal: check('an AbortSignal', (value) => value instanceof AbortSignal),
  onOutput: callback,
  onPreamble: callback,
  onProgress: callback,
};

export function checkCall(command: string, args: readonly string[], options: RunOptions): Call {
  checkFields({ command: command ?? '', args }, { command: word, args: texts });
  const misplaced = ['command', 'args'].find((name) => name in Object(options));
  if (misplaced)
    throw new ShuckError('INVALID_OPTION', `${misplaced} is no option. Call run(command, args, options)`);
  checkFields(options, CHECKS);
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
