/** In expected output, `...` stands for any text, or on a line of its own for any lines. */

const ANY = '...';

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

export const matchesLine = (expected: string, actual: string): boolean =>
  expected === actual ||
  fitsInOrder(expected.split(ANY), actual.length, (part, at) => actual.startsWith(part, at));

export const holds = (expected: string, actual: string): boolean => matchesLine(ANY + expected + ANY, actual);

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
  expected.split(ANY).reduce((longest, part) => (part.length > longest.length ? part : longest));
