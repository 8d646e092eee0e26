/** How a secret is found in output, and what takes its place. A gap may stand between its characters and not be seen. */

/** So many characters in a row tell something of a secret. Shorter secrets are hidden only as whole words. */
export const TELLING_LENGTH = 4;
export const WORD_CHARACTER: RegExp = /[\p{L}\p{N}]/u;

/** A title or a link. It draws nothing, yet its text may hold a secret. */
export const CONTROL_STRING: RegExp = /\x1b[\]PX^_k][^\x07\x1b\n]*\x07?/g;

/** less prints a blank and takes it back, to make a full row wrap. */
export const GAP: RegExp = new RegExp(
  String.raw`${CONTROL_STRING.source}|\x1b\[[ -?]*[@-~]?|\x1b[ -/]*[0-~]?|\r+|\n *| \x08|[\x00-\x08\x0a-\x1f\x7f]`,
  'g',
);

/** What puts the cursor elsewhere than after the last character or on the next line. */
export const MOVE: RegExp = /\x1b\[[\d;]*[A-Hadef`]|\x1b[DEM]|\r(?![\r\n]|$)/;

/** It stands in each cell of a secret that is drawn in pieces, where a word would spoil the layout. */
export const MASK = '▨';

export const withoutGaps = (text: string): string => text.replace(GAP, '');

const GAP_OR_CHARACTER = new RegExp(`(${GAP.source})|[\\ud800-\\udbff]?[^]`, 'g');

/** `text` with `mask` in place of each character that is drawn. */
export const masked = (text: string, mask: string = MASK): string =>
  text.replace(GAP_OR_CHARACTER, (_, gap?: string) => gap ?? mask);

/** The stretches of `text` between its gaps, each with where it starts once the gaps are left out. */
function stretchesOf(text: string): { at: number; bareAt: number }[] {
  const stretches = [];
  let [at, bareAt] = [0, 0];
  for (const gap of [...text.matchAll(GAP), { index: text.length, 0: '' }]) {
    if (gap.index > at) stretches.push({ at, bareAt });
    bareAt += gap.index - at;
    at = gap.index + gap[0].length;
  }
  return stretches;
}

/** Gives, for a place in `text` without its gaps, that place in `text`. */
export function placesIn(text: string): (bareAt: number) => number {
  const stretches = stretchesOf(text);
  return (bareAt) => {
    let [low, high] = [0, stretches.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((stretches[middle]?.bareAt ?? 0) <= bareAt) low = middle;
      else high = middle - 1;
    }
    const stretch = stretches[low];
    return stretch ? stretch.at + bareAt - stretch.bareAt : text.length;
  };
}

/** Where `text` ends in a start of `secret`, of at most `most` characters, or its length if it does not. */
export function startAtEndOf(text: string, secret: string, most: number): number {
  const first = secret.charAt(0);
  let at = text.indexOf(first, Math.max(text.length - most, 0));
  while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}
