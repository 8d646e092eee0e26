/**
 * A terminal's text as a reader wants it: without prompts, echoes and exit messages. The transcript follows the terminal
 * for as long as that lives, and writes the text to its journal, from which call-output.ts gives each call what is new.
 */

import { type Notice, notice } from '../../notices.js';
import { linePadding } from '../../programs/prompts.js';
import { compacted } from '../../screen/compact.js';
import { surelyFits } from '../../screen/line.js';
import { type Mark, outputBeforePrompt } from '../../screen/marks.js';
import type { Screen } from '../../screen/screen.js';
import type { Journal } from '../../storage/journal.js';
import type { Span } from '../../storage/span.js';
import { firstLine, HIDDEN } from '../../text.js';
import type { Command } from '../commands/commands.js';
import type { EnteredLine } from '../commands/line-model.js';
import { type CommandPrompt, isAtPrompt, type Question } from '../detect/situation.js';
import type { Arrival } from '../echo/draft.js';
import { ENTER } from '../keyboard/encode.js';
import { replyIn, type Typing } from '../keyboard/typing.js';
import type { TerminalEvent, TypingEvent } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';
import { amidEcho, endOfEcho } from './amid-echo.js';
import { CallOutput, type Listeners } from './call-output.js';
import { CommandRecords } from './command-records.js';
import { EmittedText } from './emitted-text.js';
import { PaneLines } from './pane-lines.js';
import { PromptFilter } from './prompt-filter.js';
import { SentScreens } from './sent-screens.js';
import { StableLines } from './stable-lines.js';
import { StepLog } from './step-log.js';
import { UnendedPrompt } from './unended-prompt.js';
import { UnfinishedWork } from './unfinished-work.js';

/** More than the widest terminal. It bounds the pattern's work. */
const MAX_PADDING = 1024;

/** How one call wants its text. */
export interface OutputOptions extends Listeners {
  cap: number;
  keepsPrompts: boolean;
  onlyChanges: boolean;
  /** It is read back from the journal, even if the result keeps none of it. */
  isSearched: boolean;
  caller: string;
  /** The call has something to type, so what comes before a first prompt is a preamble. */
  willType: boolean;
}

/** An offset in the journal, with what stood on the screen then: text that will reach the journal, and a full screen's rows. */
export interface TextPlace {
  position: number;
  text: string;
  rows: Set<string>;
}

type PromptPlace = Pick<CommandPrompt, 'outputBefore'> & Partial<CommandPrompt>;

function withoutPadding(text: string, cols: number): string {
  const end = text.slice(-MAX_PADDING);
  const padding = / \n?$/.test(end) ? (linePadding(cols).exec(end)?.[0] ?? '') : '';
  // zsh pads by a row's width, so any more blanks are the command's own.
  return text.slice(
    0,
    text.length - (padding.startsWith(' ') ? Math.min(padding.length, cols) : padding.length),
  );
}

function withoutLast(prompt: string, text: string): string {
  const at = `\n${text}`.lastIndexOf(`\n${prompt}`);
  return at < 0 ? text : text.slice(0, at) + text.slice(at + prompt.length).replace(/^ *\n?/, '');
}

export class Transcript {
  readonly unfinished = new UnfinishedWork();
  readonly steps: StepLog;
  private readonly commands: CommandRecords;
  private readonly screen: Screen;
  private readonly output: CallOutput;
  private readonly paneLines: PaneLines;
  private readonly filter = new PromptFilter((text) => this.emit(text));
  private readonly stableLines = new StableLines();
  private readonly notices = new Set<Notice>();
  private hasBadBytes = false;
  private readonly sentScreens = new SentScreens();
  /** Of the call that is being served. */
  private reader = { caller: '', onlyChanges: false, hasScreen: false };
  private lastNotices: Notice[] = [];
  private keepsPrompts = false;
  /** The latest that a shell has shown during this call. It is passed over as soon as it is drawn. */
  private markedPrompt = '';
  private readonly unendedPrompt = new UnendedPrompt();
  private emitted = new EmittedText();
  /** The line that a shell has been given, and has not started to run. */
  private typed: string | undefined;
  /** A line was typed at a command prompt, or a call ended at one: nothing later is a preamble. */
  private pastGreeting = false;
  private isPersonsTurn = false;
  private endsLine = true;
  private sealed = false;
  /** Where a call's first typing found the text. */
  typingBegan: TextPlace | undefined;
  private lastTypingBegan: TextPlace | undefined;

