/**
 * In expected output, `...` stands for any text, or on a line of its own for any lines. A backslash before three or more
 * dots makes them plain dots.
 */

import { HIDDEN } from '../text.js';

const ANY = '...';
/** No output holds this, so it can stand for a wildcard once the plain dots are back. */
const GAP = '\0';

export const withPlainDots = (output: string): string => output.replace(/\.{3,}/g, '\\$&');

/** A shorter one would stand in ordinary output by chance. */
const SHORTEST_SECRET = 6;

export const withoutLongSecrets = (output: string, secrets: string[]): string =>
  secrets.reduce(
    (safe, secret) => (secret.length < SHORTEST_SECRET ? safe : safe.replaceAll(secret, HIDDEN)),
    output,
  );

/** The stretches between the wildcards. */
export const partsOf = (expected: string): string[] =>
  expected.replace(/\\(\.{3,})|\.{3}/g, (_, plain?: string) => plain ?? GAP).split(GAP);

/** Without the blanks at each line's end, and the empty lines at both ends. */
export function outputLines(text: string): string[] {
  const lines = text.split('\n').map((line) => line.trimEnd());
  return lines.slice(Math.max(lines.findIndex(Boolean), 0), lines.findLastIndex(Boolean) + 1);
}

/** Whether the parts stand in order in something of this length, the first at its start and the last at its end. */
function fitsInOrder<Part extends { length: number }>(
  parts: Part[],
  length: number,
  standsAt: (part: Part, at: number) => boolean,
): boolean {
  let at = 0;
  return parts.every((part, index) => {
    const [isFirst, isLast, latest] = [index === 0, index === parts.length - 1, length - part.length];
    if (at > latest || (isFirst && isLast && latest > 0)) return false;
    if (isLast) at = latest;
    while (at <= latest && !standsAt(part, at)) {
      if (isFirst) return false;
      at++;
    }
    at += part.length;
    return at <= length;
  });
}

const hasParts = (parts: string[], actual: string): boolean =>
  fitsInOrder(parts, actual.length, (part, at) => actual.startsWith(part, at));

export const matchesLine = (expected: string, actual: string): boolean => hasParts(partsOf(expected), actual);

export const holds = (expected: string, actual: string): boolean =>
  hasParts(['', ...partsOf(expected), ''], actual);

export function matches(expected: string[], actual: string[]): boolean {
  const groups: string[][] = [[]];
  for (const line of expected)
    if (line.trim() === ANY) groups.push([]);
    else groups.at(-1)?.push(line);
  return fitsInOrder(groups, actual.length, (group, at) =>
    group.every((line, index) => matchesLine(line, actual[at + index] ?? '')),
  );
}

export const startsWith = (expected: string[], actual: string[]): boolean =>
  matches([...expected, ANY], actual);

/** The longest stretch that has to stand as it is. */
export const surePartOf = (expected: string): string =>
  partsOf(expected).reduce((longest, part) => (part.length > longest.length ? part : longest));
