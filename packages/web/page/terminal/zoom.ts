import type { Terminal } from '@xterm/xterm';
import { byId } from '../dom.js';
import { type Area, drawnArea, hasBox, unionOf, wholeOf } from './drawn-area.js';

/** In pixels. The screen is scaled by its font, since xterm.js would misplace the pointer under a transform. */
const FONT = { smallest: 2, readable: 11, usual: 14, largest: 32, step: 0.25 };
const CURSOR_MODE = 25;
const BUTTON_FACTOR = 1.3;
const NARROW_PX = 600;
const REFIT_MS = 100;
/** Text that has gone frees its room only after this much quiet, and only if that gains this much. */
const SHRINK = { afterMs: 1500, gain: 1.2 };

export interface Point {
  x: number;
  y: number;
}

/** How large the screen is drawn, and which part of it is in sight. It fits as much of the text as can be read, until the person zooms. */
export class Zoom {
  private readonly canvas = document.createElement('canvas').getContext('2d');
  /** The font size that the person has chosen. Output then moves nothing. */
  private chosen: number | undefined;
  /** The person wants all of the text in sight, however small. */
  private showsAll = false;
  /** Some of the text is out of sight, since all of it could not be read. */
  private isCropped = false;
  /** The area and the cursor's row for which a cropped view was placed. In between, the person may pan. */
  private placedFor: { area?: string; row?: number } = {};
  private isCursorHidden = false;
  private area: Area | undefined;
  /** A point of the screen, in cells, that has to stay at a point of the frame while the size changes. */
  private anchor: { cell: Point; at: Point } | undefined;
  private refitTimer: ReturnType<typeof setTimeout> | undefined;
  private shrinkTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly frame: HTMLElement,
    private readonly terminal: Terminal,
  ) {
    new ResizeObserver(() => this.apply()).observe(frame);
    frame.addEventListener('scroll', () => this.markCutEdge());
    for (const final of ['h', 'l'])
      terminal.parser.registerCsiHandler({ prefix: '?', final }, (modes) => {
        if (modes.includes(CURSOR_MODE)) this.isCursorHidden = final === 'l';
        return false;
      });
    terminal.buffer.onBufferChange(() => this.forgetArea());
    terminal.onResize(() => this.forgetArea());
    byId('zoom-in').onclick = () => this.scale(BUTTON_FACTOR);
    byId('zoom-out').onclick = () => this.scale(1 / BUTTON_FACTOR);
    byId('zoom-fit').onclick = () => this.fit(Boolean(this.chosen) || !this.showsAll);
  }

  /** The size that would fill the frame with text that can be read. */
  get fillingSize(): { rows: number; cols: number } {
    const { offsetWidth, offsetHeight } = this.frame;
    const { x, y } = this.cellAt(offsetWidth < NARROW_PX ? FONT.readable : FONT.usual);
    return { rows: Math.floor(offsetHeight / y), cols: Math.floor(offsetWidth / x) };
  }

  /** For once the terminal has its element, which gets a new size a moment after its font does. */
  observe(screen: Element): void {
    new ResizeObserver(() => this.place()).observe(screen);
  }

  /** For a screen that has been emptied. */
  reset(): void {
    this.isCursorHidden = false;
    this.fit();
  }

  fit(showsAll = false): void {
    Object.assign(this, { showsAll, chosen: undefined, placedFor: {} });
    this.forgetArea();
    this.refit();
  }

  noteOutput(): void {
    this.refitTimer ??= setTimeout(() => this.refit(), REFIT_MS);
  }

  /** `around` is a point of the window. */
  scale(factor: number, around?: Point): void {
    const { frame } = this;
    const { left, top } = frame.getBoundingClientRect();
    const at = around ? { x: around.x - left, y: around.y - top } : this.middle;
    const { x, y } = this.drawnCell;
    const least = Math.min(this.fontFor(wholeOf(this.terminal)), FONT.readable);
    this.anchor = { at, cell: { x: (frame.scrollLeft + at.x) / x, y: (frame.scrollTop + at.y) / y } };
    this.chosen = Math.min(Math.max((this.chosen ?? this.font) * factor, least), FONT.largest);
    this.apply();
  }

  /** Says whether the view could move at all. */
  pan(cols: number, rows: number): boolean {
    const { frame } = this;
    const [{ x, y }, before] = [this.drawnCell, frame.scrollLeft + frame.scrollTop];
    if (this.mayPan) frame.scrollBy(cols * x, rows * y);
    return frame.scrollLeft + frame.scrollTop !== before;
  }

  get showsBox(): boolean {
    return hasBox(this.terminal);
  }

  get canPanUp(): boolean {
    return (this.chosen !== undefined || (this.isCropped && this.isPainted)) && this.frame.scrollTop > 0;
  }

  /** For one who types. */
  showCursor(): void {
    const { frame } = this;
    const { cursorX, cursorY } = this.terminal.buffer.active;
    const { x, y } = this.drawnCell;
    const nearest = (now: number, from: number, to: number, room: number): number =>
      Math.min(Math.max(now, to - room), from);
    if (!this.mayPan) return;
    frame.scrollLeft = nearest(frame.scrollLeft, (cursorX - 8) * x, (cursorX + 4) * x, frame.clientWidth);
    frame.scrollTop = nearest(frame.scrollTop, cursorY * y, (cursorY + 2) * y, frame.clientHeight);
  }

  /** top paints the normal screen. Like any such program it takes the arrow keys, and hides its cursor. */
  private get isPainted(): boolean {
    const { buffer, modes } = this.terminal;
    return buffer.active.type === 'alternate' || (this.isCursorHidden && modes.applicationCursorKeysMode);
  }

  private get mayPan(): boolean {
    return this.chosen !== undefined || this.isCropped;
  }

  private get font(): number {
    return this.terminal.options.fontSize ?? FONT.usual;
  }

  private get drawnCell(): Point {
    const { element, cols, rows } = this.terminal;
    return { x: (element?.offsetWidth ?? 0) / cols || 1, y: (element?.offsetHeight ?? 0) / rows || 1 };
  }

  /** Of a box, that is its centre. Lines of output are read from the left, at the cursor. */
  private get middle(): Point {
    const { clientWidth, clientHeight, scrollTop } = this.frame;
    const { type, cursorY } = this.terminal.buffer.active;
    const cursor = Math.min(Math.max((cursorY + 1) * this.drawnCell.y - scrollTop, 0), clientHeight);
    if (this.showsBox) return { x: clientWidth / 2, y: clientHeight / 2 };
    return { x: 0, y: type === 'normal' && cursor > clientHeight / 2 ? cursor : 0 };
  }

  /** As xterm.js measures one. */
  private cellAt(font: number): Point {
    const { canvas } = this;
    if (!canvas) return { x: font, y: 2 * font };
    canvas.font = `${font}px ${this.terminal.options.fontFamily}`;
    const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = canvas.measureText('W');
    const height = Math.ceil((fontBoundingBoxAscent + fontBoundingBoxDescent) * devicePixelRatio);
    return { x: width, y: height / devicePixelRatio };
  }

  private fontFor({ left, top, right, bottom }: Area): number {
    const { offsetWidth, offsetHeight } = this.frame;
    const fits = ({ x, y }: Point): boolean =>
      (right - left) * x <= offsetWidth && (bottom - top) * y <= offsetHeight;
    let font = FONT.usual;
    while (font > FONT.smallest && !fits(this.cellAt(font))) font -= FONT.step;
    return font;
  }

  private forgetArea(): void {
    this.area = undefined;
    this.noteOutput();
  }

  private refit(): void {
    clearTimeout(this.refitTimer);
    clearTimeout(this.shrinkTimer);
    this.refitTimer = undefined;
    if (this.chosen) return;
    const drawn = drawnArea(this.terminal);
    this.area = unionOf(this.area ?? drawn, drawn);
    this.apply();
    if (this.fontFor(drawn) >= (this.isCropped ? this.font : SHRINK.gain * this.font))
      this.shrinkTimer = setTimeout(() => this.fit(this.showsAll), SHRINK.afterMs);
  }

  /** A screen that can be read as a whole is shown whole, so that its scale never changes. */
  private get fitted(): Area {
    const whole = wholeOf(this.terminal);
    return this.fontFor(whole) >= FONT.readable ? whole : (this.area ?? whole);
  }

  private apply(): void {
    const { frame, chosen } = this;
    if (frame.offsetWidth === 0) return;
    const fitting = this.fontFor(this.fitted);
    this.isCropped = !chosen && !this.showsAll && fitting < FONT.readable;
    frame.classList.toggle('zoomed', this.mayPan);
    byId('zoom-fit').setAttribute('aria-pressed', String(!this.mayPan));
    const own = this.isCropped ? FONT.readable : fitting;
    this.terminal.options.fontSize = chosen ? Math.round(chosen / FONT.step) * FONT.step : own;
    this.place();
  }

  /** Text is read from its left, a full screen from its top, and lines of output at the cursor. */
  private placeCropped(): void {
    const { frame, placedFor } = this;
    const { x, y } = this.drawnCell;
    const { left, top } = this.fitted;
    const { cursorY } = this.terminal.buffer.active;
    const area = JSON.stringify([this.isPainted, left, top, x, frame.offsetHeight]);
    const isNew = area !== placedFor.area;
    if (isNew) frame.scrollTo(left * x, top * y);
    if (!this.isPainted && (isNew || cursorY !== placedFor.row))
      frame.scrollTop = Math.max((cursorY + 2) * y - frame.clientHeight, top * y);
    this.placedFor = { area, row: cursorY };
  }

  private place(): void {
    const { frame, anchor } = this;
    const { x, y } = this.drawnCell;
    const { left, top, right, bottom } = this.fitted;
    if (this.isCropped) this.placeCropped();
    else if (!this.chosen)
      frame.scrollTo(
        ((left + right) * x - frame.clientWidth) / 2,
        ((top + bottom) * y - frame.clientHeight) / 2,
      );
    else if (anchor) frame.scrollTo(anchor.cell.x * x - anchor.at.x, anchor.cell.y * y - anchor.at.y);
    if (Math.abs(x - this.cellAt(this.font).x) < 0.05) this.anchor = undefined;
    this.markCutEdge();
  }

  /** A phone and a Mac show no scroll bar. */
  private markCutEdge(): void {
    const { scrollLeft, clientWidth } = this.frame;
    const { right } = this.area ?? wholeOf(this.terminal);
    byId('screen-panel').classList.toggle(
      'goes-on',
      this.mayPan && right * this.drawnCell.x > scrollLeft + clientWidth + 1,
    );
  }
}