  constructor(
    private readonly terminal: Terminal,
    readonly journal: Journal,
  ) {
    this.screen = terminal.screen;
    this.output = new CallOutput(journal);
    this.commands = new CommandRecords(journal);
    this.paneLines = new PaneLines(terminal);
    this.steps = new StepLog(terminal, journal);
    terminal.listen((event) => {
      this.follow(event);
      this.steps.follow(event);
    });
  }

  /** Whether the echo of a line at a prompt is left out of the text. */
  get dropsEcho(): boolean {
    return !this.keepsPrompts && !this.screen.display.alternate;
  }

  /** What another caller has read of this one's unfinished work is unread again. */
  rewindFor(caller: string): void {
    const position = this.unfinished.arrive(caller, this.output.position);
    if (position !== undefined && position < this.output.position) this.output.rewind(position);
  }

  /** Gives this caller's command, if that has ended and another's has followed it. */
  tellIfOvertaken(caller: string): Command | undefined {
    const command = this.unfinished.overtaken(caller);
    this.addNotice(command && notice('ownCommandEnded', command.text, command.status));
    return command;
  }

  /** Serves one call, until `detach`. */
  async open(options: OutputOptions): Promise<void> {
    const { keepsPrompts, cap, willType, isSearched, caller, onlyChanges } = options;
    this.reader = { caller, onlyChanges, hasScreen: false };
    this.keepsPrompts = keepsPrompts;
    this.markedPrompt = '';
    this.lastNotices = [];
    await this.output.open(cap, options, {
      mayBePreamble: willType && !this.pastGreeting && !keepsPrompts,
      isSearched,
    });
  }

  detach(): void {
    this.reader = { caller: '', onlyChanges: false, hasScreen: false };
    this.output.detach();
  }

  /** The call's text, and how it differs from what was printed. The next result starts on a new line. */
  async finish(): Promise<Awaited<ReturnType<CallOutput['finish']>> & { notices: Notice[] }> {
    if (!this.reader.hasScreen) this.sentScreens.forget(this.reader.caller);
    this.addNotice(this.paneLines.notice());
    const notices = [...this.notices];
    this.lastNotices = [...notices];
    this.notices.clear();
    [this.lastTypingBegan, this.typingBegan] = [this.typingBegan, undefined];
    this.endsLine = true;
    this.steps.noteRead();
    const isOver =
      this.terminal.monitor.confirmed?.kind === 'command' || !this.terminal.isLive || this.terminal.wasEnded;
    this.unfinished.noteRead(this.reader.caller, isOver);
    const output = await this.output.finish();
    if (output.droppedBytes) notices.push(notice('bytesDropped', output.droppedBytes));
    return { ...output, notices };
  }

  /** For a call that has failed, or that `goesOn` after a dialog: what `finish` gave it, if anything, is the next call's. */
  putBack(goesOn = false): void {
    this.output.putBack();
    this.typingBegan = goesOn ? this.lastTypingBegan : undefined;
    for (const one of this.lastNotices.splice(0)) this.notices.add(one);
  }

  /** Something for the next result to say. */
  readonly addNotice = (added: Notice | undefined): void => {
    if (added) this.notices.add(added);
  };

  /** No line is waiting for a first prompt, so a stream need not wait for one either. */
  expectNoPreamble(): void {
    this.output.stopHolding();
  }

  /** Hands on all before a command prompt, and passes over the prompt itself. */
  reachPrompt({ kind, outputBefore, prompt = '', isMarked, isAboveLog }: PromptPlace): void {
    const { filter, emitted } = this;
    const { above, line } = this.screen.view();
    if (filter.holding === 'prompt') this.passOverUnendedPrompt();
    if (emitted.length >= (above + line).length && !emitted.peek(above + line)) return;
    // A theme may redraw its prompt at any time, which adds no line.
    const isRedrawn = isMarked && !outputBefore && !emitted.lacksLinesOf(above);
    const before = isRedrawn ? '' : emitted.peek(above + (isAboveLog ? line : outputBefore));
    const shown = emitted.ofVisible(above + line).slice(before.length);
    const output = isAboveLog ? withoutLast(prompt, before) : withoutPadding(before, this.screen.size.cols);
    this.filter.add(this.keepsPrompts ? before : output);
    if (filter.isProvedBy(prompt, kind)) {
      this.endPreamble();
      filter.confirm();
    } else filter.release(false);
    filter.expectNoEcho();
    if (this.keepsPrompts) this.emit(shown);
  }

