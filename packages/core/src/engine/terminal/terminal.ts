/**
 * One program on its terminal, from start to end. Output passes the redactor, then the turn log and the screen. Input from
 * anyone comes in through `input`. Others follow its events, and read its state from the getters here.
 */

import { type Clock, sleep } from '../../clock.js';
import { notice } from '../../notices.js';
import {
  type Exit,
  type FullDevice,
  type Modes,
  type OpenDevice,
  type Services,
  type Traits,
  withUnknowns,
} from '../../os/device.js';
import type { Mark } from '../../screen/marks.js';
import { Screen } from '../../screen/screen.js';
import type { Action } from '../../script/steps.js';
import { lastWords } from '../../text.js';
import type { Actor, Size } from '../../types.js';
import { CommandTimer } from '../commands/commands.js';
import { LineModel } from '../commands/line-model.js';
import { asks } from '../detect/asking.js';
import { decide } from '../detect/decide.js';
import { DeclaredPrompt } from '../detect/declared-prompt.js';
import { Selection } from '../detect/selection.js';
import type { CommandPrompt, Observation } from '../detect/situation.js';
import { LOOK_MS, TERMINAL_MS } from '../detect/timings.js';
import { type TerminalState, WaitMonitor } from '../detect/wait-monitor.js';
import { Keyboard } from '../keyboard/keyboard.js';
import type { Typing } from '../keyboard/typing.js';
import { OutputReader } from '../output/output-reader.js';
import { Secrets } from '../secrets/secrets.js';
import type { ReaderView } from '../shells/layer.js';
import type { Layers } from '../shells/layers.js';
import { type Preparing, type Program, Shells } from '../shells/shells.js';
import { Transaction } from '../shells/transaction.js';
import { Control } from './control.js';
import { EventHub } from './event-hub.js';
import type { Listener } from './events.js';
import { FarSide } from './far-side.js';
import { TerminalInput } from './input.js';
import { LastResults } from './last-results.js';
import { observe, type Parts } from './observe.js';
import { PageTurner, WIPE_ROW } from './page-turner.js';
import type { Subscription } from './subscription.js';
import { TurnLog, type TurnView } from './turn-log.js';

const MAX_FAULT = 200;
const NO_READER: ReaderView = {};

/** Takes a terminal's output before all else does. */
export interface Tap {
  /** It has the terminal to itself. */
  readonly isBusy: boolean;
  /** Gives what is to pass. */
  filter(text: string): string;
  /** Someone has typed while it was busy, and that was not written. */
  noteKeys(): void;
}

export class Terminal {
  tap: Tap | undefined;
  readonly screen: Screen;
  readonly secrets: Secrets;
  readonly control: Control;
  readonly monitor: WaitMonitor;
  readonly selection: Selection;
  readonly farSide: FarSide;
  readonly lastResults = new LastResults();
  readonly input: TerminalInput;
  /** The error in shuck's own code for which it was ended. */
  fault: string | undefined;
  private readonly device: FullDevice;
  private readonly keyboard: Keyboard;
  private readonly lineModel: LineModel;
  private readonly shells: Shells;
  private readonly transaction: Transaction;
  private readonly turnLog: TurnLog;
  private readonly events = new EventHub();
  private readonly commands = new CommandTimer((command) =>
    this.events.emit({ type: 'command-end', command }),
  );
  private readonly output: OutputReader;
  private readonly parts: Parts;
  private readonly pages = new PageTurner();
  private activityCount = 0;
  declaredPrompt: DeclaredPrompt | undefined;
  private ending: Promise<void> | undefined;
  private isRemote = false;
  private closed = false;

