/** A program may redraw a block thousands of times in one read. Only the last frame can be seen. */

import { STYLING } from './sequences.js';
import type { Size } from './view.js';

const LEAST_WORTH_IT = 256;
/** The way back to the top of a block: in one move, or erasing a line at a time. */
const REWIND = /\x1b\[\d{0,3}[AF]|(?:\x1b\[2K\x1b\[1A)+\x1b\[2K\x1b\[G/;
const ERASES_LINE = String.raw`(?=\r?\x1b\[2K|[^\n]*\x1b\[0?K\r+\n)`;

let last: { key: string; pattern: RegExp } | undefined;

/** Matches the frames between a first and a last one, where each wipes the one before and no line wraps. */
function innerFrames(rewind: string, lines: number, width: number): RegExp {
  const key = `${rewind} ${width}`;
  if (last?.key === key) return last.pattern;
  const content = String.raw`(?:[^\x00-\x1f\x7f-\x9f]|\r|${STYLING.source}|\x1b\[[02]?K){0,${width}}\r\n`;
  const line = rewind.endsWith('G') ? content : ERASES_LINE + content;
  const frame = `${rewind.replaceAll('[', '\\[')}(?:${line}){${lines}}`;
  last = { key, pattern: new RegExp(`(${frame})((?:${frame})+)(?=${frame})`, 'g') };
  return last.pattern;
}

/** `text` without the frames that leave no trace, on a screen that has no scrolling region. Their colours stay. */
export function withoutUnseenFrames(text: string, { rows, cols }: Size): string {
  const rewind = text.length >= LEAST_WORTH_IT ? REWIND.exec(text)?.[0] : undefined;
  if (!rewind || /\x1b\[[\d;]*r/.test(text)) return text;
  const lines = rewind.endsWith('G') ? rewind.split('A').length - 1 : Number(rewind.slice(2, -1)) || 1;
  if (lines >= rows) return text;
  const width = /[^\x00-\x7f]/.test(text) ? (cols - 1) >> 1 : cols - 1;
  return text.replace(
    innerFrames(rewind, lines, width),
    (_, first: string, inner: string) => first + (inner.match(STYLING)?.join('') ?? ''),
  );
}
