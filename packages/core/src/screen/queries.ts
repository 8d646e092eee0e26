import type { Size } from '../types.js';
import type { Cursor } from './view.js';

export interface TerminalFacts {
  size: Size;
  cursor(): Cursor;
}

const COLOUR_QUERY = /^\x1b\](1[012]|4;\d{1,3});\?(\x07?)$/;
const MODE_QUERY = /^\x1b\[(\??\d{1,5})\$p$/;

/** What a light-on-dark xterm replies to `sequence`, if that is a query. */
export function replyTo(sequence: string, terminal: TerminalFacts): string | undefined {
  switch (sequence) {
    case '\x1b[c':
    case '\x1b[0c':
      return '\x1b[?1;2c';
    case '\x1b[>c':
    case '\x1b[>0c':
      return '\x1b[>0;10;0c';
    case '\x1b[5n':
      return '\x1b[0n';
    case '\x1b[6n':
    case '\x1b[?6n': {
      const { row, col } = terminal.cursor();
      return `${sequence.slice(0, -2)}${row + 1};${col + 1}R`;
    }
    case '\x1b[18t':
      return `\x1b[8;${terminal.size.rows};${terminal.size.cols}t`;
  }
  const [, colour, bell] = COLOUR_QUERY.exec(sequence) ?? [];
  if (colour) {
    const level = colour === '11' ? '0000' : 'ffff';
    return `\x1b]${colour};rgb:${level}/${level}/${level}${bell || '\x1b\\'}`;
  }
  const [, mode] = MODE_QUERY.exec(sequence) ?? [];
  return mode && `\x1b[${mode};0$y`;
}
