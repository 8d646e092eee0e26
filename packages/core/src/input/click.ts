import { quote } from '../errors.js';
import type { Screen } from '../screen/screen.js';
import type { StyledRow } from '../screen/view.js';
import type { Key } from '../terminal/keys.js';

/** The oldest encoding has one byte for a column, and other bytes than ASCII would not survive as text. */
const LAST_PLAIN_CELL = 95;

/** The cell of the middle of each place where `text` stands, counted from 1. */
function placesOf(
  text: string,
  rows: StyledRow[],
  fold: (text: string) => string,
): [col: number, row: number][] {
  return rows.flatMap(({ text: line, runs }, y): [number, number][] => {
    const at = fold(line).indexOf(fold(text));
    if (at < 0) return [];
    let offset = at + Math.floor(text.length / 2);
    for (const run of runs) {
      // A wide character takes two cells.
      const wide = run.text.slice(0, offset).match(/[\u1100-\u115f\u2e80-\ud7a3\uff00-\uff60]/g)?.length ?? 0;
      if (offset < run.text.length) return [[run.start + offset + wide + 1, y + 1]];
      offset -= run.text.length;
    }
    return [];
  });
}

/** A press and release of the left button on `text`, or the reason why there can be none. */
export function clickAt(
  text: string,
  screen: Pick<Screen, 'display' | 'styledRows' | 'usesMode'>,
): Key | string {
  const cannot = (reason: string): string => `${quote(text)} could not be clicked: ${reason}.`;
  if (!screen.display.mouse) return cannot('the program does not take the mouse. Use other keys');
  const rows = screen.styledRows();
  const exact = placesOf(text, rows, String);
  const [place, other] = exact.length > 0 ? exact : placesOf(text, rows, (some) => some.toLowerCase());
  if (!place) return cannot('it is not on the screen');
  if (other) return cannot('it stands on more than one row. Give more of its text');
  const [col, row] = place;
  if (screen.usesMode(1006)) return { bytes: `\x1b[<0;${col};${row}M\x1b[<0;${col};${row}m`, isText: false };
  if (Math.max(col, row) > LAST_PLAIN_CELL)
    return cannot(`this program takes no click past cell ${LAST_PLAIN_CELL}. Lower cols`);
  const cell = String.fromCharCode(32 + col, 32 + row);
  return { bytes: `\x1b[M ${cell}\x1b[M#${cell}`, isText: false };
}
