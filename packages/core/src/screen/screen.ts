/**
 * Turns what a program prints into the text that a person would read. plain-screen.ts handles text that only adds
 * lines or edits one row. At the first thing that it cannot, emulator.ts takes over, and the two give the same text.
 */

import { START_MARK } from '../programs/shell-prompts.js';
import type { Size } from '../types.js';
import type { Cell } from './cells.js';
import { Emulator } from './emulator.js';
import { withoutUnseenFrames } from './frames.js';
import { type Mark, readMark } from './marks.js';
import { PlainScreen } from './plain-screen.js';
import { replyTo } from './queries.js';
import { readSequence, splitUnfinished, unusualIn } from './sequences.js';
import { type Cursor, type ScreenEvents, type StyledRow, type View, wholeText } from './view.js';

export interface ScreenOptions extends ScreenEvents {
  size: Size;
  /** For text that has not been through a terminal, where a line feed alone starts a line. */
  lineFeedReturns?: boolean;
  onReply?(reply: string): void;
  onStartMark?(): void;
  /** Comes when all before the mark has been drawn. */
  onMark?(mark: Mark): void;
}

/** What the program has asked of the terminal. */
export interface Display {
  alternate: boolean;
  cursorHidden: boolean;
  applicationCursor: boolean;
  bracketedPaste: boolean;
  mouse: boolean;
  /** It put the cursor on a given row since `forgetMoves`. */
  addressed: boolean;
  /** It went back up to redraw since `forgetMoves`. */
  movedUp: boolean;
  /** Its last act was to place the cursor within the line, as a line editor does after its prompt. */
  parked: boolean;
  /** What stood on the line when a line editor last started. */
  beforeEditor: string | undefined;
}