  constructor(
    open: OpenDevice,
    { size, ...program }: Program & { size: Size },
    readonly clock: Clock,
  ) {
    const { events, hide } = this;
    const { emit } = events;
    // The program starts while the rest is set up. Its first event comes later.
    this.device = withUnknowns(
      open({
        onText: (text) => this.receive(text),
        onBadBytes: () => emit({ type: 'bad-bytes' }),
        onExit: (exit) => this.output.finish(this.wasEnded, () => this.exited(exit)),
      }),
    );
    const modes = (): Modes => this.modes;
    const isRemote = (): boolean => this.isRemote;
    const show = (text: string): void => this.show(text);
    const turnLog = new TurnLog(clock.now());
    const screen: Screen = new Screen({
      size,
      onReply: (reply) => this.keyboard.holdReply(reply),
      onFinal: (text) => emit({ type: 'final', text }),
      onCleared: () => emit({ type: 'cleared' }),
      onStartMark: () => emit({ type: 'start-mark' }),
      onMark: (mark) => this.takeMark(mark),
    });
    this.turnLog = turnLog;
    this.screen = screen;
    this.control = new Control(clock, (state) => events.publish({ type: 'control', ...state }));
    this.lineModel = new LineModel({ screen, modes, turn: () => turnLog.latest });
    this.selection = new Selection(screen, hide);
    this.secrets = new Secrets(program.args, {
      ...{ screen, clock, modes, isRemote },
      waitingFor: () => (this.monitor.state.type === 'waiting' ? this.monitor.state.situation : undefined),
      onInput: (actor, text) => events.publish({ type: 'input', actor, text }),
    });
    const { typed, redactor } = this.secrets;
    this.shells = new Shells(
      {
        ...{ screen, modes, show, hide },
        onStatus: (command, status) => this.commands.end(clock.now(), command, status),
        onDeadScreen: () => emit({ type: 'dead-screen' }),
        onNotice: (notice) => emit({ type: 'notice', notice }),
        typeUnseen: (keys) => {
          this.monitor.noteInput();
          this.keyboard.write(keys);
        },
      },
      program,
      clock,
    );
    this.output = new OutputReader(
      {
        show,
        isSlow: () => screen.isEmulated,
        inspect: (text) => typed.noteOutput(text),
        isEcho: (letters) => typed.isEcho(letters),
        onMovesDropped: () => emit({ type: 'notice', notice: notice('movesDropped') }),
        setPaused: (paused) => this.closed || this.device.setPaused(paused),
      },
      redactor,
      clock,
    );
    this.monitor = new WaitMonitor(
      {
        kernelTells: () => this.traits.kernelTells,
        lastActivityAt: () => turnLog.lastActivityAt,
        isBackedUp: () => this.output.isPaused || this.isTyping || this.pendingInput() !== undefined,
        observe: (intent, evenIfPrinting) => observe(this.parts, intent, evenIfPrinting, this.declaredPrompt),
        onLook: (seen) => this.farSide.note(seen),
        onWaiting: (situation, seen) => {
          this.isRemote = seen.evidence.relay === 'remote';
          typed.noteWaiting();
          turnLog.noteWaiting(situation, seen);
          this.shells.layers.noteWaiting(situation, seen);
          this.transaction.noteWaiting(situation, seen);
        },
        onChange: (state) => this.noteState(state),
      },
      clock,
    );
    this.keyboard = new Keyboard(this.device, screen.display, isRemote, clock);
    this.parts = {
      ...{ device: this.device, output: this.output, screen, shells: this.shells, turnLog, clock },
      isLive: () => this.isLive,
      isTapped: () => this.tap?.isBusy === true,
      activity: () => events.number + this.activityCount + this.input.count,
      sendReplies: () => this.sendReplies(),
      opening: () => this.opening,
    };
    this.transaction = new Transaction(this.shells.layers, (notice) => emit({ type: 'notice', notice }));
    this.input = new TerminalInput({
      ...{ ...this.parts, events, isRemote, show, editorSize: () => this.farSide.editorSize },
      ...{ keyboard: this.keyboard, lineModel: this.lineModel, secrets: this.secrets, monitor: this.monitor },
      ...{ selection: this.selection, transaction: this.transaction, commands: this.commands },
    });
    this.farSide = new FarSide({
      ...this.parts,
      waitingFor: () => this.monitor.confirmed,
      write: (keys) => this.keyboard.write(keys),
    });
  }

  /** For text that is read from the screen or from a verdict, before it leaves the engine. */
  readonly hide = (text: string): string => this.secrets.redactor.hide(text);

  get line(): Omit<LineModel, 'commit' | 'beginAt' | 'noteLoss' | 'notePrefilled'> {
    return this.lineModel;
  }

  /** What reads the lines that are typed. */
  get reader(): ReaderView {
    return this.shells.layers.top ?? NO_READER;
  }

  get layers(): Pick<
    Layers,
    'ends' | 'awaitsPrompt' | 'top' | 'has' | 'parsed' | 'place' | 'mayHaveFarJobs' | 'launchStatus'
  > {
    return this.shells.layers;
  }

  /** The reader is a database's client, and has been given the start of a transaction and not its end. */
  get isInTransaction(): boolean {
    return this.transaction.isOpen;
  }

  /** How many have been entered, on all layers. */
  get commandCount(): number {
    return this.commands.count;
  }

  /** A line is on its way, and nothing else may be typed or concluded. */
  get isTyping(): boolean {
    return this.shells.isBusy || this.input.isDrafting || this.tap?.isBusy === true;
  }

  get turns(): TurnView {
    return this.turnLog;
  }

  get traits(): Traits {
    return this.device.traits;
  }

