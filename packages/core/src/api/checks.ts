import { quote, ShuckError } from '../errors.js';
import { refusal } from '../refusals.js';

/** Gives what the value should have been, or nothing if it is fine. */
export type Check = (value: unknown) => string | undefined;

export const check =
  (expected: string, holds: (value: unknown) => boolean): Check =>
  (value) =>
    holds(value) ? undefined : expected;

export const isText = (value: unknown): value is string => typeof value === 'string';
export const isSystemText = (value: unknown): value is string => isText(value) && !value.includes('\0');
export const isRecord = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(Symbol.iterator in value);

export const integer = (least: number, most: number): Check =>
  check(
    `a whole number from ${least} to ${most}`,
    (value) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most,
  );
export const flag: Check = check('true or false', (value) => typeof value === 'boolean');
export const texts: Check = check(
  'an array of strings, with no NUL byte in them',
  (value) => Array.isArray(value) && [...value].every(isSystemText),
);
export const word: Check = check(
  'a string that is not empty, with no NUL byte',
  (value) => isSystemText(value) && value !== '',
);

/** Throws for the first field that is unknown or fails its check. */
export function checkFields(fields: unknown, checks: Record<string, Check>): void {
  if (!isRecord(fields)) throw new ShuckError('INVALID_OPTION', 'The options must be an object');
  for (const [field, value] of Object.entries(fields)) {
    if (!Object.hasOwn(checks, field)) {
      const known = Object.keys(checks).join(', ');
      throw new ShuckError('INVALID_OPTION', `There is no option ${quote(field)}. These exist: ${known}`);
    }
    const expected = value === undefined ? undefined : checks[field]?.(value);
    if (expected) throw refusal('badValue', { name: field, expected });
  }
}
