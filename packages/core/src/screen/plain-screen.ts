import ansiRegex from 'ansi-regex';
import { Line } from './line.js';
import { STYLING } from './sequences.js';
import type { Cursor, ScreenEvents, Size, View } from './view.js';

const TOKEN = new RegExp(String.raw`${ansiRegex().source}|[\r\n\x08\x0e\x0f]`, 'g');
const NO_EFFECT = /^(?:\x1b\[.*m|\x1b[()]B|\x1b\[4l|\x0e|\x0f)$/;
const WITHIN_LINE = /^\x1b\[(\d*)([CDGJK])$/;
const LINE_RESTART = /\r|\x1b\[[01]?G/;
const BATCH = 64 * 1024;

/** The fast path: text, styling and moves within one line, with no grid of cells. */
export class PlainScreen {
  private above = '';
  private line = new Line();
  /** The latest text with its styling, so that the emulator can start with a menu's colours. */
  private styled = '';

  constructor(
    private readonly size: Size,
    private readonly events: ScreenEvents,
  ) {}

  /** Returns the rest of `text` from the first thing that needs the emulator; empty if nothing does. */
  write(text: string): string {
    const rest = this.appendAll(text) ? '' : this.edit(text);
    this.styled += rest ? text.slice(0, -rest.length) : text;
    if (this.styled.length > BATCH) this.styled = this.styled.slice(-BATCH / 4);
    if (this.above.length > BATCH) this.handOnScrolled();
    return rest;
  }

  view(): View {
    this.handOnScrolled();
    const { text, column } = this.line;
    return { above: this.above, line: text, beforeCursor: text.slice(0, column).padEnd(column), below: '' };
  }

  cursor(): Cursor {
    const { rows, cols } = this.size;
    const wrapped = (line: string): number => Math.max(Math.ceil(line.length / cols), 1);
    const lines = this.view().above.split('\n').slice(0, -1);
    const row = lines.reduce((sum, line) => sum + wrapped(line), Math.floor(this.line.column / cols));
    return { row: Math.min(row, rows - 1), col: this.line.column % cols };
  }

  /** What to write to an empty terminal for it to show this screen. */
  replay(): string {
    const { above, line } = this.view();
    const styled = this.styled.split('\n').map(
      (raw) =>
        raw
          .replace(/(?<!\r)\r+$/, '')
          .split(LINE_RESTART)
          .at(-1) ?? '',
    );
    const lines = (above + line).split('\n').map((plain, index, all) => {
      const raw = styled.at(index - all.length) ?? '';
      const inked = raw.replace(/\x1b\[\d*[CDGJK]/g, '');
      return inked.replace(STYLING, '') === plain ? inked : plain;
    });
    const { column } = this.line;
    if (column === line.length) return lines.join('\r\n');
    const { cols } = this.size;
    const up = Math.floor(Math.max(line.length - 1, 0) / cols) - Math.floor(column / cols);
    return `${lines.join('\r\n')}${up > 0 && column > 0 ? `\x1b[${up}A` : ''}\x1b[${(column % cols) + 1}G`;
  }

  /** Most output only adds lines, which a few passes over the whole chunk can do. */
  private appendAll(text: string): boolean {
    const unstyled = text.includes('\x1b') ? text.replace(STYLING, '') : text;
    const endsInReturn = unstyled.endsWith('\r');
    const plain = (endsInReturn ? unstyled.slice(0, -1) : unstyled).replaceAll('\r\n', '\n');
    if (['\r', '\x1b', '\b', '\x0e', '\x0f'].some((control) => plain.includes(control))) return false;
    if (this.line.column !== this.line.text.length && !plain.startsWith('\n')) return false;
    const lastLine = plain.lastIndexOf('\n') + 1;
    if (lastLine > 0) {
      this.above += this.line.text + plain.slice(0, lastLine);
      this.line = new Line();
    }
    this.put(plain.slice(lastLine));
    if (endsInReturn) this.line.carriageReturn(this.size.cols);
    return true;
  }

  private edit(text: string): string {
    let done = 0;
    for (const { 0: token, index } of text.matchAll(TOKEN)) {
      if (index > done && !this.put(text.slice(done, index))) return text.slice(done);
      if (!this.apply(token)) return text.slice(index);
      done = index + token.length;
    }
    return done === text.length || this.put(text.slice(done)) ? '' : text.slice(done);
  }

  private apply(token: string): boolean {
    const { line } = this;
    const { cols } = this.size;
    if (token === '\r') {
      line.carriageReturn(cols);
      return true;
    }
    if (token === '\n') {
      this.above += `${line.text}\n`;
      this.line = new Line();
      return true;
    }
    if (token === '\b') return line.backspace();
    const [, digits, action] = WITHIN_LINE.exec(token) ?? [];
    if (!action) return NO_EFFECT.test(token);
    const count = Number(digits);
    if (action === 'G') return line.moveTo((count || 1) - 1, cols);
    if (action === 'C') return line.moveBy(count || 1, cols);
    if (action === 'D') return line.moveBy(-(count || 1), cols);
    if (count === 0) line.eraseToEnd();
    return count === 0 || (token === '\x1b[2K' && line.eraseAll(cols));
  }

  /** An endless line is handed on in whole screens, so that memory stays flat. */
  private put(text: string): boolean {
    const { line } = this;
    if (!line.put(text)) return false;
    const kept = 2 * this.editableLength();
    const excess = Math.floor(line.column / kept - 1) * kept;
    if (excess > 0) {
      const end = /[\ud800-\udbff]/.test(line.text.charAt(excess - 1)) ? excess - 1 : excess;
      this.events.onFinal(this.above + line.text.slice(0, end));
      this.above = '';
      line.text = line.text.slice(end);
      line.column -= end;
    }
    return true;
  }

  /** How many characters back a cursor could possibly go. */
  private editableLength(): number {
    return 2 * this.size.rows * this.size.cols;
  }

  private handOnScrolled(): void {
    const { above } = this;
    let start = above.length;
    for (let kept = 1; kept < this.size.rows && start > 0; kept++) {
      const previous = start > 1 ? above.lastIndexOf('\n', start - 2) + 1 : 0;
      if (above.length - previous > this.editableLength()) break;
      start = previous;
    }
    if (start === 0) return;
    this.above = above.slice(start);
    this.events.onFinal(above.slice(0, start));
  }
}
