/**
 * One program on its terminal, from start to end. Output passes the redactor, then the turn log and the
 * screen, and goes out as events. Input from anyone comes in through `send`. Its monitor keeps its state.
 */
import { type Clock, sleep } from '../clock.js';
import { asks } from '../detect/asking.js';
import { decide } from '../detect/decide.js';
import { LOOK_MS, TERMINAL_MS } from '../detect/timings.js';
import { WaitMonitor } from '../detect/wait-monitor.js';
import type { Device, Exit, Modes, OpenDevice, Services, Traits } from '../os/device.js';
import { Screen } from '../screen/screen.js';
import type { Size } from '../screen/view.js';
import { lastWords } from '../text.js';
import { Control } from './control.js';
import { EventHub } from './event-hub.js';
import { type Actor, keystrokesOf, type Listener, type Typing } from './events.js';
import { ExposedText } from './exposed-text.js';
import { Highlights } from './highlights.js';
import { Keyboard } from './keyboard.js';
import { observe, type Parts } from './observe.js';
import { OutputReader } from './output-reader.js';
import { promptOnOwnRow } from './prompt-row.js';
import { Redactor } from './redactor.js';
import { SecretPieces } from './secret-pieces.js';
import { type Program, Shells } from './shells.js';
import type { Subscription } from './subscription.js';
import { TurnLog, type TurnView } from './turn-log.js';
import { TypedSecrets } from './typed-secrets.js';

const MAX_FAULT = 200;

export class Terminal {
  readonly screen: Screen;
  readonly redactor = new Redactor();
  readonly typedSecrets: TypedSecrets;
  readonly control: Control;
  readonly monitor: WaitMonitor;
  readonly shells: Shells;
  readonly highlights: Highlights;
  /** The error in shuck's own code for which it was ended. */
  fault: string | undefined;
  private readonly device: Device;
  private readonly keyboard: Keyboard;
  private readonly turnLog: TurnLog;
  private readonly events = new EventHub();
  private readonly reader: OutputReader;
  private readonly exposedText: ExposedText;
  private readonly secretPieces: SecretPieces;
  private readonly parts: Parts;
  private activityCount = 0;
  private ending: Promise<void> | undefined;
  private isRemote = false;
  private closed = false;

  constructor(
    open: OpenDevice,
    { size, ...program }: Program & { size: Size },
    readonly clock: Clock,
  ) {
    this.turnLog = new TurnLog(clock.now());
    this.control = new Control(clock, (state) => this.events.emit({ type: 'control', ...state }));
    this.exposedText = new ExposedText(program.args);
    this.screen = new Screen({
      size,
      onReply: (reply) => this.keyboard.holdReply(reply),
      onFinal: (text) => this.events.tell((listener) => listener.onFinal?.(text)),
      onCleared: () => this.events.tell((listener) => listener.onCleared?.()),
      onStartMark: () => this.events.tell((listener) => listener.onStartMark?.()),
      onMark: (mark) => {
        if (!this.shells.noteMark(mark)) return;
        this.turnLog.noteMark(mark, this.screen.view().beforeCursor);
        this.events.tell((listener) => listener.onMark?.(mark));
      },
    });
    this.secretPieces = new SecretPieces(this.redactor, this.screen);
    this.typedSecrets = new TypedSecrets({
      screen: this.screen,
      redactor: this.redactor,
      clock,
      modes: () => this.modes,
      waitingFor: () => (this.monitor.state.type === 'waiting' ? this.monitor.state.situation : undefined),
      isRemote: () => this.isRemote,
      isExposed: (text) => this.exposedText.holds(text),
      onInput: (actor, text) => this.events.emit({ type: 'input', actor, text }),
    });
    this.highlights = new Highlights(this.screen, (text) => this.redactor.hide(text));
    this.shells = new Shells(
      {
        screen: this.screen,
        modes: () => this.modes,
        show: (text) => this.show(text),
        tell: (act) => this.events.tell(act),
        typeUnseen: (line, isPasted) => {
          this.monitor.noteInput();
          this.keyboard.typeOwnLine(line, isPasted);
        },
      },
      program,
      clock,
    );
    const sink = {
      isSlow: () => this.screen.isEmulated,
      inspect: (text: string) => this.typedSecrets.noteOutput(text),
      isEcho: (letters: string) => this.typedSecrets.isEcho(letters),
      show: (text: string) => this.show(text),
      remark: (text: string) => this.events.tell((listener) => listener.onRemark?.(text)),
      setPaused: (paused: boolean) => this.closed || this.device.setPaused(paused),
    };
    this.reader = new OutputReader(sink, this.redactor, clock);
    this.monitor = new WaitMonitor(
      {
        kernelTells: () => this.traits.kernelTells,
        lastActivityAt: () => this.turnLog.lastActivityAt,
        isBackedUp: () => this.reader.isPaused || this.shells.isBusy || this.pendingInput() !== undefined,
        observe: (intent, evenIfPrinting) => observe(this.parts, intent, evenIfPrinting),
        onWaiting: (situation, seen) => {
          this.isRemote = seen.evidence.relay === 'remote';
          this.typedSecrets.noteWaiting();
          this.turnLog.noteWaiting(situation, seen);
          this.shells.layers.noteWaiting(situation, seen);
        },
        onChange: (state) => this.events.tell((listener) => listener.onState?.(state)),
      },
      clock,
    );
    this.device = open({
      onText: (text) => this.receive(text),
      onBadBytes: () => this.events.tell((listener) => listener.onBadBytes?.()),
      onExit: (exit) => this.reader.finish(this.wasEnded, () => this.exited(exit)),
    });
    this.keyboard = new Keyboard(this.device, this.screen.display, clock);
    const { device, reader, screen, shells, turnLog } = this;
    this.parts = {
      ...{ device, reader, screen, shells, turnLog, clock },
      isLive: () => this.isLive,
      activity: () => this.events.eventCount + this.activityCount,
      sendReplies: () => this.sendReplies(),
    };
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
    return this.exposedText.opening;
  }

