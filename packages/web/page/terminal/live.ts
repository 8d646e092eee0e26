import type { TypingStatus, Update } from '@shuck/core/internal';
import type { Target, ToPage, ViewerAction } from '../../src/protocol.js';
import { ApprovalCards } from '../approvals.js';
import { asBadge, byId, show, showText, toast } from '../dom.js';
import { approvalsFor, badgeOf, type Row, titleOf } from '../rows.js';
import type { ServerSocket } from '../server-socket.js';
import type { ServerView } from '../server-view.js';
import { KeyBar } from './key-bar.js';
import { Panels } from './panels.js';
import type { ScreenView } from './screen.js';
import { SecretForm } from './secret-form.js';
import { controlOf, endingOf, secrecyOf } from './wording.js';

const REWATCH_MS = 1000;
/** The next keys come sooner than the news that the first has taken control. */
const CONTROL_LAG_MS = 1000;
const REFILL_MS = 200;
const NOT_TYPING: TypingStatus = { type: 'typing', hasControl: false, isSecret: false };

interface Surroundings {
  server: ServerView;
  screen: ScreenView;
  socket: ServerSocket;
  draw(): void;
  navigate(): void;
}

/** One terminal on the stage, and its controls. All that it does is aimed at that one, whoever gets its name later. */
export class Live {
  readonly instance: string;
  private readonly panels: Panels;
  private readonly secretForm: SecretForm;
  private readonly keyBar: KeyBar;
  private readonly approvalCards: ApprovalCards;
  private readonly dialog = byId<HTMLDialogElement>('confirm');
  private readonly frameSize = new ResizeObserver(() => this.refillSoon());
  private control: { holder: string; reason?: string } = { holder: 'agent' };
  private typing = NOT_TYPING;
  private status: number | undefined;
  private watch: 'none' | 'resting' | 'asked' | 'on' = 'none';
  private hasScreen = false;
  /** The terminal has been given the frame's size, and follows that while the person has control. */
  private fillsFrame = false;
  private typedAt = -Infinity;
  private timers: Partial<Record<'rewatch' | 'refill', ReturnType<typeof setTimeout>>> = {};

  constructor(
    private row: Row,
    private readonly page: Surroundings,
  ) {
    const { screen, socket, draw, navigate } = page;
    this.instance = row.instance;
    this.panels = new Panels((query) => socket.query('scrollback', { ...query, ...this.target }), draw);
    this.secretForm = new SecretForm((action) => this.act(action), draw);
    this.keyBar = new KeyBar(screen, (text) => this.type(text));
    this.approvalCards = new ApprovalCards(byId('own-approvals'), socket);
    screen.begin({
      keyContext: () => ({
        takesKeys: this.mayType,
        hasControl: this.typing.hasControl || performance.now() - this.typedAt < CONTROL_LAG_MS,
        isAsked: this.control.reason !== undefined,
      }),
      onKeys: (text) => this.type(text),
      onLeave: () => byId(this.typing.hasControl ? 'give' : 'take').focus(),
      onScrollBack: (pixels) => this.panels.scrollBack(pixels),
      onSearch: () => this.panels.openSearch(),
    });
    byId('take').onclick = () => this.takeOver();
    for (const id of ['give', 'done']) byId(id).onclick = () => this.act({ type: 'hand-back' });
    byId('close').onclick = () => this.askToClose();
    byId('successor').onclick = navigate;
    this.frameSize.observe(byId('screen'));
  }

  get isOver(): boolean {
    return endingOf(this.row, this.status) !== undefined;
  }

  /** Another terminal has its name now, and the person is doing nothing that was meant for this one. */
  get mayGiveWay(): boolean {
    const isInUse = byId('stage').contains(document.activeElement) || this.panels.shown !== 'screen';
    return this.hasSuccessor && !isInUse && !this.dialog.open;
  }

  follow(update: Update, then: () => void): void {
    const { screen, draw } = this.page;
    if (update.type === 'snapshot') {
      [this.watch, this.hasScreen] = ['on', true];
      screen.clear();
    }
    if (update.type === 'snapshot' || update.type === 'resize') screen.resize(update.size);
    else if (update.type === 'control') this.control = update;
    else if (update.type === 'typing') this.noteTyping(update);
    else if (update.type === 'exit')
      this.status = update.exit.signal ? 128 + update.exit.signal : update.exit.code;
    screen.write('text' in update ? update.text : '', () => {
      if (performance.now() - this.typedAt < CONTROL_LAG_MS) screen.zoom.showCursor();
      then();
    });
    if (update.type !== 'output') draw();
  }

  receive(message: ToPage): void {
    if (message.type === 'gone' && message.instance === this.instance) this.noteWatchEnded();
  }

  /** The list says why. If the terminal is still there, it is watched anew. */
  noteWatchEnded(): void {
    [this.watch, this.control] = ['resting', { holder: 'agent' }];
    this.noteTyping(NOT_TYPING);
    clearTimeout(this.timers.rewatch);
    this.timers.rewatch = setTimeout(() => {
      this.watch = 'none';
      this.page.draw();
    }, REWATCH_MS);
  }

