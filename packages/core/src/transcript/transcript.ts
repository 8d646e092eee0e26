/**
 * A terminal's text as a reader wants it: without prompts, echoes and exit messages. The transcript follows the terminal
 * for as long as that lives, and writes the text to its journal, from which call-output.ts gives each call what is new.
 */
import { type CommandPrompt, isAtPrompt, type Question } from '../detect/situation.js';
import { linePadding } from '../programs/prompts.js';
import { leadOf, type Mark } from '../screen/marks.js';
import type { Screen } from '../screen/screen.js';
import type { Journal } from '../storage/journal.js';
import { ENTER } from '../terminal/encode.js';
import { replyIn, type Typing } from '../terminal/events.js';
import { HIDDEN } from '../terminal/gaps.js';
import type { Terminal } from '../terminal/terminal.js';
import type { AwaitedText } from './awaited-text.js';
import { CallOutput, type Listeners } from './call-output.js';
import { CommandTracker } from './command-tracker.js';
import { EmittedText } from './emitted-text.js';
import { PaneLines } from './pane-lines.js';
import { PromptFilter } from './prompt-filter.js';
import { SentScreens } from './sent-screens.js';
import { StableLines } from './stable-lines.js';

/** More than the widest terminal. It bounds the pattern's work. */
const MAX_PADDING = 1024;

const REMARKS = {
  person: 'A person has typed in this terminal, and the output holds what happened.',
  hidden: `A password that the program printed is shown as ${HIDDEN}.`,
  badBytes:
    'Some output was not UTF-8, and is shown as \ufffd. For the exact bytes, send it through base64 or iconv.',
};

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
  awaited: AwaitedText[];
}

type PromptPlace = Pick<CommandPrompt, 'lead'> & Partial<CommandPrompt>;

function withoutPadding(text: string, cols: number): string {
  const end = text.slice(-MAX_PADDING);
  const padding = / \n?$/.test(end) ? (linePadding(cols).exec(end)?.[0] ?? '') : '';
  return text.slice(0, text.length - padding.length);
}

export class Transcript {
  readonly commands: CommandTracker;
  private readonly screen: Screen;
  private readonly output: CallOutput;
  private readonly paneLines: PaneLines;
  private readonly filter = new PromptFilter((text) => this.emit(text));
  private readonly stableLines = new StableLines();
  private readonly remarks = new Set<string>();
  private hasBadBytes = false;
  private readonly sentScreens = new SentScreens();
  /** Of the call that is being served. */
  private reader = { caller: '', onlyChanges: false, hasScreen: false };
  private lastRemarks: string[] = [];
  private options: Pick<OutputOptions, 'keepsPrompts' | 'awaited'> = { keepsPrompts: false, awaited: [] };
  private emitted = new EmittedText();
  /** The command prompt on whose line keys are being typed. */
  private keysAt: CommandPrompt | undefined;
  /** The line that a shell has been given, and has not started to run. */
  private typed: string | undefined;
  /** A line was typed at a command prompt, or a call ended at one: nothing later is a preamble. */
  private pastGreeting = false;
  private isPersonsTurn = false;
  private endsLine = true;
  private sealed = false;

  constructor(
    private readonly terminal: Terminal,
    readonly journal: Journal,
  ) {
    this.screen = terminal.screen;
    this.output = new CallOutput(journal);
    this.paneLines = new PaneLines(terminal, () => {
      this.remark(this.paneLines.remark());
      this.flushScreen();
    });
    terminal.listen({
      onTyping: (typing, actor) => (actor === 'person' ? this.followPerson() : this.follow(typing)),
      // No call reads between a person's commands, and each record has to begin at its own text.
      onLine: (_, actor) => actor === 'person' && !this.screen.display.alternate && this.flushLines(),
      onMark: (mark) => this.followMark(mark),
      onDeadScreen: () => this.flushScreen(),
      onPromptMoved: () => this.emitted.ofVisible(this.screen.rest()),
      onRemark: (text) => this.remark(text),
      onBadBytes: () => {
        this.hasBadBytes = true;
      },
      onFinal: (text) => {
        this.stableLines.noteScrolledOff(text);
        this.pass(this.emitted.ofFinal(text));
      },
      onCleared: () => {
        this.emitted = new EmittedText();
      },
      onStartMark: () => {
        this.emitted.ofVisible(this.screen.rest());
        this.output.skip();
      },
    });
    // It listens second, so that the text before a command is in the journal when that command's record begins.
    this.commands = new CommandTracker(terminal, journal);
  }

  /** Serves one call, until `detach`. */
  async open(options: OutputOptions): Promise<void> {
    const { keepsPrompts, awaited, cap, willType, isSearched, caller, onlyChanges } = options;
    this.reader = { caller, onlyChanges, hasScreen: false };
    const notice = (text: string): void => {
      for (const one of awaited) one.add(text);
    };
    this.options = { keepsPrompts, awaited: [] };
    this.lastRemarks = [];
    await this.output.open(
      cap,
      options,
      { mayBePreamble: willType && !this.pastGreeting && !keepsPrompts, isSearched },
      awaited.length > 0 ? notice : undefined,
    );
    this.options = { keepsPrompts, awaited };
  }

