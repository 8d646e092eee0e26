/** Anything whose width may not be one cell: tabs, combining marks, wide scripts, emoji. */
const UNEVEN = /[^ -~\xa0-\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u2319\u2500-\u28ff\ufffd]/;

/** Each edit costs the length of the line, which in the emulator it does not. */
const LONGEST_EDITED = 2048;

/**
 * The line under the cursor. It edits only where a character is a cell; a method that would have to know
 * widths changes nothing and returns false, and the emulator takes over.
 */
export class Line {
  text = '';
  column = 0;
  /** The row that a shell last wrapped onto by itself. */
  private editorRow = 0;

  put(text: string): boolean {
    if (this.column < this.text.length) {
      const covering = text.slice(0, this.text.length - this.column);
      if (!this.isEditable() || UNEVEN.test(covering)) return false;
      this.text = this.text.slice(0, this.column) + text + this.text.slice(this.column + text.length);
    } else if (text) {
      this.text = this.text.padEnd(this.column) + text;
    }
    this.column += text.length;
    return true;
  }

  /**
   * Goes to the start of the line, however wide, so that a wide progress bar leaves one frame. But shells
   * print blanks past the margin to reach a new row, and mean the start of that row.
   */
  carriageReturn(cols: number): void {
    const { text, column } = this;
    const rowStart = Math.floor((column < text.length ? column : column - 1) / cols) * cols;
    const onBlankRow = rowStart > 0 && text.length - rowStart <= cols && !text.slice(rowStart).trim();
    if (onBlankRow) this.editorRow = rowStart;
    this.column = rowStart === this.editorRow ? rowStart : 0;
  }

  moveTo(column: number, cols: number): boolean {
    if (column > 0 || this.text.length >= cols) return this.moveBy(column - this.column, cols);
    this.column = 0;
    return true;
  }

  moveBy(cells: number, cols: number): boolean {
    const column = Math.max(this.column + cells, 0);
    if (Math.max(column, this.column, this.text.length) >= cols || !this.isEditable()) return false;
    this.column = column;
    return true;
  }

  backspace(): boolean {
    if (!this.isEditable()) return false;
    this.column = Math.max(this.column - 1, 0);
    return true;
  }

  eraseToEnd(): void {
    this.text = this.text.slice(0, this.column);
  }

  eraseAll(cols: number): boolean {
    if (this.column > 0 && (this.text.length >= cols || !this.isEditable())) return false;
    this.text = '';
    return true;
  }

  private isEditable(): boolean {
    return this.text.length <= LONGEST_EDITED && !UNEVEN.test(this.text);
  }
}