  /** For a call that ends at a prompt. */
  restAt(prompt: CommandPrompt): void {
    this.reachPrompt(prompt);
    this.pastGreeting = true;
  }

  /** Lets go of all that is held back. Unless the program `hasFailed`, an exit message is left out. */
  settle(hasFailed: boolean): void {
    this.filter.release(hasFailed);
  }

  /** Hands on all that is on the screen. Lines from `repeatFrom` on are given even if they were before. */
  flush(repeatFrom?: number): void {
    const rest = this.screen.rest();
    if (repeatFrom !== undefined) this.emitted.forgetAfter(repeatFrom);
    const fresh = this.emitted.ofVisible(rest);
    // A menu pads its rows, to wipe what stood there.
    this.filter.add(repeatFrom === undefined ? fresh : fresh.replace(/(?<! ) +$/gm, ''));
    if (this.screen.display.alternate) this.passScreen();
  }

  /** For a full-screen program, which may have painted over the normal screen. */
  flushScreen(): void {
    const fresh = this.emitted.ofVisible(this.screen.rest());
    if (this.screen.display.alternate) this.filter.add(fresh);
    this.passScreen();
  }

  /** Nothing that is printed from now on is handed on. */
  seal(): void {
    this.sealed = true;
  }

  /** Frees the journal, and all that no call has taken. */
  close(): void {
    this.seal();
    this.journal.close();
  }

  /** Called at a steady rate while streaming. A line that has stood for a while is taken as final. */
  tick(): void {
    const settled = this.stableLines.tick(this.screen);
    if (settled.length <= this.emitted.length) return;
    this.filter.add(this.emitted.ofVisible(settled));
    if (this.filter.holding === 'trial') this.filter.release(false);
  }

  /** What is on the normal screen and not yet in the journal, with no echo. */
  pendingText(): string {
    const { screen, filter, emitted } = this;
    return this.terminal.hide(filter.peek(emitted.peek(screen.rest())));
  }

  /** A shell's prompt that this call has met, and that is in no text. */
  lastPrompt(): string {
    return this.terminal.hide(this.markedPrompt);
  }

  place(): TextPlace {
    return { position: this.journal.end, text: this.pendingText(), rows: new Set(this.fullScreenRows()) };
  }

  fullScreenRows(): string[] {
    return this.screen.display.alternate ? this.hiddenRows() : [];
  }

  /** The part of the journal that the last result has. */
  get lastResult(): Span | undefined {
    return this.output.lastResult;
  }

  /** The offset in the journal of the first text that no call has taken. */
  get unreadFrom(): number {
    return this.output.position;
  }

  /** Those of a screen's rows that are new to this caller. */
  unseenBy(caller: string, rows: string[]): string[] {
    return rows.length > 0 ? this.sentScreens.unseenBy(caller, rows) : [];
  }

  /** What is on the screen and not yet in the journal, but for a prompt. It changes nothing. */
  unjournalled(): string {
    const { screen, filter, emitted, terminal } = this;
    const situation = terminal.monitor.confirmed;
    const text = filter.peek(
      emitted.peek(
        situation && isAtPrompt(situation) ? screen.view().above + situation.outputBefore : screen.rest(),
      ),
    );
    const shown = screen.display.alternate
      ? `${text.replace(/[^\n]$/, '$&\n')}${compacted(this.terminal.hide(screen.text()))}`
      : text;
    return terminal.hide(this.endsLine || !screen.display.alternate ? shown : `\n${shown}`);
  }

  /** It draws no hint after a typed line, so what follows the echo is another job's output. */
  private get echoesPlainly(): boolean {
    const { modes, reader } = this.terminal;
    return modes.canonical || /(?:ash|ksh)$/.test(reader.hooks?.dialect ?? '');
  }

  private flushLines(): void {
    const { above } = this.screen.view();
    if (above.length > this.emitted.length) this.filter.add(this.emitted.ofVisible(above));
  }