  get modes(): Modes {
    return this.device.modes();
  }

  /** The last line on the screen that is not blank. */
  get lastLine(): string {
    const { screen } = this;
    return this.redactor.hide(lastWords(screen.display.alternate ? screen.text() : screen.rest()));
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
      text: this.redactor.hideInDrawing(screen.snapshot()),
    }));
    if (this.exit) subscription.add({ type: 'exit', exit: this.exit, number: this.events.eventCount });
    else if (this.closed) subscription.close();
    return subscription;
  }

  send(typing: Typing, actor: Actor): void {
    if (!this.isLive) return;
    this.activityCount++;
    this.typedSecrets.noteTyping(typing, actor);
    this.events.tell((listener) => listener.onTyping?.(typing, actor));
    const redrawn = promptOnOwnRow(typing, this.turnLog.latest, this.screen);
    if (redrawn && !this.modes.canonical) {
      this.show(redrawn);
      this.events.tell((listener) => listener.onPromptMoved?.());
    }
    this.highlights.noteTyping(typing.type === 'key' && typing.at?.kind === 'screen');
    this.shells.noteTyping(typing, actor, this.turnLog.latest);
    this.turnLog.noteTyping(typing, actor, this.screen.view().line, this.clock.now());
    this.monitor.noteInput();
    if (
      typing.type === 'line' ||
      (typing.type === 'key' &&
        keystrokesOf(typing).endsWith('\r') &&
        !this.screen.display.cursorHidden &&
        typing.at?.kind !== 'screen')
    )
      this.screen.forgetMoves();
    this.keyboard.type(typing);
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
    this.reader.hold('consumer', paused);
  }

  /** A flood that nobody attends to is slowed down. Returns the way to stop attending. */
  attend(): () => void {
    return this.reader.attend();
  }

  services(everywhere: boolean): Promise<Services> {
    return this.device.services(everywhere);
  }

  /** Where its reader is. The folder is absent where neither a shell nor the system says. */
  get place(): { folder?: string; where?: string } {
    const { place, top } = this.shells.layers;
    const isInSight = !top?.isOutOfSight && !place.where;
    const folder = (isInSight && !top?.hooks && this.device.folderOf(top?.reader)) || place.folder;
    return {
      folder: folder && this.redactor.hide(folder),
      where: place.where && this.redactor.hide(place.where),
    };
  }

  resize(size: Size): void {
    const { screen } = this;
    if (!this.isLive || (size.rows === screen.size.rows && size.cols === screen.size.cols)) return;
    screen.resize(size);
    this.device.resize(size);
    this.turnLog.noteResize(screen.display.alternate, this.clock.now());
    this.monitor.noteOutput();
    this.events.emit({ type: 'resize', size });
  }

  /** Ends the whole tree, unless the program has ended by itself. The terminal stays open till then. */
  async end(): Promise<void> {
    if (this.isLive && !this.ending) {
      this.monitor.stop();
      this.setPaused(false);
      this.attend();
      this.ending = this.device
        .end(() => this.isAsking())
        .then(() => new Promise((done) => this.reader.finish(true, done)));
    }
    await this.ending;
  }

  /** After a fault nothing here can be relied on, so the program is killed with no look at it, and its last output is not read. */
  abandon(error: unknown): void {
    this.fault ??= this.redactor.hide(String(error)).slice(0, MAX_FAULT);
    this.monitor.stop();
    this.reader.close();
    this.ending ??= this.device.end(async () => true);
  }

  /** Ends the program, if it still runs, and frees all that the terminal holds. */
  async close(): Promise<void> {
    await this.end();
    if (this.closed) return;
    this.closed = true;
    this.reader.close();
    this.device.close();
    this.typedSecrets.finish();
    this.shells.giveUp();
    this.control.close();
    this.events.close();
    this.screen.dispose();
  }

  /** A signal handler can break off a read, and the program would go on as though the default had been chosen. */
  private async isAsking(): Promise<boolean> {
    if ('question' in (this.monitor.confirmed ?? {})) return true;
    if (asks(this.screen.view().line)) await sleep(this.clock, TERMINAL_MS.aboutToRead);
    const seen = await observe(this.parts, { hasInput: false, keepOpen: true }, true);
    const { situation, doubtful } = seen ? decide(seen) : {};
    return situation !== undefined && 'question' in situation && !doubtful;
  }

  private receive(text: string): void {
    if (!text || this.fault) return;
    this.activityCount++;
    this.turnLog.noteOutput('', this.clock.now());
    this.monitor.noteOutput();
    this.reader.add(text);
  }

  private show(output: string): void {
    const text = this.closed || !output ? '' : this.shells.filter(output);
    if (!text) return;
    this.exposedText.add(text);
    this.turnLog.noteOutput(text, this.clock.now());
    const drawn = this.secretPieces.draw(text);
    this.typedSecrets.noteDrawn();
    this.sendReplies();
    this.events.emit({ type: 'output', text: drawn + this.shells.deadScreen.takeOwedToViewers() });
  }

  private exited(exit: Exit): void {
    this.typedSecrets.finish();
    this.shells.giveUp();
    this.monitor.noteExit(exit);
    this.control.handBack();
    this.events.emit({ type: 'exit', exit });
  }

  private sendReplies(): boolean {
    return this.keyboard.sendReplies(this.turnLog.latest.fed !== undefined);
  }
}
