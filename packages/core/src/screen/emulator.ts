import type { IBuffer, IBufferLine } from '@xterm/headless';
import type { Size } from '../types.js';
import { type Cell, cellsOf } from './cells.js';
import type { PlainScreen } from './plain-screen.js';
import { readStyledRow, shownIn } from './styled-row.js';
import { UsedRows } from './used-rows.js';
import { type Cursor, type ScreenEvents, type StyledRow, type View, wholeText } from './view.js';
import { WipedRow } from './wiped-row.js';
import { WrappedLine } from './wrapped-line.js';
import { openXterm, serialize, type XtermInternals } from './xterm.js';

// A grid has no tabs, so two private-use characters stand in the cells that a tab skipped.
const TAB_START = '\u{10fffc}';
const TAB_REST = '\u{10fffd}';
const TAB_CELLS = /\u{10fffc}\u{10fffd}*|\u{10fffd}/gu;

// xterm drops a byte-order mark, so a character of no width that Unicode has retired stands in for it.
const BYTE_ORDER_MARK = { real: '\ufeff', standIn: '\u206f' };

/** Marks of no width all join one cell, which would grow without end. */
const PILED_MARKS = /(?<![\p{M}\p{Cf}])([\p{M}\p{Cf}]{64})[\p{M}\p{Cf}]+/gu;

function rowText(row: IBufferLine | undefined): string {
  return row?.translateToString(true).replaceAll(BYTE_ORDER_MARK.standIn, BYTE_ORDER_MARK.real) ?? '';
}

function withTabs(text: string): string {
  return text.replace(TAB_CELLS, (cells) => (cells === TAB_REST ? ' ' : '\t'));
}

/** The slow path: a real grid, for programs that move between lines. */
export class Emulator {
  private readonly terminal: XtermInternals;
  private readonly usedRows: UsedRows;
  private readonly wrappedLine: WrappedLine;
  private readonly wipedRow: WipedRow;
  private scrolledOff = '';
  private justHomed = false;
  /** Rows left empty above the first text on a cleared screen were never printed. */
  private skipsBlankRows = false;

  constructor(
    size: Size,
    lineFeedReturns: boolean,
    private readonly events: ScreenEvents,
    countsRows: () => boolean,
  ) {
    this.terminal = openXterm(size, lineFeedReturns);
    // The handler that is added last runs first, and a screen has to be saved before it is cleared.
    this.usedRows = new UsedRows(this.terminal);
    this.saveWhatLeavesTheScreen();
    this.wrappedLine = new WrappedLine(this.terminal, { countsRows, beforeMove: () => this.usedRows.note() });
    this.wipedRow = new WipedRow(this.terminal);
  }

  private get onAlternateScreen(): boolean {
    return this.terminal.buffer.active.type === 'alternate';
  }

  /** Goes on from where a plain screen stands. */
  takeOver(plain: PlainScreen): void {
    const { isEdited, owesReturn, hasReturned } = plain.lineState;
    this.write(plain.replay());
    this.wrappedLine.resume(isEdited);
    this.wipedRow.hasReturned = hasReturned;
    if (owesReturn) this.write('\r');
  }

  write(text: string): void {
    text
      .replace(PILED_MARKS, '$1')
      .replaceAll(BYTE_ORDER_MARK.real, BYTE_ORDER_MARK.standIn)
      .split('\t')
      .forEach((piece, index) => {
        this.terminal._core.writeSync(index === 0 ? piece : this.tab() + piece);
      });
    this.usedRows.note();
    this.handOn();
  }

  /** Text that the new size pushes off the top is handed on like any other. */
  resize({ rows, cols }: Size): void {
    const { terminal } = this;
    this.wrappedLine.place();
    // A row that has been handed on must not come back, also where the alternate screen hides it now.
    terminal.options.scrollback = 0;
    terminal.options.scrollback = terminal.rows * Math.ceil(terminal.cols / cols);
    terminal.resize(cols, rows);
    const { normal } = terminal.buffer;
    for (let y = 0; y < normal.baseY; y++) this.saveRow(y);
    terminal.options.scrollback = 1;
    this.usedRows.assumeAll();
    this.handOn();
  }

  cursor(): Cursor {
    const { cursorY, cursorX } = this.terminal.buffer.active;
    return { row: cursorY, col: Math.min(cursorX, this.terminal.cols - 1) };
  }

  /** The normal screen, even while the alternate one hides it. */
  view(): View {
    const buffer = this.terminal.buffer.normal;
    const lines: string[] = [];
    let cursorLine = 0;
    let beforeCursor = '';
    const used = Math.max(this.usedRows.of('normal'), buffer.cursorY + 1);
    for (let y = 0; y < used; y++) {
      const row = buffer.getLine(buffer.baseY + y);
      const start = row?.isWrapped ? (lines.pop() ?? '') : '';
      lines.push(start + rowText(row));
      if (y !== buffer.cursorY) continue;
      cursorLine = lines.length - 1;
      beforeCursor = start + (row?.translateToString(false, 0, buffer.cursorX) ?? '');
    }
    const join = (some: string[]): string => withTabs(some.map((line) => `${line}\n`).join(''));
    const above = join(lines.slice(0, cursorLine));
    const below = join(lines.slice(cursorLine + 1)).replace(/\n{3,}/g, '\n\n');
    return {
      above: this.skipsBlankRows ? above.replace(/^\n+/, '') : above,
      line: withTabs(lines[cursorLine] ?? ''),
      beforeCursor: withTabs(beforeCursor),
      below: below.trim() ? `\n${below.trimEnd()}\n` : '',
    };
  }

