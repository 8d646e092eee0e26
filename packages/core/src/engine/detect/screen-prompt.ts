import type { Cursor, StyledRow } from '../../screen/view.js';
import { bars, oddOneOut, pointedLine, readItem } from './highlight.js';

const BUTTON = /^<.*>$/;

/** The selection bar: the one at the cursor, or else the widest that is no title bar or status line. */
function selectionBar(rows: StyledRow[], cursor: Cursor): string | undefined {
  const all = bars(rows);
  // A list with no title has its first item on the top row, and its own status line above the last.
  const [first, second, ...more] = all;
  const isListAtTop = first?.row === 0 && second?.row === rows.length - 2 && more.length === 0;
  if (isListAtTop && first.background !== second.background) return first.text;
  const inner = all.filter(({ row }) => row > 0 && row < rows.length - 1);
  const atCursor = inner.find(
    ({ row, start, end }) => row === cursor.row && start <= cursor.col && cursor.col <= end,
  );
  if (atCursor && !BUTTON.test(atCursor.text)) return atCursor.text;
  const [widest] = inner
    .filter((bar) => bar !== atCursor)
    .sort((one, other) => other.end - other.start - (one.end - one.start) || other.row - one.row);
  // A dialog highlights an item, in as many pieces as it has columns, and also the button that Enter presses.
  const pieces = inner.filter(
    (bar) => bar === atCursor || (bar.row === widest?.row && bar.background === widest.background),
  );
  return (
    pieces.map(({ text }) => text).join('  ') ||
    (all.length === 1 && all[0]?.row === 0 ? all[0].text : undefined)
  );
}

/** What a full-screen program has highlighted or, failing that, the line that its cursor is on. */
export function screenPrompt(rows: StyledRow[], cursor: Cursor, cursorHidden: boolean): string {
  const lines = rows.map(({ text }) => text);
  const pointed = pointedLine(lines, true);
  const prompt =
    (pointed === undefined ? undefined : readItem(lines[pointed] ?? '')?.label) ??
    selectionBar(rows, cursor) ??
    (cursorHidden ? oddOneOut(rows)?.text : undefined) ??
    lines[cursor.row] ??
    '';
  return prompt.trim().replace(/\s{2,}/g, '  ');
}