  get exit(): Exit | undefined {
    const { state } = this.monitor;
    return state.type === 'exited' ? state.exit : undefined;
  }

  /** The first few characters that the program printed, untouched. */
  get opening(): string {
    return this.secrets.exposed.opening;
  }

  get modes(): Modes {
    return this.device.modes();
  }

  /** The last line on the screen that is not blank. */
  get lastLine(): string {
    return this.hide(lastWords(this.screen.shown()));
  }

  get isLive(): boolean {
    return !this.exit && !this.closed;
  }

  /** shuck has begun to end the program. */
  get wasEnded(): boolean {
    return this.ending !== undefined;
  }

  /** Returns the way to stop. */
  listen(listener: Listener): () => void {
    return this.events.listen(listener);
  }

  /** A snapshot, and then every event, for a client that takes them at its own pace. */
  subscribe(): Subscription {
    const { screen } = this;
    const subscription = this.events.subscribe(() => ({
      size: { ...screen.size },
      text: this.secrets.redactor.hideInDrawing(screen.snapshot()),
    }));
    if (this.exit) subscription.add({ type: 'exit', exit: this.exit, number: this.events.number });
    else if (this.closed) subscription.close();
    return subscription;
  }

  send(typing: Typing, actor: Actor): void {
    if (this.tap?.isBusy) this.tap.noteKeys();
    else if (this.isLive) this.input.send(typing, actor);
  }

  announce({ verb, words }: Action): void {
    this.events.emit({ type: 'step', action: { verb, words: words.map(this.hide) } });
  }

  /** For the tap, since no other part learns of it. */
  writeUnseen(keys: string): void {
    if (this.isLive) this.keyboard.write(keys);
  }

  /** `rest` is the output that the tap has held back. */
  untap(rest: string): void {
    this.tap = undefined;
    if (!this.closed) this.receive(rest);
  }

  /** Presses Space at a device's pager, of which nothing stays on the screen. */
  turnPage(): void {
    this.show(WIPE_ROW);
    this.pages.noteTurn();
    this.turnLog.notePageTurned(this.clock.now());
    this.monitor.noteInput();
    this.keyboard.write(' ');
  }

  /** It holds until another is given, and an empty one takes it back. */
  declarePrompt(source: string): void {
    this.declaredPrompt = source ? new DeclaredPrompt(source) : undefined;
    this.turnLog.forgetPrompt();
    this.monitor.noteInput();
  }

  /** Types what the shell at this prompt needs first, such as its hooks. Says whether it did. */
  prepareShell(at: CommandPrompt, seen: Observation, how: Preparing): boolean {
    return this.shells.prepare(at, seen, how);
  }

  /** `queued`: the terminal has not even taken it. `unread`: the program has not read it. */
  pendingInput(): 'queued' | 'unread' | undefined {
    if (!this.isLive || !this.device.hasUnreadInput()) return undefined;
    return this.device.queuedBytes > 0 ? 'queued' : 'unread';
  }

  /** For when no input is pending, or nobody will wait for that. Says whether it typed the end of a secret. */
  settleInput(): boolean {
    const hasTyped = !this.closed && this.keyboard.settle();
    if (hasTyped) this.monitor.noteInput();
    return hasTyped;
  }

  /** For a writer who makes no further looks. */
  async settleInputSoon(): Promise<void> {
    while (this.pendingInput() === 'queued' || (this.device.isRelayed && this.pendingInput()))
      await sleep(this.clock, LOOK_MS.flood);
    this.settleInput();
  }

  /** Takes back, and returns, the input that the program has not read. */
  retract(): Buffer {
    return this.closed ? Buffer.alloc(0) : this.device.retract();
  }

  /** Takes back the last thing sent as though it had never been, unless the program has just read it. */
  withdraw(): Buffer {
    const unread = this.retract();
    if (this.turnLog.latest.sent !== 'data' || unread.length > 0) this.turnLog.noteWithdrawn();
    return unread;
  }

  /** For a consumer that cannot keep up. */
  setPaused(paused: boolean): void {
    this.output.hold('consumer', paused);
  }

  /** A flood that nobody attends to is slowed down. Returns the way to stop attending. */
  attend(): () => void {
    return this.output.attend();
  }

  /** Whether anything that a typed line has started runs beside the reader. */
  async hasJobs(): Promise<boolean> {
    const { device, clock } = this;
    const { firstAt: firstCommandAt } = this.commands;
    if (firstCommandAt === undefined || !this.isLive) return false;
    return device.hasJobs(clock.now() - firstCommandAt, this.turnLog.reader);
  }

  /** From now on it does not keep this process from ending. */
  unref(): void {
    this.device.unref();
  }

