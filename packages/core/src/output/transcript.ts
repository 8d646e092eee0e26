/**
 * One reader's view of a terminal: its text without prompts, echoes and farewells. It follows the terminal
 * for as long as that lives, so what comes between two calls is kept for the next.
 */
import { type CommandPrompt, isAtPrompt } from '../detect/situation.js';
import { ENTER } from '../input/encode.js';
import { LINE_PADDING } from '../known-programs.js';
import type { Screen } from '../screen/screen.js';
import { replyIn, type Typing } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';
import { lastWords } from '../text.js';
import type { AwaitedText } from './awaited-text.js';
import { type Delivered, Destination, type Listeners } from './destination.js';
import { Echo } from './echo.js';
import { keptOfFarewell, MAX_FAREWELL, type Parting } from './farewell.js';
import { Handover } from './handover.js';
import type { OutputFiles } from './output-file.js';

/** Ticks for which a line must stand unchanged before it is streamed. */
const SETTLING_TICKS = { plain: 1, redrawing: 8 };

/** More than the widest terminal. It bounds the pattern's work. */
const MAX_PADDING = 1024;

/** How one call wants its text. */
export interface Wishes extends Listeners {
  cap: number;
  keepsPrompts: boolean;
  /** The call has something to type, so what comes before a first prompt is a preamble. */
  willType: boolean;
  awaited?: AwaitedText;
}

export class Transcript {
  private readonly screen: Screen;
  private readonly destination: Destination;
  private wishes: Pick<Wishes, 'keepsPrompts' | 'awaited'> = { keepsPrompts: false };
  private handover = new Handover();
  private echo: Echo | undefined;
  private farewell: string | undefined;
  private settling = { text: '', ticks: 0 };
  /** The command prompt on whose line keys are being typed. */
  private keysAt: CommandPrompt | undefined;
  /** A line was typed at a command prompt, or a call ended at one: nothing later is a preamble. */
  private pastGreeting = false;
  private endsLine = true;
  private sealed = false;

  constructor(
    private readonly terminal: Terminal,
    files: OutputFiles,
  ) {
    this.screen = terminal.screen;
    this.destination = new Destination(files);
    terminal.listen({
      onTyping: (typing) => this.follow(typing),
      onFinal: (text) => {
        const { settling } = this;
        settling.text = settling.text.startsWith(text) ? settling.text.slice(text.length) : '';
        this.pass(this.handover.ofFinal(text));
      },
      onCleared: () => {
        this.handover = new Handover();
      },
      onStartMark: () => {
        this.handover.ofVisible(this.screen.rest());
        this.destination.restart();
      },
    });
  }

  /** Serves one call, until the function that it returns is called. */
  open(wishes: Wishes): () => void {
    const { keepsPrompts, awaited, cap, willType } = wishes;
    this.wishes = { keepsPrompts, awaited };
    awaited?.add(this.destination.soFar());
    this.destination.open(cap, wishes, willType && !this.pastGreeting && !keepsPrompts);
    return () => {
      this.wishes = { keepsPrompts };
      this.destination.detach();
    };
  }

  /** The call's text. The next result starts on a new line, whatever this one ends with. */
  finish(): Delivered {
    this.endsLine = true;
    return this.destination.finish();
  }

  /** No line is waiting for a first prompt, so a stream need not wait for one either. */
  expectNoPreamble(): void {
    this.destination.stopHolding();
  }

  /** Hands on all before a command prompt, and passes over the prompt itself. */
  reachPrompt({ lead }: Pick<CommandPrompt, 'lead'>): void {
    const { above, line } = this.screen.view();
    if (this.handover.length >= (above + line).length && !this.handover.peek(above + line)) return;
    const { keepsPrompts, awaited } = this.wishes;
    const before = this.handover.peek(above + lead);
    const prompt = this.handover.ofVisible(above + line).slice(before.length);
    const padding = keepsPrompts ? '' : (LINE_PADDING.exec(before.slice(-MAX_PADDING))?.[0] ?? '');
    this.pass(before.slice(0, before.length - padding.length));
    this.part('went-on');
    this.echo = undefined;
    awaited?.add(prompt);
    if (keepsPrompts) this.emit(prompt);
  }

  /** For a call that ends at a prompt. */
  restAt(prompt: CommandPrompt): void {
    this.reachPrompt(prompt);
    this.pastGreeting = true;
  }

