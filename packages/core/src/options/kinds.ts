/** How a value is written. The tool has a schema for each shape, and the command a way to read it from words. */
export type Shape =
  'text' | 'trimmed' | 'switch' | 'whole' | 'texts' | 'textOrTexts' | 'commaList' | 'pairs' | 'groups';

export interface Kind<Value = unknown> {
  /** Absent for a value that only code can give, such as a function. */
  shape?: Shape;
  /** Gives what the value should have been, or nothing if it is fine. */
  check(value: unknown): string | undefined;
  /** Turns a value that has passed the check into the library's. The type also ties a kind to its option's field. */
  convert?(value: unknown): Value;
  choices?: readonly string[];
  /** The bounds of a number, in words. */
  range?: string;
  unit?: 'seconds';
}

export const kind = <Value>(
  shape: Shape | undefined,
  expected: string,
  holds: (value: unknown) => boolean,
): Kind<Value> => ({ shape, check: (value) => (holds(value) ? undefined : expected) });

export const isText = (value: unknown): value is string => typeof value === 'string';
export const isSystemText = (value: unknown): value is string => isText(value) && !value.includes('\0');
export const isRecord = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(Symbol.iterator in value);
export const isListOf = (value: unknown, holds: (item: unknown) => boolean, most = Infinity): boolean =>
  Array.isArray(value) && value.length <= most && [...value].every(holds);

export function whole(least: number, most?: number): Kind<number> {
  const range = `from ${least} ${most === undefined ? 'on' : `to ${most}`}`;
  const holds = (value: unknown): boolean =>
    Number.isSafeInteger(value) && Number(value) >= least && Number(value) <= (most ?? Infinity);
  return { ...kind('whole', `a whole number ${range}`, holds), range };
}

export const seconds = (least: number, most?: number): Kind<number> => ({
  ...whole(least, most),
  unit: 'seconds',
  convert: (value) => Number(value) * 1000,
});

export const onOrOff = kind<boolean>('switch', 'true or false', (value) => typeof value === 'boolean');
export const text = kind<string>('text', 'a string', isText);
export const word = kind<string>(
  'text',
  'a string that is not empty, with no NUL byte',
  (value) => isSystemText(value) && value !== '',
);
export const texts = kind<string[]>('texts', 'an array of strings, with no NUL byte in them', (value) =>
  isListOf(value, isSystemText),
);
