import type { IBuffer, IBufferCell } from '@xterm/headless';

const TAB_CELL = /[\u{10fffc}\u{10fffd}]/u;

/** `base` is 30 for the text's colour and 40 for the background's. */
function colourCode(base: number, colour: number, isRgb: boolean): string {
  if (isRgb) return `;${base + 8};2;${colour >> 16};${(colour >> 8) & 255};${colour & 255}`;
  if (colour < 0) return '';
  if (colour < 16) return `;${base + (colour < 8 ? colour : colour + 52)}`;
  return `;${base + 8};5;${colour}`;
}

function stylingOf(cell: IBufferCell): string {
  if (cell.isAttributeDefault()) return '';
  const attributes = [
    cell.isBold(),
    cell.isDim(),
    cell.isItalic(),
    cell.isUnderline(),
    cell.isBlink(),
    0,
    cell.isInverse(),
    cell.isInvisible(),
    cell.isStrikethrough(),
  ];
  return (
    attributes.map((isOn, index) => (isOn ? `;${index + 1}` : '')).join('') +
    colourCode(30, cell.isFgDefault() ? -1 : cell.getFgColor(), cell.isFgRGB()) +
    colourCode(40, cell.isBgDefault() ? -1 : cell.getBgColor(), cell.isBgRGB())
  );
}

function drawRow(buffer: IBuffer, y: number, scratch: IBufferCell): string {
  const row = buffer.getLine(buffer.baseY + y);
  let text = '';
  let styling = '';
  for (let x = 0; row && x < row.length; x++) {
    const cell = row.getCell(x, scratch);
    if (!cell || cell.getWidth() === 0) continue;
    const next = stylingOf(cell);
    text += (next === styling ? '' : `\x1b[0${next}m`) + (cell.getChars().replace(TAB_CELL, ' ') || ' ');
    styling = next;
  }
  return styling ? `${text}\x1b[0m` : text.trimEnd();
}

/** What to write to an empty terminal for it to show this grid, with the cursor in its place. */
export function drawGrid(buffer: IBuffer, rows: number): string {
  const scratch = buffer.getNullCell();
  const drawn = Array.from({ length: rows }, (_, y) => drawRow(buffer, y, scratch));
  return `${drawn.join('\r\n').replace(/(?:\r\n)+$/, '')}\x1b[${buffer.cursorY + 1};${buffer.cursorX + 1}H`;
}