  render(): void {
    this.row = this.rowNow;
    const { row, page, isOver } = this;
    const isShown = this.hasScreen || !(row.gone ?? row.doubt === 'lost');
    const mayWatch = !row.gone && !row.doubt && this.status === undefined;
    if (this.watch === 'none' && mayWatch && page.socket.send({ type: 'watch', ...this.target }))
      this.watch = 'asked';
    showText('title', titleOf(row));
    showText('subtitle', `${row.command} · ${row.where ?? row.cwd}`);
    asBadge(
      byId('state'),
      badgeOf(this.status === undefined ? row : { ...row, state: 'exited', exitCode: this.status }),
    );
    showText('ending', endingOf(row, this.status));
    show({ state: true, ended: isOver, successor: this.hasSuccessor, player: false, close: !isOver });
    byId<HTMLButtonElement>('close').disabled = row.doubt !== undefined;
    if (isOver) this.dialog.close();
    this.renderRequest();
    this.renderControls();
    this.panels.render({ hasScreen: isShown, isOver });
    page.screen.open();
  }

  stop(): void {
    for (const timer of Object.values(this.timers)) clearTimeout(timer);
    this.dialog.close();
    this.frameSize.disconnect();
    this.panels.stop();
    this.secretForm.stop();
    this.approvalCards.draw([]);
  }

  private get target(): Required<Target> {
    return { id: this.row.sessionId, instance: this.instance };
  }

  /** One that has left the list was either replaced, or has had its hour. */
  private get rowNow(): Row {
    const { row } = this;
    const closed = {
      ...row,
      state: 'exited',
      gone: row.gone ?? { at: Date.now(), hasExpired: false },
    } as const;
    return (
      this.page.server.rows.withInstance(this.instance) ?? (row.doubt ? { ...row, doubt: 'lost' } : closed)
    );
  }

  private get hasSuccessor(): boolean {
    const named = this.page.server.rows.named(this.row.sessionId);
    return named !== undefined && named.instance !== this.instance;
  }

  private get mayType(): boolean {
    return this.watch === 'on' && !this.isOver;
  }

  private noteTyping(typing: TypingStatus): void {
    if (this.typing.hasControl && !typing.hasControl) [this.fillsFrame, this.typedAt] = [false, -Infinity];
    this.typing = typing;
  }

  private renderRequest(): void {
    const { typing, mayType, row } = this;
    const reason = mayType ? this.control.reason : undefined;
    const approvals = this.isOver ? [] : approvalsFor(row, this.page.server.approvals);
    const hasField = this.secretForm.render(
      mayType ? typing.question : undefined,
      reason !== undefined,
      mayType,
    );
    showText('reason', reason);
    this.approvalCards.draw(approvals);
    show({
      request: reason !== undefined || hasField || approvals.length > 0,
      'reason-line': reason !== undefined,
    });
    show({ done: this.control.holder === 'agent', 'own-approvals': approvals.length > 0 });
  }

  private renderControls(): void {
    const { typing, mayType, control } = this;
    const [take, give] = [byId<HTMLButtonElement>('take'), byId<HTMLButtonElement>('give')];
    const hadFocus = document.activeElement === give;
    const isOnScreen = this.panels.shown === 'screen';
    asBadge(byId('control'), mayType ? controlOf(control.holder, typing) : { text: 'Not connected' });
    showText('secrecy', mayType && isOnScreen ? secrecyOf(typing) : undefined);
    byId('secrecy').dataset.tone =
      typing.halfPassword === 'dropped' ? 'bad' : (typing.isSecret && 'good') || '';
    show({ controls: !this.isOver, take: !typing.hasControl, give: control.holder === 'person' });
    byId('stage').classList.toggle('takes-keys', mayType && isOnScreen);
    byId('stage').classList.toggle(
      'wants-keys',
      typing.hasControl || (control.reason !== undefined && !typing.question),
    );
    take.disabled = !mayType;
    give.classList.toggle('primary', typing.hasControl);
    this.page.screen.allow({ keys: mayType, mouse: typing.hasControl });
    if (hadFocus && give.hidden) take.focus();
  }

  private act(action: ViewerAction): boolean {
    const isSent = this.mayType && this.page.socket.send({ type: 'act', action });
    if (!isSent) toast('The terminal is not connected, so nothing was done');
    return isSent;
  }

  private type(text: string): void {
    if (this.act({ type: 'keys', text: this.keyBar.withCtrl(text) })) this.typedAt = performance.now();
  }

  private takeOver(): void {
    const { screen } = this.page;
    if (!this.act({ type: 'take-over' })) return;
    [this.fillsFrame, this.typedAt] = [true, performance.now()];
    this.panels.open('screen');
    screen.focus();
    screen.zoom.fit();
    this.refill();
  }

  private refillSoon(): void {
    clearTimeout(this.timers.refill);
    this.timers.refill = setTimeout(() => this.refill(), REFILL_MS);
  }

  private refill(): void {
    if (this.fillsFrame && this.mayType && this.panels.shown === 'screen')
      this.act({ type: 'resize', size: this.page.screen.zoom.fillingSize });
  }

  private askToClose(): void {
    const { dialog, row, target } = this;
    showText('confirm-title', `Close ${titleOf(row)}?`);
    showText(
      'confirm-text',
      `${row.command} in ${row.where ?? row.cwd}, and all that it started, will be ended.`,
    );
    byId('confirm-close').onclick = () =>
      this.page.socket.send({ type: 'close', ...target }) ||
      toast('The server cannot be reached, so nothing was closed');
    dialog.showModal();
  }
}