const ALTERNATE_SCREEN = [47, 1047, 1049];
const MOUSE = [1000, 1002, 1003];
const AUTO_WRAP = 7;
const INPUT_MODES = [1, ...MOUSE, 1006, 2004];
const RESET = '\x1bc';
const PLACES_CURSOR = /^\x1b\[\d{1,3};\d{1,3}H$/;

/** A chunk may end anywhere. */
export class Screen {
  readonly display: Display = {
    alternate: false,
    cursorHidden: false,
    applicationCursor: false,
    bracketedPaste: false,
    mouse: false,
    addressed: false,
    movedUp: false,
    parked: false,
    beforeEditor: undefined,
  };
  private model: PlainScreen | Emulator;
  private unfinished = '';
  private undrawn = '';
  private hasHadRegion = false;
  private inserts = false;
  private wasAddressedAtSave = false;
  private cachedView: View | undefined;
  /** Modes that decide what the keyboard and the mouse send. */
  private readonly inputModes = new Set<number>();
  readonly size: Size;

  constructor(private readonly options: ScreenOptions) {
    this.size = { ...options.size };
    this.model = new PlainScreen(this.size, options);
  }

  write(chunk: string): void {
    const [whole, unfinished] = splitUnfinished(this.unfinished + chunk);
    const mayPassOver = this.isEmulated && !this.hasHadRegion && !this.inserts;
    const text = mayPassOver ? withoutUnseenFrames(whole, this.size) : whole;
    this.unfinished = unfinished;
    this.take(text);
    if (text) this.display.parked = /\x1b\[\d*[CG](?:\x1b\[\?25h)?$/.test(text.slice(-16));
  }

  /** The fast path has been left. */
  get isEmulated(): boolean {
    return this.model instanceof Emulator;
  }

  usesMode(mode: number): boolean {
    return this.inputModes.has(mode);
  }

  view(): View {
    this.cachedView ??= this.model.view();
    return this.cachedView;
  }

  cursor(): Cursor {
    this.draw();
    return this.model.cursor() ?? this.emulator().cursor();
  }

  /** The rows on show now, without the blanks at their ends. */
  rows(): string[] {
    return this.emulator().screen();
  }

  /** The screen as it is on show now, without the empty rows around it. */
  text(): string {
    const text = this.rows().join('\n');
    return text.trim() ? `${text.replace(/^\n+/, '').trimEnd()}\n` : '';
  }

  /** What to write to an empty terminal for it to show the same, and to send the same for each key. */
  snapshot(): string {
    const modes = [...this.inputModes].map((mode) => `\x1b[?${mode}h`).join('');
    const owed = this.model instanceof PlainScreen && this.model.lineState.owesReturn ? '\r' : '';
    return this.model.replay() + owed + modes + (this.display.cursorHidden ? '\x1b[?25l' : '');
  }

  /** All that has not become final. */
  rest(): string {
    return wholeText(this.view());
  }

  /** What a person has before them: a full screen's text, or else the rest. */
  shown(): string {
    return this.display.alternate ? this.text() : this.rest();
  }

  styledRows(): StyledRow[] {
    return this.emulator().styledRows();
  }

  /** The cursor's row in two parts, and the row below it unless that is the last, which may be a status line. */
  aroundCursor(): { before: string; after: string; below: string } {
    const { row, col } = this.cursor();
    const emulator = this.emulator();
    const below = row + 2 < this.size.rows ? emulator.textIn(row + 1) : '';
    return { before: emulator.textIn(row, 0, col), after: emulator.textIn(row, col), below };
  }

  /** The cells up to the cursor and from it on, each with the next row. At the margin, `col` is the width. */
  besideCursor(): { before: string; after: string; col: number } {
    return this.emulator().besideCursor();
  }

  /** The column of the character at this offset in the text of one of `styledRows`. */
  columnOf(row: number, offset: number): number {
    return this.emulator().columnOf(row, offset);
  }

  /** What is drawn in the top left part of the screen, up to this size. */
  cells({ rows, cols }: Size): Cell[] {
    return this.emulator().cells(Math.min(rows, this.size.rows), Math.min(cols, this.size.cols));
  }

  resize(size: Size): void {
    Object.assign(this.size, size);
    this.cachedView = undefined;
    if (this.model instanceof Emulator) this.model.resize(size);
  }

  /** What would undo the modes that a program has left on. Empty if it has left none. */
  leftOverModes(): string {
    const { alternate, mouse, cursorHidden, applicationCursor, addressed } = this.display;
    const showCursor = cursorHidden ? '\x1b[?25h' : '';
    if (!alternate && !mouse && !(applicationCursor && addressed)) return showCursor;
    const modes = [...this.inputModes, ...(alternate ? [1049] : [])].map((mode) => `\x1b[?${mode}l`).join('');
    return `${modes}\x1b7\x1b[r\x1b8\x1b[4l\x1b(B\x0f\x1b[m${showCursor}`;
  }

  /** For a listener to `onMark`, to put sequences in at the place of the mark. */
  insert(sequences: string): void {
    this.take(sequences);
  }

  forgetMoves(): void {
    this.display.addressed = false;
    this.display.movedUp = false;
  }

  dispose(): void {
    if (this.model instanceof Emulator) this.model.dispose();
  }

  private take(text: string): void {
    let done = 0;
    for (const { 0: sequence, index } of unusualIn(text)) {
      this.undrawn += text.slice(done, index);
      done = index + sequence.length;
      this.interpret(sequence);
    }
    this.undrawn += text.slice(done);
    this.draw();
  }

  private interpret(text: string): void {
    // A full screen is mostly these, which need no clamping.
    if (PLACES_CURSOR.test(text)) {
      this.undrawn += text;
      this.display.addressed = true;
      return;
    }
    const sequence = readSequence(text, Math.max(this.size.rows, this.size.cols));
    if (sequence.type === 'draw') this.queueDrawing(sequence.text);
    else if (sequence.type === 'modes') for (const mode of sequence.modes) this.setMode(mode, sequence.on);
    else this.takeMessage(text);
  }

  /** A sequence that draws nothing: a mark, a query, or one that means nothing here. */
  private takeMessage(text: string): void {
    const { onMark, onStartMark, onReply } = this.options;
    const mark = readMark(text);
    if (mark || text === START_MARK) this.draw();
    if (mark) onMark?.(mark);
    else if (text === START_MARK) onStartMark?.();
    else if (onReply) {
      const reply = replyTo(text, { size: this.size, cursor: () => this.cursor() });
      if (reply) onReply(reply);
    }
  }

  private queueDrawing(text: string): void {
    if (text === RESET) for (const mode of [...INPUT_MODES, 1049]) this.setMode(mode, false);
    this.undrawn += text;
    this.hasHadRegion ||= text.endsWith('r');
    if (/^\x1b\[4[hl]$/.test(text)) this.inserts = text.endsWith('h');
    if (/^\x1b\[.*[Hfd]$/.test(text)) this.display.addressed = true;
    else if (/[AFM]$/.test(text)) this.display.movedUp = true;
    // A program that measures the screen, or writes a status line, and then restores the cursor has not taken over.
    else if (/[7s]$/.test(text)) this.wasAddressedAtSave = this.display.addressed;
    else if (/[8u]$/.test(text)) this.display.addressed &&= this.wasAddressedAtSave;
  }

  private setMode(mode: number, on: boolean): void {
    const { display } = this;
    if (INPUT_MODES.includes(mode)) this.inputModes[on ? 'add' : 'delete'](mode);
    // What was printed under the old mode is drawn under it.
    if (mode === 1 || mode === 2004) this.drawAll();
    if (mode === 1) display.applicationCursor = on;
    else if (mode === 25) display.cursorHidden = !on;
    else if (MOUSE.includes(mode)) display.mouse = on;
    else if (mode === 2004) this.setBracketedPaste(on);
    else if (ALTERNATE_SCREEN.includes(mode)) this.switchScreen(on);
    // On the normal screen wrapping stays on, or the end of a wide line would be lost.
    else if (mode === AUTO_WRAP && display.alternate) this.undrawn += on ? '\x1b[?7h' : '\x1b[?7l';
  }

  private setBracketedPaste(on: boolean): void {
    const { display } = this;
    if (on && !display.bracketedPaste) display.beforeEditor = this.view().line;
    display.bracketedPaste = on;
  }

  private switchScreen(alternate: boolean): void {
    const { display } = this;
    if (alternate !== display.alternate) this.undrawn += alternate ? '\x1b[?1049h' : '\x1b[?1049l\x1b[?7h';
    display.alternate = alternate;
    display.addressed = false;
  }

  private draw(): void {
    const text = this.undrawn;
    if (!text) return;
    this.undrawn = '';
    this.cachedView = undefined;
    const rest = this.model instanceof PlainScreen ? this.model.write(text) : text;
    if (rest) this.emulator().write(rest);
  }

  /** With a return that the plain screen still owes, whose effect depends on the modes. */
  private drawAll(): void {
    this.draw();
    if (this.model instanceof PlainScreen && this.model.lineState.owesReturn) this.emulator();
  }

  private emulator(): Emulator {
    if (this.model instanceof Emulator) return this.model;
    // Line editors and pagers, which set these modes, know where their text wraps.
    const countsRows = (): boolean => this.display.bracketedPaste || this.display.applicationCursor;
    const emulator = new Emulator(this.size, this.options.lineFeedReturns ?? false, this.options, countsRows);
    emulator.takeOver(this.model);
    this.model = emulator;
    this.cachedView = undefined;
    return emulator;
  }
}
