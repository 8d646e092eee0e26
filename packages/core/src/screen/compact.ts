/**
 * Frames and their padding can be two thirds of a screen. This leaves out the columns in which no framed row has anything
 * else, so a table stays aligned. A row with no frame may be a file's text, and stays as it is.
 */

const FRAME = /[\u2500-\u257f]/;
const PADDING = /[ \u2500-\u257f]/;
const ONLY_PADDING = new RegExp(`^${PADDING.source}*$`);

/** The first two cells of a run stay, since they part words and columns. */
const isSpare = (row: string, at: number): boolean =>
  at >= row.length || (PADDING.test(row.charAt(at)) && row[at] === row[at - 1] && row[at] === row[at - 2]);

export function compacted(screen: string): string {
  if (!FRAME.test(screen)) return screen;
  const rows = screen
    .split('\n')
    .filter((row, y, all) => row !== all[y - 1] || !FRAME.test(row) || !ONLY_PADDING.test(row));
  const framed = rows.filter((row) => FRAME.test(row));
  const width = Math.max(...framed.map(({ length }) => length));
  const isCut = Array.from({ length: width }, (_, at) => framed.every((row) => isSpare(row, at)));
  return rows
    .map((row) => (FRAME.test(row) ? row.replace(/./g, (cell, at) => (isCut[at] ? '' : cell)) : row))
    .join('\n');
}
