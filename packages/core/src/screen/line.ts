/** Anything whose width may not be one cell: tabs, combining marks, wide scripts, emoji. */
const UNEVEN =
  /[^\0 -~\xa0-\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u2319\u2500-\u28ff\ufffd]|\p{Emoji_Presentation}/u;
/** Stands for a cell that the cursor has skipped. It is a blank only if text follows it. */
const SKIPPED = '\0';
/** Each edit costs the length of the line, which in the emulator it does not. */
const LONGEST_EDITED = 2048;

export const isEven = (text: string): boolean => !UNEVEN.test(text);

/** Whether it fits one row, whatever the widths of its characters turn out to be. */
export function surelyFits(text: string, cols: number): boolean {
  if (text.length > cols) return false;
  if (text.length * 8 <= cols || isEven(text)) return true;
  return [...text].reduce((cells, one) => cells + (one === '\t' ? 8 : 2 - Number(isEven(one))), 0) <= cols;
}

/**
 * The line under the cursor. It makes only those edits whose effect is the same as in the emulator. A method that
 * would have to know widths, or what becomes of a wrapped line, changes nothing and returns false.
 */
export class Line {
  text = '';
  column = 0;
  /** A shell has wrapped it by itself. */
  isEdited = false;
  /** A carriage return has come whose effect only the emulator knows. If the line ends next, it has none. */
  owesReturn = false;
  /** The cursor has returned over its text, so if that turns into blanks, they are there to erase it. */
  hasReturned = false;
  /** Where the row starts to which the cursor last returned. */
  private rowStart = 0;
  private hasSkipped = false;

  get shown(): string {
    return this.hasSkipped ? this.text.replace(/\0+$/, '').replaceAll(SKIPPED, ' ') : this.text;
  }

  get beforeCursor(): string {
    const before = this.owesReturn ? '' : this.text.slice(0, this.column).padEnd(this.column);
    return this.hasSkipped ? before.replaceAll(SKIPPED, ' ') : before;
  }

  /** The cursor stands on a row of the line that holds nothing, so its text does not say how many rows it covers. */
  get endsInEmptyRow(): boolean {
    return this.rowStart > 0 && this.text.length === this.rowStart;
  }

  get takesAppending(): boolean {
    return this.column === this.text.length && !this.owesReturn;
  }

  /** Within the line's rows. After the last cell of a row, the cursor waits on that cell. */
  cursor(cols: number): { row: number; col: number } | undefined {
    if (this.owesReturn || (this.column > 0 && !isEven(this.text))) return undefined;
    const cell = this.column % cols === 0 && this.column > this.rowStart ? this.column - 1 : this.column;
    return { row: Math.floor(cell / cols), col: cell % cols };
  }

  /** What to write on an empty row to get this line and its cursor. `styled` is its text with colours, if that is known. */
  replay(cols: number, styled: string | undefined): string {
    const text = (!this.hasSkipped && styled) || this.text.replace(/\0+/g, ({ length }) => `\x1b[${length}C`);
    if (this.endsInEmptyRow) return `${text} \b\x1b[X`;
    return text + (this.column === this.text.length ? '' : `\x1b[${(this.column % cols) + 1}G`);
  }

  put(text: string): boolean {
    if (!text) return true;
    if (this.owesReturn) return false;
    if (this.column < this.text.length) {
      const covering = text.slice(0, this.text.length - this.column);
      if (!this.isEditable() || !isEven(covering)) return false;
      this.text = this.text.slice(0, this.column) + text + this.text.slice(this.column + text.length);
    } else {
      this.hasSkipped ||= this.column > this.text.length;
      this.text = this.text.padEnd(this.column, SKIPPED) + text;
    }
    this.column += text.length;
    return true;
  }

  /** Shells print blanks past the margin to reach a new row, and mean the start of that row. */
  carriageReturn(cols: number): void {
    const { text } = this;
    if (this.owesReturn || this.endsInEmptyRow) return;
    const isBlank = !/[^ \0]/.test(text);
    this.hasReturned ||= !isBlank;
    if (surelyFits(text, cols)) {
      if (isBlank && this.hasReturned) this.text = '';
      this.column = 0;
      return;
    }
    const lastRow = Math.floor((text.length - 1) / cols) * cols;
    const isShells = (this.isEdited || !/[^ ]/.test(text.slice(lastRow))) && this.isEditable();
    if (isShells) Object.assign(this, { column: lastRow, rowStart: lastRow, isEdited: true });
    else this.owesReturn = true;
  }

  moveTo(column: number, cols: number): boolean {
    if (column > 0 || this.endsInEmptyRow || !surelyFits(this.text, cols))
      return this.moveBy(column - this.column, cols);
    this.column = 0;
    return true;
  }

  moveBy(cells: number, cols: number): boolean {
    const column = Math.max(this.column + cells, 0);
    if (Math.max(column, this.column, this.text.length) >= cols || !this.isEditable()) return false;
    this.column = column;
    return true;
  }

  eraseToEnd(): boolean {
    if (!this.owesReturn) this.text = this.text.slice(0, this.column);
    return !this.owesReturn;
  }

  eraseAll(cols: number): boolean {
    if (this.column > 0 && (this.text.length >= cols || !this.isEditable())) return false;
    this.text = '';
    return true;
  }

  /** Takes this many characters off its start, which are too far back for any cursor to reach. */
  shift(length: number): string {
    const start = this.text.slice(0, length);
    this.text = this.text.slice(length);
    this.column -= length;
    this.rowStart = 0;
    return this.hasSkipped ? start.replaceAll(SKIPPED, ' ') : start;
  }

  private isEditable(): boolean {
    return this.text.length <= LONGEST_EDITED && isEven(this.text);
  }
}
