/** A program may redraw a block thousands of times in one read. Only the last frame can be seen. */

import type { Size } from '../types.js';
import { isEven } from './line.js';
import { STYLING } from './sequences.js';

const LEAST_WORTH_IT = 256;
/** The way back to the top of a block: in one move, which an erasure may follow, or erasing a line at a time. */
const REWIND = /\x1b\[\d{0,3}[AF](?:\r?\x1b\[0?J)?|(?:\x1b\[2K\x1b\[1A)+\x1b\[2K\x1b\[G/;
const ERASES_ROW = /^\r?\x1b\[2K|\x1b\[0?K\r+$/;

let last: { key: string; pattern: RegExp } | undefined;

/** Matches a first frame and at least two more, in which no line wraps. */
function runOfFrames(rewind: string, lines: number, width: number): RegExp {
  const key = `${rewind} ${width}`;
  if (last?.key === key) return last.pattern;
  const line = String.raw`(?:[^\x00-\x1f\x7f-\x9f]|\r|${STYLING.source}|\x1b\[[02]?K){0,${width}}\r\n`;
  const frame = `${rewind.replaceAll('[', '\\[')}(?:${line}){${lines}}`;
  last = { key, pattern: new RegExp(`(${frame})((?:${frame}){2,})`, 'g') };
  return last.pattern;
}

const stylingIn = (text: string): string => text.match(STYLING)?.join('') ?? '';

/** How many cells a line writes, if that is plain to see. */
function widthOf(line: string): number | undefined {
  const text = (line.includes('\x1b') ? line.replace(STYLING, '') : line).slice(0, -1);
  return isEven(text) ? text.length : undefined;
}

/** From the last frame back, it keeps those that reach a cell which no later one covers. */
function seenAmong(frames: string, rewind: string, lineCount: number): string {
  const erasesAll = /[GJ]$/.test(rewind);
  const covered: number[] = Array(lineCount).fill(-1);
  let [seen, end] = ['', frames.length];
  while (end > 0 && !covered.every((cells) => cells === Infinity)) {
    const start = frames.lastIndexOf(rewind, end - rewind.length);
    const frame = frames.slice(start + rewind.length, end);
    let isSeen = false;
    for (const [row, line] of frame.split('\n', lineCount).entries()) {
      const [width, later = 0] = [widthOf(line), covered[row]];
      if ((width ?? Infinity) <= later) continue;
      isSeen = true;
      covered[row] = erasesAll || ERASES_ROW.test(line) ? Infinity : (width ?? later);
    }
    seen = (isSeen ? rewind + frame : stylingIn(frame)) + seen;
    end = start;
  }
  return stylingIn(frames.slice(0, end)) + seen;
}

/** `text` without the frames that leave no trace, on a screen that has no scrolling region and does not insert. Their colours stay. */
export function withoutUnseenFrames(text: string, { rows, cols }: Size): string {
  const rewind = text.length >= LEAST_WORTH_IT ? REWIND.exec(text)?.[0] : undefined;
  if (!rewind || /\x1b\[(?:[\d;]*r|4h)/.test(text)) return text;
  const lines = rewind.endsWith('G')
    ? rewind.split('A').length - 1
    : Number.parseInt(rewind.slice(2), 10) || 1;
  if (lines >= rows) return text;
  const width = /[^\x00-\x7f]/.test(text) ? (cols - 1) >> 1 : cols - 1;
  // The first frame settles where the block stands.
  return text.replace(
    runOfFrames(rewind, lines, width),
    (_, first: string, later: string) => first + seenAmong(later, rewind, lines),
  );
}
