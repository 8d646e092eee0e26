import type { Update } from '@shuck/core/internal';
import type { Target, ToPage } from '../../src/protocol.js';
import { ApprovalCards } from '../approvals.js';
import { asBadge, byId, show, showText, toast } from '../dom.js';
import { approvalsFor, badgeOf, type Row, titleOf } from '../rows.js';
import type { ServerSocket } from '../server-socket.js';
import type { ServerView } from '../server-view.js';
import { Controls } from './controls.js';
import { Panels } from './panels.js';
import type { ScreenView } from './screen.js';
import { endingOf } from './wording.js';

const REWATCH_MS = 1000;

interface PageContext {
  server: ServerView;
  screen: ScreenView;
  socket: ServerSocket;
  draw(): void;
  navigate(): void;
}

/** The terminal that is shown. All that it does is aimed at that one, whoever gets its name later. */
export class LiveTerminal {
  readonly instance: string;
  private readonly panels: Panels;
  private readonly controls: Controls;
  private readonly approvalCards: ApprovalCards;
  private readonly dialog = byId<HTMLDialogElement>('confirm');
  private status: number | undefined;
  private watch: 'none' | 'retrying' | 'asked' | 'on' = 'none';
  private hasScreen = false;
  private rewatchTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private row: Row,
    private readonly page: PageContext,
  ) {
    const { screen, socket, draw, navigate } = page;
    this.instance = row.instance;
    this.panels = new Panels(async (query) => {
      if (this.hasSuccessor) throw new Error('Its text went when another terminal took its name');
      return socket.query('scrollback', { ...query, ...this.target });
    }, draw);
    this.controls = new Controls({
      screen,
      draw,
      mayType: () => this.watch === 'on' && !this.isOver,
      send: (action) => socket.send({ type: 'act', action }),
      showScreen: () => this.panels.open('screen'),
    });
    this.approvalCards = new ApprovalCards(byId('own-approvals'), socket);
    screen.begin({
      keyContext: () => this.controls.keyContext,
      onKeys: (text) => this.controls.type(text),
      onLeave: () => this.controls.leaveScreen(),
      onScrollBack: (pixels) => this.panels.scrollBack(pixels),
      onSearch: () => this.panels.openSearch(),
      onOutputDropped: () =>
        this.isOver ? this.panels.open('scrollback') : socket.send({ type: 'watch', ...this.target }),
    });
    byId('close').onclick = () => this.askToClose();
    byId('successor').onclick = navigate;
  }

  get isOver(): boolean {
    return endingOf(this.row, this.status) !== undefined;
  }

  /** Another terminal has its name now, and the person is doing nothing that was meant for this one. */
  get mayShowSuccessor(): boolean {
    const isInUse = byId('terminal-view').contains(document.activeElement) || this.panels.shown !== 'screen';
    return this.hasSuccessor && !isInUse && !this.dialog.open;
  }

  follow(update: Update, then: () => void): void {
    const { screen, draw } = this.page;
    if (update.type === 'snapshot') {
      [this.watch, this.hasScreen] = ['on', true];
      screen.clear();
    }
    if (update.type === 'snapshot' || update.type === 'resize') screen.resize(update.size);
    if (update.type === 'exit')
      this.status = update.exit.signal ? 128 + update.exit.signal : update.exit.code;
    this.controls.follow(update);
    screen.write('text' in update ? update.text : '', () => {
      if (this.controls.isTyping) screen.zoom.showCursor();
      then();
    });
    if (update.type !== 'output') draw();
  }

  receive(message: ToPage): void {
    if (message.type === 'gone' && message.instance === this.instance)
      this.noteWatchEnded(message.isBroken ? Date.now() : undefined);
  }

  /** The list says why. If the terminal is still there, it is watched anew. */
  noteWatchEnded(heardAt?: number): void {
    if (this.watch === 'on') this.controls.noteWatchEnded(heardAt);
    this.watch = 'retrying';
    clearTimeout(this.rewatchTimer);
    this.rewatchTimer = setTimeout(() => {
      this.watch = 'none';
      this.page.draw();
    }, REWATCH_MS);
  }

  render(): void {
    this.row = this.rowNow;
    const { row, page, isOver, status } = this;
    const mayWatch = !row.gone && !row.stale && status === undefined;
    if (this.watch === 'none' && mayWatch && page.socket.send({ type: 'watch', ...this.target }))
      this.watch = 'asked';
    showText('title', titleOf(row));
    showText('subtitle', `${row.command} · ${row.where ?? row.cwd}`);
    asBadge(
      byId('state'),
      badgeOf(status === undefined ? row : { ...row, state: 'exited', exitCode: status }),
    );
    showText('ending', endingOf(row, status));
    show({
      state: true,
      ended: isOver,
      successor: this.hasSuccessor,
      player: false,
      close: !isOver,
      controls: !isOver,
    });
    byId<HTMLButtonElement>('close').disabled = row.stale !== undefined;
    if (isOver) this.dialog.close();
    const approvals = isOver ? [] : approvalsFor(row, page.server.approvals);
    const unused = isOver ? [] : approvalsFor(row, page.server.unusedApprovals);
    const isAsked = this.controls.render(this.panels.shown === 'screen');
    const hasCards = approvals.length + unused.length > 0;
    this.approvalCards.draw(approvals, unused);
    show({ request: isAsked || hasCards, 'own-approvals': hasCards });
    this.panels.render({ hasScreen: this.hasScreen || !(row.gone ?? row.stale === 'lost'), isOver });
    page.screen.open();
  }

  stop(): void {
    clearTimeout(this.rewatchTimer);
    this.dialog.close();
    this.panels.stop();
    this.controls.stop();
    this.approvalCards.draw([], []);
  }

  private get target(): Required<Target> {
    return { id: this.row.sessionId, instance: this.instance };
  }

  /** One that has left the list was either replaced, or has had its hour. */
  private get rowNow(): Row {
    const { row } = this;
    const closed = { ...row, state: 'exited', gone: row.gone ?? { at: Date.now() } } as const;
    return (
      this.page.server.rows.withInstance(this.instance) ?? (row.stale ? { ...row, stale: 'lost' } : closed)
    );
  }

  private get hasSuccessor(): boolean {
    const named = this.page.server.rows.named(this.row.sessionId);
    return named !== undefined && named.instance !== this.instance;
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
