import type { XtermInternals } from './xterm.js';

const WITHIN_ROW = [...'CD'];
const OTHER_MOVES = [...'@ABEFHLMPSTXZ`abdefrsu'];

/**
 * - `flowing`: only text has brought the cursor here.
 * - `rewound`: a carriage return has taken it back to the line's first row.
 * - `editing`: a shell has wrapped the line by itself, with blanks past the margin.
 * - `placed`: the program has moved the cursor, so it knows about rows.
 */
type Mode = 'flowing' | 'rewound' | 'editing' | 'placed';

/**
 * A progress bar does not know the terminal's width, and means its carriage return to go to the start of the whole
 * line. So that it leaves one frame, that is where the return goes, unless the program shows that it counts rows.
 * Here the emulator departs from xterm. The plain screen leaves all such lines to it.
 */
export class WrappedLine {
  private mode: Mode = 'flowing';
  /** While rewound: the rows that the line covers, and how far up the last return went. */
  private rows = 0;
  private wentUp = 0;

  constructor(
    private readonly terminal: XtermInternals,
    private readonly program: { countsRows(): boolean; beforeMove(): void },
  ) {
    const { parser, _core } = terminal;
    const handler = _core._inputHandler;
    const before = (name: 'carriageReturn' | 'lineFeed' | 'backspace', act: () => void): void => {
      const original = handler[name].bind(handler);
      handler[name] = () => {
        act();
        return original();
      };
    };
    const passing = (act: () => void) => (): boolean => {
      act();
      return false;
    };
    const place = (): void => this.place();
    const placeIfWrapped = (): void => {
      if (this.mode === 'rewound' || this.firstRow() < _core.buffer.y) this.place();
    };
    before('carriageReturn', () => this.rewind());
    before('lineFeed', () => this.leave());
    before('backspace', placeIfWrapped);
    for (const final of WITHIN_ROW) parser.registerCsiHandler({ final }, passing(placeIfWrapped));
    // Node's cursorTo(0) is a move to the first column, and means what a carriage return does.
    parser.registerCsiHandler({ final: 'G' }, ([column]) =>
      passing(Number(column) > 1 ? placeIfWrapped : () => this.rewind())(),
    );
    for (const final of OTHER_MOVES) parser.registerCsiHandler({ final }, passing(place));
    for (const final of '78DEMc') parser.registerEscHandler({ final }, passing(place));
    for (const final of 'hl') parser.registerCsiHandler({ prefix: '?', final }, passing(place));
    parser.registerCsiHandler({ final: 'K' }, ([part]) =>
      passing(() => part === 1 || this.eraseLaterRows())(),
    );
    parser.registerCsiHandler(
      { final: 'J' },
      passing(() => this.eraseLaterRows()),
    );
    const erase = handler._eraseInBufferLine.bind(handler);
    // A shell erases the row that it has just wrapped onto, and that still belongs to the line.
    handler._eraseInBufferLine = (y, start, end, clearWrap) =>
      erase(y, start, end, clearWrap && this.mode !== 'editing');
  }

  /** For when the plain screen's text has been written, which says nothing of how it came about. */
  resume(isEditing: boolean): void {
    this.mode = isEditing ? 'editing' : 'flowing';
  }

  /** From here on the cursor is where a real terminal would have it, if nothing was printed since the return. */
  place(): void {
    const { buffer } = this.terminal._core;
    if (this.isJustRewound) buffer.y = Math.min(buffer.y + this.wentUp, buffer.scrollBottom);
    this.mode = 'placed';
  }

  private get isJustRewound(): boolean {
    const { x, y } = this.terminal._core.buffer;
    return this.mode === 'rewound' && x === 0 && y === this.firstRow();
  }

  private rewind(): void {
    const { terminal, mode } = this;
    const { buffer } = terminal._core;
    if (mode === 'editing' || mode === 'placed' || this.isJustRewound) return;
    const first = this.firstRow();
    if (mode === 'flowing') {
      if (first === buffer.y || terminal.buffer.active.type === 'alternate') return;
      const isBlank = !this.row(buffer.y)?.translateToString(true).match(/[^ ]/);
      if (isBlank || this.program.countsRows()) {
        this.mode = isBlank ? 'editing' : 'placed';
        return;
      }
      this.rows = 0;
    }
    this.program.beforeMove();
    this.mode = 'rewound';
    this.wentUp = buffer.y - first;
    this.rows = Math.max(this.rows, this.wentUp + 1);
    buffer.y = first;
  }

  /** The next line starts below all of this one, even where the last frame was shorter than an earlier one. */
  private leave(): void {
    const { buffer } = this.terminal._core;
    if (this.mode === 'rewound') buffer.y = Math.max(buffer.y, this.lastRow());
    this.mode = 'flowing';
  }

  private eraseLaterRows(): void {
    if (this.mode !== 'rewound') return;
    const { buffer, _inputHandler } = this.terminal._core;
    for (let y = this.lastRow(); y > buffer.y; y--) _inputHandler._resetBufferLine(y);
    this.rows = buffer.y - this.firstRow() + 1;
  }

  private row(y: number): ReturnType<XtermInternals['buffer']['active']['getLine']> {
    const { active } = this.terminal.buffer;
    return active.getLine(active.baseY + y);
  }

  private firstRow(): number {
    const { buffer } = this.terminal._core;
    let { y } = buffer;
    while (y > buffer.scrollTop && this.row(y)?.isWrapped) y--;
    return y;
  }

  private lastRow(): number {
    return Math.min(this.firstRow() + this.rows - 1, this.terminal._core.buffer.scrollBottom);
  }
}
