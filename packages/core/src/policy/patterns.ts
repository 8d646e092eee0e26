/** A pattern matches a whole command, `*` is any text, and runs of spaces are one. No regular expression is built from it. */

export const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** `pieces` are the texts between a pattern's stars. */
export function matches(pieces: readonly string[], text: string): boolean {
  const first = pieces[0] ?? '';
  if (!text.startsWith(first)) return false;
  if (pieces.length === 1) return text === first;
  const last = pieces.at(-1) ?? '';
  if (!text.endsWith(last)) return false;
  let at = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return at <= text.length - last.length;
}

/** Whether some text matches both. If each has a star, only their starts and their ends can disagree. */
export function overlap(one: readonly string[], other: readonly string[]): boolean {
  const [start = '', otherStart = '', end = '', otherEnd = ''] = [one[0], other[0], one.at(-1), other.at(-1)];
  if (one.length === 1) return matches(other, start);
  if (other.length === 1) return matches(one, otherStart);
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) &&
    (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}