  services(everywhere: boolean): Promise<Services> {
    return this.device.services(everywhere);
  }

  /** Where its reader is. The folder is absent where neither a shell nor the system says. */
  get place(): { folder?: string; where?: string } {
    const { place, top } = this.shells.layers;
    const isLocal = !top?.isBehindRelay && !place.where;
    const own = isLocal && !top?.hooks && this.device.folderOf(top?.reader);
    return own ? { folder: this.hide(own) } : place;
  }

  resize(size: Size): void {
    const { screen } = this;
    if (!this.isLive || (size.rows === screen.size.rows && size.cols === screen.size.cols)) return;
    screen.resize(size);
    this.device.resize(size);
    this.turnLog.noteResize(screen.display.alternate, this.clock.now());
    this.monitor.noteOutput();
    this.events.publish({ type: 'resize', size });
  }

  /** Ends the whole tree, unless the program has ended by itself. The terminal stays open till then. */
  async end(): Promise<void> {
    if (this.isLive && !this.ending) {
      this.input.abandonLine();
      this.monitor.stop();
      this.setPaused(false);
      this.attend();
      this.transaction.leave();
      this.ending = this.endProgram();
    }
    await this.ending;
  }

  /** After a fault nothing here can be relied on, so the program is killed with no look at it, and its last output is not read. */
  abandon(error: unknown): void {
    this.fault ??= this.hide(String(error)).slice(0, MAX_FAULT);
    this.monitor.stop();
    this.output.close();
    this.ending ??= this.device.end(async () => true);
  }

  /** Ends the program, if it still runs, and frees all that the terminal holds. */
  async close(): Promise<void> {
    await this.end();
    if (this.closed) return;
    this.closed = true;
    this.output.close();
    this.device.close();
    this.secrets.typed.finish();
    this.shells.giveUp();
    this.control.close();
    this.commands.end(this.clock.now());
    this.events.close();
    this.screen.dispose();
  }

  private async endProgram(): Promise<void> {
    await this.farSide.interrupt();
    await this.device.end(() => this.isAsking());
    await new Promise<void>((done) => this.output.finish(true, done));
  }

  /** A signal handler can break off a read, and the program would go on as though the default had been chosen. */
  private async isAsking(): Promise<boolean> {
    if ('question' in (this.monitor.confirmed ?? {})) return true;
    if (asks(this.screen.view().line)) await sleep(this.clock, TERMINAL_MS.aboutToRead);
    const seen = await observe(this.parts, { hasInput: false, keepOpen: true }, true);
    const { situation, doubtful } = seen ? decide(seen) : {};
    return situation !== undefined && 'question' in situation && !doubtful;
  }

  private noteState(state: TerminalState): void {
    if (state.type === 'exited') this.commands.end(state.since);
    else if (state.type === 'waiting' && state.situation.kind === 'command')
      this.commands.end(this.turnLog.lastActivityAt);
    this.events.emit({ type: 'state', state });
  }

  private receive(text: string): void {
    if (!text || this.fault) return;
    this.activityCount++;
    this.turnLog.noteOutput('', this.clock.now());
    this.monitor.noteOutput();
    const passed = this.tap ? this.tap.filter(text) : text;
    if (passed) this.output.add(passed);
  }

  private show(output: string): void {
    const text = this.closed || !output ? '' : this.shells.filter(this.pages.filter(output));
    if (!text) return;
    this.turnLog.noteOutput(text, this.clock.now());
    const drawn = this.secrets.draw(text);
    this.sendReplies();
    this.events.publish({ type: 'output', text: drawn + this.shells.deadScreen.takeOwedToViewers() });
    this.transaction.noteOutput(text);
    this.input.noteOutput(text);
  }

  private exited(exit: Exit): void {
    this.input.abandonLine();
    this.transaction.leave();
    this.secrets.typed.finish();
    this.shells.giveUp();
    this.monitor.noteExit(exit);
    this.control.handBack();
    this.events.publish({ type: 'exit', exit });
  }

  private sendReplies(): boolean {
    return this.keyboard.sendReplies(this.turnLog.latest.fed !== undefined);
  }

  private takeMark(mark: Mark): void {
    if (mark.type === 'prefilled' && this.shells.layers.knows(mark.nonce))
      this.lineModel.notePrefilled(mark.text);
    if (mark.type === 'prefilled' || !this.shells.noteMark(mark)) return;
    this.turnLog.noteMark(mark, this.screen.view().beforeCursor);
    this.events.emit({ type: 'mark', mark });
    if (mark.type === 'prompt' && mark.report?.isUnshown) this.takeMark({ type: 'ready', nonce: mark.nonce });
  }
}
