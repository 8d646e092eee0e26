import ansiRegex from 'ansi-regex';
import type { Size } from '../types.js';
import { isEven, Line, surelyFits } from './line.js';
import { STYLING, unstyledLines } from './sequences.js';
import type { Cursor, ScreenEvents, View } from './view.js';

const TOKEN = new RegExp(String.raw`${ansiRegex().source}|[\r\n\x08\x0e\x0f]`, 'g');
const NO_EFFECT = /^(?:\x1b\[.*m|\x1b[()]B|\x1b\[4l|\x0e|\x0f)$/;
const WITHIN_LINE = /^\x1b\[(\d*)([CDGJK])$/;
const LINE_RESTART = /\r|\x1b\[[01]?G/;
const BATCH = 64 * 1024;

/** The sequences that set the colours in which `text` ends, as far as its last few say. */
function stylingAfter(text: string): string {
  const last = text.includes('\x1b') ? text.lastIndexOf('\x1b') : -1;
  const all = last < 0 ? [] : (text.slice(Math.max(last - 512, 0), last + 64).match(STYLING) ?? []);
  return all
    .slice(
      Math.max(
        all.findLastIndex((one) => /^\x1b\[0*[;m]/.test(one)),
        0,
      ),
    )
    .join('');
}

/** The fast path: text, styling and moves within one line, with no grid of cells. */
export class PlainScreen {
  private above = '';
  private line = new Line();
  /** The latest text with its styling, so that the emulator can start with a menu's colours. */
  private styled = '';
  private earlierStyling = '';

  constructor(
    private readonly size: Size,
    private readonly events: ScreenEvents,
  ) {}

  /** Returns the rest of `text` from the first thing that needs the emulator; empty if nothing does. */
  write(text: string): string {
    const rest = this.appendAll(text) ? '' : this.edit(text);
    this.styled += rest ? text.slice(0, -rest.length) : text;
    if (this.styled.length > BATCH) {
      this.earlierStyling = stylingAfter(this.styled.slice(0, -BATCH / 4)) || this.earlierStyling;
      this.styled = this.styled.slice(-BATCH / 4);
    }
    if (this.above.length > BATCH) this.handOnScrolled();
    return rest;
  }

  view(): View {
    this.handOnScrolled();
    const { shown, beforeCursor } = this.line;
    return { above: this.above, line: shown, beforeCursor, below: '' };
  }

  /** Nothing where that depends on the widths of characters. */
  cursor(): Cursor | undefined {
    const { rows, cols } = this.size;
    const lines = this.view().above.split('\n').slice(0, -1);
    const inLine = this.line.cursor(cols);
    if (!inLine || !lines.every((line) => surelyFits(line, cols) || isEven(line))) return undefined;
    const row = lines.reduce((sum, line) => sum + Math.max(Math.ceil(line.length / cols), 1), inLine.row);
    return { row: Math.min(row, rows - 1), col: inLine.col };
  }

  /** What to write to an empty terminal for it to show the same, and to go on in the same colour. */
  replay(): string {
    const lines = (this.view().above + this.line.shown).split('\n');
    const raws = this.styled.split('\n');
    const earlier = stylingAfter(this.earlierStyling + raws.slice(0, -lines.length).join(''));
    const drawn = lines.map((plain, index) => {
      const raw = raws.at(index - lines.length) ?? '';
      const frames = raw.replace(/(?<!\r)\r+$/, '').split(LINE_RESTART);
      const last = (frames.pop() ?? '').replace(/\x1b\[\d*[CDGJK]/g, '');
      const styled = last.replace(STYLING, '') === plain ? stylingAfter(frames.join('')) + last : undefined;
      const text = index === lines.length - 1 ? this.line.replay(this.size.cols, styled) : (styled ?? plain);
      return styled && text.startsWith(styled) ? text : stylingAfter(raw) + text;
    });
    return earlier + drawn.join('\r\n');
  }

  /** What the emulator has to know of the cursor's line, beside its text. */
  get lineState(): Pick<Line, 'isEdited' | 'owesReturn' | 'hasReturned'> {
    return this.line;
  }

  /** Most output only adds lines, which a few passes over the whole chunk can do. */
  private appendAll(text: string): boolean {
    const unstyled = unstyledLines(text);
    const endsInReturn = unstyled.endsWith('\r');
    const plain = endsInReturn ? unstyled.slice(0, -1) : unstyled;
    if (['\r', '\x1b', '\b', '\x0e', '\x0f'].some((control) => plain.includes(control))) return false;
    if (this.line.hasReturned && plain.includes('\n')) return false;
    if (this.line.endsInEmptyRow || !(this.line.takesAppending || plain.startsWith('\n'))) return false;
    const lastLine = plain.lastIndexOf('\n') + 1;
    if (lastLine > 0) {
      this.above += this.line.shown + plain.slice(0, lastLine);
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
      if (line.endsInEmptyRow) return false;
      this.above += `${line.shown}\n`;
      this.line = new Line();
      return true;
    }
    if (token === '\b') return line.moveBy(-1, cols);
    const [, digits, action] = WITHIN_LINE.exec(token) ?? [];
    if (!action) return NO_EFFECT.test(token);
    const count = Number(digits);
    if (action === 'G') return line.moveTo((count || 1) - 1, cols);
    if (action === 'C') return line.moveBy(count || 1, cols);
    if (action === 'D') return line.moveBy(-(count || 1), cols);
    return count === 0 ? line.eraseToEnd() : token === '\x1b[2K' && line.eraseAll(cols);
  }

  /** An endless line is handed on in whole screens, so that memory stays flat. */
  private put(text: string): boolean {
    const { line } = this;
    if (!line.put(text)) return false;
    const kept = 2 * this.editableLength();
    const excess = Math.floor(line.column / kept - 1) * kept;
    if (excess > 0) {
      const end = /[\ud800-\udbff]/.test(line.text.charAt(excess - 1)) ? excess - 1 : excess;
      this.events.onFinal(this.above + line.shift(end));
      this.above = '';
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
