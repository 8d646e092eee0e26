import type { IBuffer, IBufferCell } from '@xterm/headless';

/** One character as it is drawn. Colours are as CSS writes them. */
export interface Cell {
  text: string;
  row: number;
  col: number;
  width: number;
  foreground: string;
  background: string;
  bold: boolean;
  underlined: boolean;
  dim: boolean;
}

export const DEFAULT_COLOURS = { foreground: '#e5e5e5', background: '#000000' };
const BASIC =
  '000000 cd3131 0dbc79 e5e510 2472c8 bc3fbc 11a8cd e5e5e5 666666 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff'.split(
    ' ',
  );

const hex = (...levels: number[]): string =>
  levels.map((level) => level.toString(16).padStart(2, '0')).join('');

function fromPalette(index: number): string {
  if (index >= 232) return hex(...Array(3).fill(8 + (index - 232) * 10));
  const level = (step: number): number => (Math.floor(step) % 6 === 0 ? 0 : 55 + (Math.floor(step) % 6) * 40);
  return BASIC[index] ?? hex(level((index - 16) / 36), level((index - 16) / 6), level(index - 16));
}

const colourOf = (value: number, isRgb: boolean): string =>
  `#${isRgb ? value.toString(16).padStart(6, '0') : fromPalette(value)}`;

function cellOf(cell: IBufferCell, row: number, col: number): Cell {
  const front = cell.isFgDefault() ? DEFAULT_COLOURS.foreground : colourOf(cell.getFgColor(), cell.isFgRGB());
  const back = cell.isBgDefault() ? DEFAULT_COLOURS.background : colourOf(cell.getBgColor(), cell.isBgRGB());
  const [foreground, background] = cell.isInverse() ? [back, front] : [front, back];
  const text = cell.isInvisible() ? '' : cell.getChars().replace(/[\s\u{10fffc}\u{10fffd}]/gu, '');
  const looks = {
    bold: Boolean(cell.isBold()),
    underlined: Boolean(cell.isUnderline()),
    dim: Boolean(cell.isDim()),
  };
  return { text, row, col, width: cell.getWidth(), foreground, background, ...looks };
}

/** The cells of the top left part of a grid that are not empty. */
export function cellsOf(buffer: IBuffer, rows: number, cols: number): Cell[] {
  const scratch = buffer.getNullCell();
  const cells: Cell[] = [];
  for (let row = 0; row < rows; row++) {
    const line = buffer.getLine(buffer.baseY + row);
    for (let col = 0; col < cols; col++) {
      const cell = line?.getCell(col, scratch);
      if (cell?.getWidth() && (cell.getChars() || !cell.isAttributeDefault()))
        cells.push(cellOf(cell, row, col));
    }
  }
  return cells;
}