  /** Settles what becomes of the text that followed an end-of-file. */
  part(parting: Parting): void {
    const { farewell } = this;
    this.farewell = undefined;
    if (farewell) this.emit(keptOfFarewell(farewell, parting));
  }

  /** Hands on all that is on the screen. Lines from `repeatFrom` on are given even if they were before. */
  flush(repeatFrom?: number): void {
    const rest = this.screen.rest();
    if (repeatFrom !== undefined) this.handover.forgetAfter(repeatFrom);
    this.pass(this.handover.ofVisible(rest));
    if (this.screen.display.alternate) this.passScreen();
  }

  /** For a full-screen program, which may have painted over the normal screen. */
  flushScreen(): void {
    const fresh = this.handover.ofVisible(this.screen.rest());
    if (this.screen.display.alternate) this.pass(fresh);
    this.passScreen();
  }

  /** Nothing that is printed from now on is handed on. */
  seal(): void {
    this.sealed = true;
  }

  /** Drops what no call has taken, and its file. */
  discard(): void {
    this.seal();
    this.destination.restart();
  }

  /** Called at a steady rate while streaming. A line that has stood for a while is taken as final. */
  tick(): void {
    const { display } = this.screen;
    const { above } = this.screen.view();
    const needed = display.cursorHidden || display.movedUp ? SETTLING_TICKS.redrawing : SETTLING_TICKS.plain;
    if (this.settling.text && ++this.settling.ticks < needed) return;
    const lines = above.split(/(?<=\n)/);
    const earlier = this.settling.text.split(/(?<=\n)/);
    const changed = lines.findIndex((line, index) => line !== earlier[index]);
    const settled = (changed < 0 ? lines : lines.slice(0, changed)).join('');
    if (settled.length > this.handover.length) this.pass(this.handover.ofVisible(settled));
    this.settling = { text: above, ticks: 0 };
  }

  /** What is on the screen and has not been handed on. */
  unread(): string {
    const { screen } = this;
    return screen.display.alternate ? screen.text() : this.handover.peek(screen.rest());
  }

  latestLine(): string {
    const { screen } = this;
    return this.terminal.redactor.hide(lastWords(screen.display.alternate ? screen.text() : screen.rest()));
  }

  private follow(typing: Typing): void {
    const opened = replyIn(typing);
    if (opened) this.startReply(opened.to.kind === 'password' ? '' : opened.reply);
    else if (typing.type === 'key') this.followKey(typing);
    else if (typing.type === 'line') {
      this.leavePrompt(typing.at, typing.text);
      this.wishes.awaited?.expectEcho(typing.text);
    } else if (typing.type === 'end-of-file' && typing.lead !== undefined) {
      this.reachPrompt({ lead: typing.lead });
      if (!this.wishes.keepsPrompts) this.farewell ??= '';
    }
  }

  /** If the program asked as it was leaving, what it printed was no farewell. */
  private startReply(echoed: string): void {
    if (this.farewell !== undefined) {
      this.flush();
      this.part('failed');
    }
    this.wishes.awaited?.expectEcho(echoed);
  }

  private followKey({ key, at }: Typing & { type: 'key' }): void {
    if (at && isAtPrompt(at)) {
      this.keysAt = at;
      this.endGreeting(at);
    } else if (this.terminal.history.latest.newlines > 0 || at?.kind !== 'question') this.keysAt = undefined;
    if (this.keysAt && key.bytes.endsWith(ENTER)) {
      this.leavePrompt({ ...this.keysAt, lead: '' }, key.isText ? key.bytes : '');
      this.screen.forgetMoves();
    }
    if (key.isText && at?.kind !== 'password' && at?.kind !== 'screen')
      this.wishes.awaited?.expectEcho(key.bytes);
  }

  private endGreeting(prompt: CommandPrompt): void {
    this.reachPrompt(prompt);
    if (!this.pastGreeting && !this.wishes.keepsPrompts) this.destination.endPreamble();
    this.pastGreeting = true;
  }

  private leavePrompt(prompt: CommandPrompt, typed: string): void {
    this.endGreeting(prompt);
    if (!this.wishes.keepsPrompts) this.echo = new Echo(prompt.prompt, this.terminal.redactor.hide(typed));
    this.keysAt = undefined;
  }

  private passScreen(): void {
    const text = this.screen.text();
    this.echo = undefined;
    this.pass(this.endsLine || !text ? text : `\n${text}`);
  }

  private pass(fresh: string): void {
    this.wishes.awaited?.add(fresh);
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
    this.destination.add(this.terminal.redactor.hide(text));
  }
}