  /** The agent does not know what a person typed, so their prompts and echoes are kept. */
  private followPerson(entersLine: boolean): void {
    this.filter.expectNoEcho();
    this.filter.release(true);
    this.pastGreeting = true;
    this.isPersonsTurn = true;
    this.addNotice(notice('personTyped'));
    // No call reads between a person's commands, and each record has to begin at its own text.
    if (entersLine && !this.screen.display.alternate) this.flushLines();
  }

  private follow(event: TerminalEvent): void {
    if (event.type === 'final') {
      this.stableLines.noteScrolledOff(event.text);
      this.filter.add(this.emitted.ofFinal(event.text));
    } else if (event.type === 'typing') this.followTyping(event);
    else if (event.type === 'draft' || event.type === 'draft-end') this.followDraft(event);
    else if (event.type === 'mark') this.followMark(event.mark);
    else if (event.type === 'command-end') this.commands.update(event.command);
    else if (event.type === 'notice') this.addNotice(event.notice);
    else if (event.type === 'dead-screen') this.flushScreen();
    else if (event.type === 'bad-bytes') this.hasBadBytes = true;
    else if (event.type === 'cleared') this.emitted = new EmittedText();
    else if (event.type === 'prompt-moved' || event.type === 'start-mark')
      this.emitted.ofVisible(this.screen.rest());
    if (event.type === 'start-mark') this.output.skip();
  }

  /** The text before a command has to be in the journal when that command's record begins. */
  private followTyping(event: TypingEvent): void {
    const { actor, line, command } = event;
    if (actor === 'person') this.followPerson(line !== undefined);
    else this.followAgent(event);
    this.markedPrompt = '';
    this.unfinished.noteTyping(event, this.terminal.line.caller);
    if (!command) return;
    if (this.paneLines.isAboutToGo) {
      this.addNotice(this.paneLines.notice());
      this.flushScreen();
    }
    this.paneLines.add(command);
    this.commands.update(command);
  }

  private followDraft(event: TerminalEvent & { type: 'draft' | 'draft-end' }): void {
    const { filter, screen } = this;
    if (screen.display.alternate && filter.holding !== 'echo') return;
    if (event.type === 'draft') {
      this.isPersonsTurn = false;
      this.reachPrompt(event.at);
      this.endPreamble();
      if (!this.keepsPrompts) filter.startHolding({ why: 'echo' });
    } else if (filter.holding === 'echo') {
      this.passOverEcho(event);
    }
  }

  private passOverEcho({ at, text, delivery }: TerminalEvent & { type: 'draft-end' }): void {
    const { filter, emitted, screen } = this;
    const { above, line } = screen.view();
    const fresh = emitted.peek(above + line);
    const below =
      delivery.type === 'whole' && !delivery.wasRetried ? fresh.length - endOfEcho(fresh, text) : 0;
    filter.add(emitted.ofVisible((above + line).slice(0, -below || undefined)));
    const lines = filter.confirm();
    const whole = lines.slice(0, lines.lastIndexOf('\n') + 1);
    if (whole) filter.add(amidEcho(whole, at.prompt, text, delivery.type === 'answered'));
    if (this.echoesPlainly && !whole && lines.startsWith(text))
      filter.add(lines.slice(text.length).trimEnd());
  }

  private followAgent({ typing, line, arrival }: TypingEvent): void {
    this.isPersonsTurn = false;
    const opened = replyIn(typing);
    if (opened) this.startReply(opened.to, opened.reply);
    else if (typing.type === 'key') this.followKey(typing, line);
    else if (typing.type === 'line' && !this.screen.display.alternate)
      this.leavePrompt(typing.at, typing.text, arrival);
    else if (typing.type === 'end-of-file' && typing.outputBefore !== undefined) {
      this.reachPrompt({ outputBefore: typing.outputBefore, ...this.terminal.turns.latest.restingAt });
      if (!this.keepsPrompts) this.filter.startHolding({ why: 'exit-message' });
    }
  }

