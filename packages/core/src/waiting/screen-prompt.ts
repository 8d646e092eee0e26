import type { Cursor, StyledRow } from '../text/page.js';
import { bars, oddOneOut, pointedLine, readItem } from './highlight.js';

/** The selection bar: the one at the cursor, or else the widest that is no title bar or status line. */
function selectionBar(rows: StyledRow[], cursor: Cursor): string | undefined {
  const all = bars(rows);
  const inner = all.filter(({ row }) => row > 0 && row < rows.length - 1);
  const atCursor = inner.find(
    ({ row, start, end }) => row === cursor.row && start <= cursor.col && cursor.col <= end,
  );
  const width = (bar: (typeof all)[number]): number => bar.end - bar.start;
  const widest = (some: typeof all): typeof all =>
    some.toSorted((one, other) => width(other) - width(one) || other.row - one.row);
  return (atCursor ?? widest(inner)[0] ?? all.find(({ row }) => row === 0 && all.length === 1))?.text;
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