  detach(): void {
    this.options = { ...this.options, awaited: [] };
    this.reader = { caller: '', onlyChanges: false, hasScreen: false };
    this.output.detach();
  }

  /** The call's text, and how it differs from what was printed. The next result starts on a new line. */
  async finish(): Promise<Awaited<ReturnType<CallOutput['finish']>> & { remarks: string[] }> {
    if (!this.reader.hasScreen) this.sentScreens.forget(this.reader.caller);
    this.remark(this.paneLines.remark());
    const remarks = [...this.remarks];
    this.lastRemarks = [...remarks];
    this.remarks.clear();
    this.endsLine = true;
    const output = await this.output.finish();
    if (output.droppedBytes)
      remarks.push(
        `The output file has only the start and the newest 256 MiB: ${output.droppedBytes} bytes between them were dropped.`,
      );
    return { ...output, remarks };
  }

  /** For a call that has failed: what `finish` gave it, if anything, is the next call's. */
  putBack(): void {
    this.output.putBack();
    for (const text of this.lastRemarks.splice(0)) this.remark(text);
  }

  /** Something for the next result to say. */
  remark(text: string | undefined): void {
    if (text) this.remarks.add(text);
  }

  /** No line is waiting for a first prompt, so a stream need not wait for one either. */
  expectNoPreamble(): void {
    this.output.stopHolding();
  }

  /** Hands on all before a command prompt, and passes over the prompt itself. */
  reachPrompt({ kind, lead, prompt = '', isMarked }: PromptPlace): void {
    const { filter, emitted } = this;
    const { above, line } = this.screen.view();
    if (filter.holding === 'prompt') this.passOverPrompt();
    if (emitted.length >= (above + line).length && !emitted.peek(above + line)) return;
    // A theme may redraw its prompt at any time, which adds no line.
    const isRedrawn = isMarked && !lead && !emitted.lacksLinesOf(above);
    const before = isRedrawn ? '' : emitted.peek(above + lead);
    const shown = emitted.ofVisible(above + line).slice(before.length);
    this.pass(this.options.keepsPrompts ? before : withoutPadding(before, this.screen.size.cols));
    if (filter.isProvedBy(prompt, kind)) {
      this.endPreamble();
      filter.confirm();
    } else filter.release(false);
    filter.expectNoEcho();
    for (const text of this.options.awaited) text.add(shown);
    if (this.options.keepsPrompts) this.emit(shown);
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
    this.pass(repeatFrom === undefined ? fresh : fresh.replace(/(?<! ) +$/gm, ''));
    if (this.screen.display.alternate) this.passScreen();
  }

  /** For a full-screen program, which may have painted over the normal screen. */
  flushScreen(): void {
    const fresh = this.emitted.ofVisible(this.screen.rest());
    if (this.screen.display.alternate) this.pass(fresh);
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
    this.pass(this.emitted.ofVisible(settled));
    if (this.filter.holding === 'trial') this.filter.release(false);
  }

  /** What is on the screen and has not been handed on. */
  unread(): string {
    const { screen } = this;
    return screen.display.alternate ? screen.text() : this.emitted.peek(screen.rest());
  }

  /** The offset in the journal of the first text that no call has taken. */
  get unreadFrom(): number {
    return this.output.position;
  }

  /** The output that is not yet in the journal, with no echo. Of a screen, the rows that are new to this caller. */
  unseenBy(caller: string): string {
    const { screen, filter, emitted } = this;
    const rows = screen.display.alternate ? this.sentScreens.unseenBy(caller, this.hiddenRows()) : [];
    return this.terminal.redactor.hide([filter.peek(emitted.peek(screen.rest())), ...rows].join('\n'));
  }

  /** What is on the screen and not yet in the journal, but for a prompt. It changes nothing. */
  unjournalled(): string {
    const { screen, filter, emitted, terminal } = this;
    const situation = terminal.monitor.confirmed;
    const text = filter.peek(
      emitted.peek(situation && isAtPrompt(situation) ? screen.view().above + situation.lead : screen.rest()),
    );
    const shown = screen.display.alternate ? `${text.replace(/[^\n]$/, '$&\n')}${screen.text()}` : text;
    return terminal.redactor.hide(this.endsLine || !screen.display.alternate ? shown : `\n${shown}`);
  }

  private flushLines(): void {
    const { above } = this.screen.view();
    if (above.length > this.emitted.length) this.pass(this.emitted.ofVisible(above));
  }