  /** The rows on show now. */
  screen(): string[] {
    return this.mapRows((row) => withTabs(rowText(row)).trimEnd());
  }

  /** What is on show in these columns of a row, blanks included. */
  textIn(y: number, from?: number, to?: number): string {
    const { active } = this.terminal.buffer;
    return active.getLine(active.baseY + y)?.translateToString(false, from, to) ?? '';
  }

  besideCursor(): { before: string; after: string; col: number } {
    const { cursorY: row, cursorX: col } = this.terminal.buffer.active;
    const above = row > 0 ? this.textIn(row - 1) : '';
    const below = row + 1 < this.terminal.rows ? this.textIn(row + 1) : '';
    return { before: above + this.textIn(row, 0, col), after: this.textIn(row, col) + below, col };
  }

  styledRows(): StyledRow[] {
    const cell = this.terminal.buffer.active.getNullCell();
    return this.mapRows((row) => readStyledRow(row, cell));
  }

  /** What to write to an empty terminal for it to show the same. */
  replay(): string {
    return serialize(this.terminal).replace(/[\u{10fffc}\u{10fffd}]/gu, ' ');
  }

  /** The column of the character at this offset in a row's text. */
  columnOf(y: number, offset: number): number {
    const { active } = this.terminal.buffer;
    const row = active.getLine(active.baseY + y);
    for (let col = 0, left = offset; row && col < row.length; col++) {
      const cell = row.getCell(col);
      if (cell?.getWidth()) left -= shownIn(cell).length;
      if (left < 0) return col;
    }
    return 0;
  }

  cells(rows: number, cols: number): Cell[] {
    return cellsOf(this.terminal.buffer.active, rows, cols);
  }

  dispose(): void {
    this.terminal.dispose();
  }

  private mapRows<T>(read: (row: IBufferLine | undefined) => T): T[] {
    const buffer: IBuffer = this.terminal.buffer.active;
    const used = this.usedRows.of(buffer.type);
    return Array.from({ length: this.terminal.rows }, (_, y) =>
      read(y < used ? buffer.getLine(buffer.baseY + y) : undefined),
    );
  }

  /** A tab over existing text only moves the cursor. */
  private tab(): string {
    const { cols, buffer } = this.terminal;
    const { cursorX, cursorY, baseY } = buffer.active;
    const rest = buffer.active.getLine(baseY + cursorY)?.translateToString(true, cursorX);
    if (this.onAlternateScreen || rest) return '\t';
    const column = cursorX % cols;
    return TAB_START + TAB_REST.repeat(Math.min(7 - (column % 8), cols - column - 1));
  }

  private saveWhatLeavesTheScreen(): void {
    const { terminal } = this;
    let wasAlternate = false;
    terminal.onScroll(() => {
      // A switch of screens reports a scroll too, and so does a region that leaves the top row alone.
      const switched = wasAlternate !== this.onAlternateScreen;
      wasAlternate = this.onAlternateScreen;
      const { baseY } = terminal.buffer.normal;
      if (!switched && baseY > 0 && this.scrollsTopRow()) this.saveRow(baseY - 1);
    });
    terminal.onLineFeed(() => {
      this.justHomed = false;
    });
    const before = (final: string, act: (count: number) => void): void => {
      terminal.parser.registerCsiHandler({ final }, ([count]) => {
        act(Number(count));
        return false;
      });
    };
    before('H', () => {
      this.justHomed = true;
    });
    before('J', (part) => {
      const { row, col } = this.cursor();
      if (part === 2 || (part === 0 && this.justHomed && row + col === 0)) this.saveScreen();
    });
    before('S', (count) => {
      const leaving = this.scrollsTopRow() ? Math.min(count || 1, terminal.rows) : 0;
      for (let y = 0; y < leaving; y++) this.saveRow(terminal.buffer.normal.baseY + y);
    });
    terminal.parser.registerEscHandler({ final: 'c' }, () => {
      this.saveScreen();
      return false;
    });
  }

  private scrollsTopRow(): boolean {
    return !this.onAlternateScreen && this.terminal._core.buffer.scrollTop === 0;
  }

  private saveRow(y: number): void {
    const { normal } = this.terminal.buffer;
    const text = rowText(normal.getLine(y));
    if (this.skipsBlankRows && !text) return;
    this.skipsBlankRows = false;
    this.scrolledOff += normal.getLine(y + 1)?.isWrapped ? text : `${text}\n`;
  }

  private saveScreen(): void {
    if (this.onAlternateScreen) return;
    const text = wholeText(this.view()).replace(/\n+$/, '');
    if (text) this.scrolledOff += `${text}\n`;
    this.skipsBlankRows = true;
    this.handOn();
    this.events.onCleared();
  }

  private handOn(): void {
    if (this.scrolledOff) this.events.onFinal(withTabs(this.scrolledOff));
    this.scrolledOff = '';
  }
}
