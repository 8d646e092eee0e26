import type { XtermInternals } from './xterm.js';

/** The sequences that move the cursor to another row. */
const MOVES = [...'ABEFHdefru'];
/** The sequences that push text down. */
const PUSHES = [...'LT'];

/** Knows how far down a screen holds anything, so that reading or clearing it costs no more than that. */
export class UsedRows {
  private readonly counts = { normal: 0, alternate: 0 };
  /** xterm checks its options each time that it is asked for this. */
  private readonly buffers: XtermInternals['buffer'];

  constructor(private readonly terminal: XtermInternals) {
    const { parser } = terminal;
    this.buffers = terminal.buffer;
    const noting =
      (pushed: (count: number) => number) =>
      (params?: unknown[]): boolean => {
        this.note(pushed(Number(params?.[0]) || 1));
        return false;
      };
    for (const final of MOVES)
      parser.registerCsiHandler(
        { final },
        noting(() => 0),
      );
    for (const final of PUSHES)
      parser.registerCsiHandler(
        { final },
        noting((count) => count),
      );
    for (const final of 'hl')
      parser.registerCsiHandler(
        { prefix: '?', final },
        noting(() => 0),
      );
    parser.registerEscHandler(
      { final: '8' },
      noting(() => 0),
    );
    parser.registerEscHandler(
      { final: 'M' },
      noting(() => 1),
    );
    parser.registerCsiHandler({ final: 'J' }, ([part]) => this.erase(Number(part)));
  }

  /** The rows below this many are empty. */
  of(screen: 'normal' | 'alternate'): number {
    this.note();
    return Math.min(this.counts[screen], this.terminal.rows);
  }

  /** For before the cursor leaves its row. */
  note(pushedDown = 0): void {
    const { type } = this.buffers.active;
    this.counts[type] = Math.max(this.counts[type], this.terminal._core.buffer.y + 1) + pushedDown;
  }

  /** For after a resize, which may wrap lines anew. */
  assumeAll(): void {
    this.counts.normal = this.terminal.rows;
    this.counts.alternate = this.terminal.rows;
  }

  /** Clears the whole screen, or all from the cursor on. Says false to leave the work to xterm. */
  private erase(part: number): boolean {
    const { _inputHandler: handler, buffer } = this.terminal._core;
    const { type } = this.buffers.active;
    if (!handler._curAttrData.isBgDefault()) this.counts[type] = this.terminal.rows;
    if (!handler._curAttrData.isBgDefault() || (part !== 0 && part !== 2)) return false;
    const used = this.of(type);
    if (part === 0) handler._eraseInBufferLine(buffer.y, buffer.x, this.terminal.cols, buffer.x === 0);
    for (let y = part === 0 ? buffer.y + 1 : 0; y < used; y++) handler._resetBufferLine(y);
    this.counts[type] = buffer.y + 1;
    return true;
  }
}