  /** The agent does not know what a person typed, so their prompts and echoes are kept. */
  private followPerson(): void {
    this.filter.expectNoEcho();
    this.filter.release(true);
    this.pastGreeting = true;
    this.isPersonsTurn = true;
    this.remarks.add(REMARKS.person);
  }

  private follow(typing: Typing): void {
    this.isPersonsTurn = false;
    const opened = replyIn(typing);
    if (opened) this.startReply(opened.to, opened.reply);
    else if (typing.type === 'key') this.followKey(typing);
    else if (typing.type === 'line' && !this.screen.display.alternate) {
      this.leavePrompt(typing.at, typing.text);
      this.expectInEcho(typing.text);
    } else if (typing.type === 'end-of-file' && typing.lead !== undefined) {
      this.reachPrompt({ lead: typing.lead, ...this.terminal.turns.latest.restingAt });
      if (!this.options.keepsPrompts) this.filter.startHolding({ why: 'exit-message' });
    }
  }

  private followMark(mark: Mark): void {
    const { filter, typed } = this;
    if (this.screen.display.alternate || this.options.keepsPrompts || this.isPersonsTurn) return;
    if (mark.type === 'prompt') {
      if (filter.holding === 'prompt') filter.release(false);
      this.reachPrompt({ lead: leadOf(mark, this.screen.view().line) });
      filter.startHolding({ why: 'prompt' });
    } else if (filter.holding === 'prompt') {
      // Marks in a file that is being printed come in line mode.
      if (mark.type === 'ready' && (mark.nonce || !this.terminal.modes.canonical)) this.passOverPrompt();
      else filter.release(false);
    }
    if (mark.type !== 'command' || typed === undefined) return;
    const fresh = this.emitted.ofVisible(this.screen.rest());
    for (const text of this.options.awaited) text.add(fresh);
    filter.addEcho(fresh, typed);
    this.typed = undefined;
  }

  private passOverPrompt(): void {
    const { above, line } = this.screen.view();
    this.pass(this.emitted.ofVisible(above + line));
    this.filter.confirm();
  }

  private startReply({ kind, mayBePrompt }: Question, line: string): void {
    const { filter } = this;
    // If the program asked as it was leaving, what it printed was no exit message.
    if (filter.holding) this.pass(this.emitted.ofVisible(this.screen.view().above));
    filter.release(true);
    if (kind !== 'password') this.expectInEcho(line);
    if (mayBePrompt === undefined || this.options.keepsPrompts) return;
    this.flushLines();
    filter.startHolding({ why: 'trial', prompt: mayBePrompt, line });
  }

  private followKey({ key, at }: Typing & { type: 'key' }): void {
    if (at && isAtPrompt(at)) {
      this.keysAt = at;
      this.reachPrompt(at);
      this.endPreamble();
    } else if (this.terminal.turns.latest.newlines > 0 || at?.kind !== 'question') this.keysAt = undefined;
    if (this.keysAt && key.bytes.endsWith(ENTER))
      this.leavePrompt({ ...this.keysAt, lead: '' }, key.isText ? key.bytes : '');
    if (key.isText && at?.kind !== 'password' && at?.kind !== 'screen') this.expectInEcho(key.bytes);
  }

  private expectInEcho(typed: string): void {
    for (const text of this.options.awaited) text.expectEcho(typed);
  }

  private endPreamble(): void {
    if (!this.pastGreeting && !this.options.keepsPrompts) this.output.endPreamble();
    this.pastGreeting = true;
  }

  private leavePrompt(prompt: CommandPrompt, typed: string): void {
    this.reachPrompt(prompt);
    this.endPreamble();
    this.typed = this.terminal.redactor.hide(typed);
    if (!this.options.keepsPrompts) this.filter.expectEcho(prompt, this.typed);
    this.keysAt = undefined;
  }

  /** A secret may run over several rows, so it is hidden before they are parted. */
  private hiddenRows(): string[] {
    return this.terminal.redactor.hide(this.screen.rows().join('\n')).split('\n');
  }

  private passScreen(): void {
    const { reader } = this;
    const changes = this.sentScreens.send(reader.caller, this.hiddenRows());
    const text = reader.onlyChanges ? changes : this.screen.text();
    reader.hasScreen = true;
    this.filter.expectNoEcho();
    this.filter.release(true);
    this.pass(this.endsLine || !text ? text : `\n${text}`);
  }

  private pass(fresh: string): void {
    for (const text of this.options.awaited) text.add(fresh);
    this.filter.add(fresh);
  }

  private emit(edited: string): void {
    if (!edited || this.sealed) return;
    const { redactor } = this.terminal;
    const text = redactor.hide(edited);
    if (redactor.hasHidden && text.includes(HIDDEN)) this.remarks.add(REMARKS.hidden);
    if (this.hasBadBytes && text.includes('\ufffd')) this.remarks.add(REMARKS.badBytes);
    this.endsLine = text.endsWith('\n');
    this.output.add(text);
  }
}
