import { Cleaner } from '../text/cleaner.js';
import type { Size } from '../text/page.js';
import { LINE_PADDING } from '../waiting/known-programs.js';
import type { CommandPrompt } from '../waiting/situation.js';
import type { AwaitedText } from './awaited-text.js';
import type { Destination } from './destination.js';
import { Echo } from './echo.js';
import { keptOfFarewell, MAX_FAREWELL, type Parting } from './farewell.js';
import { Handover } from './handover.js';
import { lastWords } from './lines.js';
import { Secrets } from './secrets.js';

/** Ticks for which a line must stand unchanged before it is streamed. */
const SETTLING_TICKS = { plain: 1, redrawing: 8 };

/** More than the widest terminal. It bounds the pattern's work. */
const MAX_PADDING = 1024;

/** Edits a terminal's text into what the caller gets: no prompts, echoes, farewells or passwords. */
export class Transcript {
  readonly cleaner: Cleaner;
  readonly secrets = new Secrets();
  /** The caller asked for the transcript view. */
  keepsPrompts = false;
  awaited: AwaitedText | undefined;
  private handover = new Handover();
  private echo: Echo | undefined;
  private farewell: string | undefined;
  private settling = { text: '', ticks: 0 };
  private endsLine = true;
  private sealed = false;

  constructor(
    size: Size,
    private readonly destination: Destination,
    onReply: (reply: string) => void,
  ) {
    this.cleaner = new Cleaner({
      size,
      onReply,
      onFinal: (text) => {
        const { settling } = this;
        settling.text = settling.text.startsWith(text) ? settling.text.slice(text.length) : '';
        this.pass(this.handover.ofFinal(text));
      },
      onCleared: () => {
        this.handover = new Handover();
      },
      onStartMark: () => {
        this.handover.ofVisible(this.cleaner.rest());
        destination.restart();
      },
    });
  }

  /** Hands on all before a command prompt, and passes over the prompt itself. */
  reachPrompt({ lead }: Pick<CommandPrompt, 'lead'>, isPreamble = false): void {
    const { above, line } = this.cleaner.view();
    if (this.handover.length < (above + line).length || this.handover.peek(above + line)) {
      const before = this.handover.peek(above + lead);
      const prompt = this.handover.ofVisible(above + line).slice(before.length);
      const padding = this.keepsPrompts ? '' : (LINE_PADDING.exec(before.slice(-MAX_PADDING))?.[0] ?? '');
      this.pass(before.slice(0, before.length - padding.length));
      this.part('went-on');
      this.echo = undefined;
      this.awaited?.add(prompt);
      if (this.keepsPrompts) this.emit(prompt);
    }
    this.destination.add(this.secrets.release());
    if (isPreamble && !this.keepsPrompts) this.destination.endPreamble();
  }

  expectEcho({ prompt }: CommandPrompt, typed: string): void {
    if (!this.keepsPrompts) this.echo = new Echo(prompt, typed);
  }

  /** Holds what follows until `part` says whether it matters. */
  expectFarewell(): void {
    if (!this.keepsPrompts) this.farewell ??= '';
  }

  /** The program asked something as it left, so what it printed was no farewell. */
  keepFarewell(): void {
    if (this.farewell === undefined) return;
    this.flush();
    this.part('failed');
  }

  part(parting: Parting): void {
    const { farewell } = this;
    this.farewell = undefined;
    if (farewell) this.emit(keptOfFarewell(farewell, parting));
  }

  /** Hands on all that is on the screen. Lines from `repeatFrom` on are given even if they were before. */
  flush(repeatFrom?: number): void {
    const rest = this.cleaner.rest();
    if (repeatFrom !== undefined) this.handover.forgetAfter(repeatFrom);
    this.pass(this.handover.ofVisible(rest));
    if (this.cleaner.display.alternate) this.passScreen();
  }

  /** For a full-screen program, which may have painted over the normal screen. */
  flushScreen(): void {
    const fresh = this.handover.ofVisible(this.cleaner.rest());
    if (this.cleaner.display.alternate) this.pass(fresh);
    this.passScreen();
  }

  /** Nothing that is printed from now on is handed on. */
  seal(): void {
    this.sealed = true;
  }

  /** The next result starts on a new line, whatever this one ends with. */
  endResult(): void {
    this.destination.add(this.secrets.release());
    this.endsLine = true;
  }

  /** Called at a steady rate while streaming. A line that has stood for a while is taken as final. */
  tick(): void {
    const { display } = this.cleaner;
    const { above } = this.cleaner.view();
    const needed = display.cursorHidden || display.movedUp ? SETTLING_TICKS.redrawing : SETTLING_TICKS.plain;
    if (this.settling.text && ++this.settling.ticks < needed) return;
    const lines = above.split(/(?<=\n)/);
    const earlier = this.settling.text.split(/(?<=\n)/);
    const changed = lines.findIndex((line, index) => line !== earlier[index]);
    const settled = (changed < 0 ? lines : lines.slice(0, changed)).join('');
    if (settled.length > this.handover.length) this.pass(this.handover.ofVisible(settled));
    this.settling = { text: above, ticks: 0 };
  }

  hasAwaitedText(): boolean {
    const { cleaner } = this;
    if (!this.awaited) return false;
    return this.awaited.isSeen(
      cleaner.display.alternate ? cleaner.screen() : this.handover.peek(cleaner.rest()),
    );
  }

  latestLine(): string {
    const { cleaner } = this;
    return this.secrets.hide(lastWords(cleaner.display.alternate ? cleaner.screen() : cleaner.rest()));
  }

  private passScreen(): void {
    const screen = this.cleaner.screen();
    this.echo = undefined;
    this.pass(this.endsLine || !screen ? screen : `\n${screen}`);
  }

  private pass(fresh: string): void {
    this.awaited?.add(fresh);
    const text = this.echo?.removeFrom(fresh) ?? fresh;
    if (this.echo?.done) this.echo = undefined;
    if (this.farewell === undefined) {
      this.emit(text);
      return;
    }
    this.farewell += text;
    if (this.farewell.length > MAX_FAREWELL) this.part('went-on');
  }

  private emit(text: string): void {
    if (!text || this.sealed) return;
    this.endsLine = text.endsWith('\n');
    this.destination.add(this.secrets.hidePiece(text));
  }
}
