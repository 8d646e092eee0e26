import type { Terminal } from '@xterm/xterm';

/** In cells. `right` and `bottom` lie just outside it. */
export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Lines of output grow their area in steps, so that its scale seldom changes. */
const STEP = { cols: 10, rows: 10 };
const LEAST_COLS = 40;
const MARGIN = 1;

export const wholeOf = ({ cols, rows }: Terminal): Area => ({ left: 0, top: 0, right: cols, bottom: rows });

export const unionOf = (one: Area, other: Area): Area => ({
  left: Math.min(one.left, other.left),
  top: Math.min(one.top, other.top),
  right: Math.max(one.right, other.right),
  bottom: Math.max(one.bottom, other.bottom),
});

function textArea({ buffer: { active }, cols, rows }: Terminal): Area | undefined {
  const cell = active.getNullCell();
  let area: Area | undefined;
  for (let y = 0; y < rows; y++) {
    const line = active.getLine(active.viewportY + y);
    const isBlank = (x: number): boolean => !line?.getCell(x, cell)?.getChars().trim();
    let [left, right] = [0, cols];
    while (right > 0 && isBlank(right - 1)) right--;
    while (left < right && isBlank(left)) left++;
    const row = { left, right: right + 1, top: y, bottom: y + 1 };
    if (right > 0) area = area ? unionOf(area, row) : row;
  }
  return area;
}

/** Lines of output start at the left margin. A box stands clear of it, and of the top. */
export function hasBox(terminal: Terminal): boolean {
  const { left = 0, top = 0 } = textArea(terminal) ?? {};
  return left > 1 && top > 1;
}

/** The part of the screen that holds all of its text. A program seldom uses all of 200 columns. */
export function drawnArea(terminal: Terminal): Area {
  const { cols, rows, buffer } = terminal;
  const { type, cursorX, cursorY } = buffer.active;
  const text = textArea(terminal);
  if (text && (type === 'alternate' || hasBox(terminal)))
    return {
      left: Math.max(text.left - MARGIN, 0),
      top: Math.max(text.top - MARGIN, 0),
      right: Math.min(text.right + MARGIN, cols),
      bottom: Math.min(text.bottom + MARGIN, rows),
    };
  const start = { left: 0, top: 0, right: Math.max(cursorX + 1, LEAST_COLS), bottom: cursorY + 1 };
  const { right, bottom } = unionOf(start, text ?? start);
  const inSteps = (cells: number, step: number, most: number): number =>
    Math.min(Math.ceil(cells / step) * step, most);
  return {
    left: 0,
    top: 0,
    right: inSteps(right, STEP.cols, cols),
    bottom: inSteps(bottom, STEP.rows, rows),
  };
}
