import { type Notice, notice, type WhyNoClick } from '../../notices.js';
import type { Screen } from '../../screen/screen.js';
import type { StyledRow } from '../../screen/view.js';
import type { Key } from '../keyboard/keys.js';

/** The oldest encoding has one byte for a column, and other bytes than ASCII would not survive as text. */
const LAST_PLAIN_CELL = 95;

/** The row of each place where `text` stands, and the offset of its middle there. Two to a row tell enough. */
function placesOf(
  text: string,
  rows: StyledRow[],
  fold: (text: string) => string,
): { y: number; offset: number }[] {
  return rows.flatMap(({ text: line }, y) => {
    const starts = new Set([fold(line).indexOf(fold(text)), fold(line).lastIndexOf(fold(text))]);
    return starts.has(-1) ? [] : [...starts].map((at) => ({ y, offset: at + Math.floor(text.length / 2) }));
  });
}

/** A press and release of the left button on `text`, or the reason why there can be none. */
export function clickAt(
  text: string,
  screen: Pick<Screen, 'display' | 'columnOf' | 'styledRows' | 'usesMode'>,
): Key | Notice {
  const cannot = (why: WhyNoClick): Notice => notice('notClicked', text, why);
  if (!screen.display.mouse) return cannot('noMouse');
  const rows = screen.styledRows();
  const exact = placesOf(text, rows, String);
  const [place, other] = exact.length > 0 ? exact : placesOf(text, rows, (some) => some.toLowerCase());
  if (!place) return cannot('notShown');
  if (other) return cannot('shownTwice');
  const [col, row] = [screen.columnOf(place.y, place.offset) + 1, place.y + 1];
  if (screen.usesMode(1006)) return { bytes: `\x1b[<0;${col};${row}M\x1b[<0;${col};${row}m`, isText: false };
  if (Math.max(col, row) > LAST_PLAIN_CELL) return cannot('tooFar');
  const cell = String.fromCharCode(32 + col, 32 + row);
  return { bytes: `\x1b[M ${cell}\x1b[M#${cell}`, isText: false };
}
