/** The kinds of value that only a call's options have, with their bounds. */
import { patternOf } from '../text.js';
import type { Input, RunOptions } from '../types.js';
import { isListOf, isRecord, isSystemText, isText, type Kind, kind, word } from './kinds.js';

export const MAX_INPUT_BYTES: number = 8 * 1024 * 1024;
export const MAX_WAITED_ON = 64;
const MAX_KEYS = 10_000;
const MAX_ANSWERS = 1000;
const MAX_WAIT_FOR = 10_000;
const MAX_STOP_ON = 100;
const MAX_PATTERN = 1000;
const MAX_PATH = 4096;
const MAX_REASON = 1000;
const MAX_CONDITIONS = 16;
const VIEWS = ['all', 'commands', 'changes', 'transcript', 'image'];

type Pairs = Record<string, string>;
type View = NonNullable<RunOptions['view']>;

const isAwaitable = (value: unknown): boolean =>
  isText(value) && value !== '' && value.length <= MAX_WAIT_FOR;
const isPattern = (value: unknown): value is string => isText(value) && value.length <= MAX_PATTERN;
const fits = (texts: unknown): boolean =>
  Buffer.byteLength(Object.values(Object(texts)).join('')) <= MAX_INPUT_BYTES;
const isByQuestion = (value: unknown, holds: (reply: unknown) => boolean): boolean =>
  isRecord(value) &&
  Object.keys(value).length <= MAX_ANSWERS &&
  Object.entries(value).every(([part, reply]) => part.trim() && holds(reply));

export const input = kind<Input>(
  undefined,
  'a string, bytes, or a stream of them',
  (value) => isText(value) || value instanceof Uint8Array || Symbol.asyncIterator in Object(value),
);
export const answers = kind<Pairs>(
  'pairs',
  `an object of at most ${MAX_ANSWERS} parts of questions, none empty, each with a reply of one line`,
  (value) => isByQuestion(value, (reply) => isText(reply) && !/[\r\n][^\r\n]/.test(reply)) && fits(value),
);
export const secrets = kind<Pairs>(
  'pairs',
  `an object of at most ${MAX_ANSWERS} parts of questions, none empty, each with the name of a secret`,
  (value) => isByQuestion(value, isText),
);
export const keys = kind<string[]>(
  'texts',
  `a list of at most ${MAX_KEYS} strings, and 8 MiB in all`,
  (value) => isListOf(value, isText, MAX_KEYS) && fits(value),
);
export const awaited = kind<string>('text', `a string of 1 to ${MAX_WAIT_FOR} characters`, isAwaitable);
export const allAwaited = kind<string[]>(
  'texts',
  `a list of at most ${MAX_STOP_ON} strings, each of 1 to ${MAX_WAIT_FOR} characters`,
  (value) => isListOf(value, isAwaitable, MAX_STOP_ON),
);
export const conditions = kind<string | string[]>(
  'textOrTexts',
  `a condition, or a list of at most ${MAX_CONDITIONS}, each of at most ${MAX_PATTERN} characters`,
  (value) => isListOf([value].flat(), isPattern, MAX_CONDITIONS),
);
export const milliseconds = kind<number>(
  undefined,
  'a positive number of milliseconds',
  (value) => typeof value === 'number' && value > 0,
);
export const variables = kind<Pairs>(
  'pairs',
  'an object of strings, with no NUL byte in them and no "=" in a name',
  (value) =>
    isRecord(value) &&
    Object.entries(value).every(([key, text]) => /^[^=\0]+$/.test(key) && isSystemText(text)),
);
export const lineNumber = kind<number>(
  'whole',
  'a whole number from 1 on, or a negative one for the last lines',
  (value) => Number.isSafeInteger(value) && value !== 0,
);
export const reason = kind<string>(
  'text',
  `a reason of 1 to ${MAX_REASON} characters`,
  (value) => isText(value) && value.trim() !== '' && value.length <= MAX_REASON,
);
export const name = kind<string>(
  'text',
  '1 to 64 letters, digits, ".", "_" or "-"',
  (value) => isText(value) && /^[\w.-]{1,64}$/.test(value.trim()),
);
export const path = kind<string>(
  'text',
  `a path of 1 to ${MAX_PATH} characters, with no NUL byte`,
  (value) => isSystemText(value) && value !== '' && String(value).length <= MAX_PATH,
);
export const signal = kind<AbortSignal>(undefined, 'an AbortSignal', (value) => value instanceof AbortSignal);
export const callback = kind<() => unknown>(undefined, 'a function', (value) => typeof value === 'function');

export const view = kind<View>(
  undefined,
  '"transcript", "image", "changes", "commands" or "all", or left out',
  (value) => VIEWS.includes(value as string),
);
const lowered = (value: unknown): View => (isText(value) ? value.trim().toLowerCase() : value) as View;
export const viewInAnyCase: Kind<View> = {
  shape: 'trimmed',
  choices: VIEWS,
  check: (value) => view.check(lowered(value)),
  convert: lowered,
};

export const pattern: Kind<string> = {
  shape: 'text',
  check(value) {
    if (!isPattern(value)) return `a regular expression of at most ${MAX_PATTERN} characters`;
    try {
      return void patternOf(value);
    } catch (error) {
      return `a regular expression (${(error as Error).message.replace(/.*: /s, '')}). Put a backslash before a sign to find that sign`;
    }
  },
};

export const terminals: Kind<string> = {
  shape: 'text',
  check(value) {
    if (word.check(value)) return word.check(value);
    const ids = String(value).split(',', MAX_WAITED_ON * 2);
    const { size } = new Set(ids.map((id) => id.trim().toLowerCase()).filter(Boolean));
    return size > MAX_WAITED_ON ? `at most ${MAX_WAITED_ON} terminals` : undefined;
  },
};