  private followMark(mark: Mark): void {
    const { filter, typed } = this;
    if (this.screen.display.alternate || this.keepsPrompts || this.isPersonsTurn || filter.holding === 'echo')
      return;
    if (mark.type === 'prompt') {
      if (filter.holding === 'prompt') filter.release(false);
      this.reachPrompt({ outputBefore: outputBeforePrompt(mark, this.screen.view().line) });
      filter.startHolding({ why: 'prompt' });
    } else if (filter.holding === 'prompt') {
      // Marks in a file that is being printed come in line mode.
      if (mark.type === 'ready' && (mark.nonce || !this.terminal.modes.canonical)) this.passOverPrompt();
      else filter.release(false);
    }
    if (mark.type !== 'command' || typed === undefined) return;
    const fresh = this.emitted.ofVisible(this.screen.rest());
    // fish leaves a suggestion on the line if it came later than Enter.
    const isSuggestion = this.terminal.reader.hooks?.dialect === 'fish' && firstLine(fresh) === fresh;
    filter.addEcho(isSuggestion ? '' : fresh, typed);
    this.typed = undefined;
  }

  private passOverPrompt(): void {
    const { above, line } = this.screen.view();
    this.filter.add(this.emitted.ofVisible(above + line));
    this.markedPrompt = this.filter.confirm();
  }

  /** An empty last line shows that a job has printed after it. */
  private passOverUnendedPrompt(): void {
    if (this.screen.view().line.trim()) {
      this.passOverPrompt();
      this.emit(this.unendedPrompt.outputIn(this.markedPrompt, this.terminal.reader.hooks?.nonce));
    } else this.filter.release(false);
  }

  private startReply({ mayBePrompt }: Question, line: string): void {
    const { filter } = this;
    // If the program asked as it was leaving, what it printed was no exit message.
    if (filter.holding) this.filter.add(this.emitted.ofVisible(this.screen.view().above));
    filter.release(true);
    if (mayBePrompt === undefined || this.keepsPrompts) return;
    this.flushLines();
    filter.startHolding({ why: 'trial', prompt: mayBePrompt, line });
  }

  private followKey({ key, at }: Typing & { type: 'key' }, line: EnteredLine | undefined): void {
    if (at && isAtPrompt(at)) {
      this.reachPrompt(at);
      this.endPreamble();
    }
    if (line && key.bytes.endsWith(ENTER) && !this.screen.display.alternate)
      this.leavePrompt({ ...line.at, outputBefore: '' }, key.isText ? key.bytes : '');
  }

  private endPreamble(): void {
    if (!this.pastGreeting && !this.keepsPrompts) this.output.endPreamble();
    this.pastGreeting = true;
  }

  /** After an `arrival` the echo has passed, if there is any. An editor may still draw its line again at Enter. */
  private leavePrompt(prompt: CommandPrompt, typed: string, arrival?: Arrival): void {
    const hasPassed = arrival?.type === 'whole' || arrival?.type === 'outgrown';
    if (!hasPassed) this.reachPrompt(prompt);
    this.endPreamble();
    this.typed = arrival && !hasPassed ? '' : typed;
    const mayShowEnd = !surelyFits(`${prompt.prompt} ${typed}   `, this.screen.size.cols);
    if (!this.keepsPrompts)
      this.filter.expectEcho(prompt, this.typed, { hasPassed, mayShowEnd, isPlain: this.echoesPlainly });
  }

  /** A secret may run over several rows, so it is hidden before they are parted. */
  private hiddenRows(): string[] {
    return this.terminal.hide(this.screen.rows().join('\n')).split('\n');
  }

  private passScreen(): void {
    const { reader } = this;
    const changes = this.sentScreens.send(reader.caller, this.hiddenRows());
    const text = reader.onlyChanges ? changes : compacted(this.terminal.hide(this.screen.text()));
    reader.hasScreen = true;
    this.filter.expectNoEcho();
    this.filter.release(true);
    const from = this.journal.end;
    this.filter.add(this.endsLine || !text ? text : `\n${text}`);
    this.steps.noteScreen(from);
  }

  private emit(edited: string): void {
    if (!edited || this.sealed) return;
    const { redactor } = this.terminal.secrets;
    const text = redactor.hide(edited);
    if (redactor.hasHidden && text.includes(HIDDEN)) this.addNotice(notice('passwordHidden'));
    if (this.hasBadBytes && text.includes('\ufffd')) this.addNotice(notice('notUtf8'));
    this.endsLine = text.endsWith('\n');
    this.output.add(text);
  }
}
