import type { IBufferCell } from '@xterm/headless';
import type { XtermInternals } from './xterm.js';

const SPACE = 0x20;

/**
 * A progress bar erases itself with a carriage return and a row of blanks. Those are no text, and would trail
 * whatever is printed on that row next. So the row is emptied when the cursor returns again, or goes up.
 */
export class WipedRow {
  /** The cursor has returned over text since the last line feed. */
  hasReturned = false;
  private readonly cell: IBufferCell;

  constructor(private readonly terminal: XtermInternals) {
    this.cell = terminal.buffer.active.getNullCell();
    const handler = terminal._core._inputHandler;
    const carriageReturn = handler.carriageReturn.bind(handler);
    handler.carriageReturn = () => {
      this.leave();
      return carriageReturn();
    };
    terminal.parser.registerCsiHandler({ final: 'A' }, () => {
      if (this.hasReturned) this.leave();
      return false;
    });
    terminal.onLineFeed(() => {
      this.hasReturned = false;
    });
  }

  private leave(): void {
    const { buffer, _core } = this.terminal;
    const { type, baseY, cursorY } = buffer.active;
    const row = type === 'normal' ? buffer.active.getLine(baseY + cursorY) : undefined;
    if (!row) return;
    const { cell } = this;
    let isColoured = false;
    for (let x = 0; x < row.length; x++) {
      row.getCell(x, cell);
      if (cell.getCode() > SPACE) {
        this.hasReturned = true;
        return;
      }
      isColoured ||= !cell.isBgDefault() || Boolean(cell.isInverse());
    }
    const next = cursorY + 1 < this.terminal.rows ? buffer.active.getLine(baseY + cursorY + 1) : undefined;
    const isWrapped = row.isWrapped || next?.isWrapped;
    if (this.hasReturned && !isColoured && !isWrapped) _core._inputHandler._resetBufferLine(cursorY);
  }
}
