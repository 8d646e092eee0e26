import type { ListedTerminal, Update } from '@shuck/core/internal';
import type { FromPage, ViewerAction } from '../src/protocol.js';
import { asBadge, byId, show, showText } from './dom.js';
import type { ScreenView } from './screen.js';
import { titleOf } from './sidebar.js';

/** The terminal that is being watched, and the controls for it. */
export class Live {
  private about: ListedTerminal | undefined;
  private control: { holder: string; reason?: string } = { holder: 'agent' };
  private ending: string | undefined;
  /** The list is a second behind, so a password that was just sent must not be asked for again. */
  private wasAnswered = false;
  /** The status of a program that the person has just closed would tell them nothing. */
  private isClosing = false;

  constructor(
    readonly id: string,
    private readonly screen: ScreenView,
    private readonly send: (message: FromPage) => boolean,
    private readonly draw: () => void,
  ) {
    const confirm = byId<HTMLDialogElement>('confirm');
    const password = byId<HTMLInputElement>('password');
    password.value = '';
    byId('take').onclick = () => {
      this.act({ type: 'take-over' });
      this.act({ type: 'resize', size: screen.fittingSize });
      screen.focus();
    };
    byId('give').onclick = () => this.act({ type: 'hand-back' });
    byId('close').onclick = () => Object.assign(confirm, { returnValue: '' }).showModal();
    confirm.onclose = () => {
      this.isClosing = confirm.returnValue === 'close' && send({ type: 'close', id });
    };
    byId('password-form').onsubmit = (event) => {
      event.preventDefault();
      if (!this.act({ type: 'password', text: password.value })) return;
      password.value = '';
      this.wasAnswered = true;
      draw();
    };
  }

  get isKnown(): boolean {
    return this.about !== undefined;
  }

  get isOver(): boolean {
    return this.ending !== undefined;
  }

  act(action: ViewerAction): boolean {
    return !this.isOver && this.send({ type: 'act', action });
  }

  learn(terminals: ListedTerminal[]): void {
    this.about = terminals.find(({ sessionId }) => sessionId === this.id) ?? this.about;
    this.wasAnswered = false;
  }

  follow(update: Update, then: () => void): void {
    if (update.type === 'snapshot') {
      this.ending = undefined;
      this.screen.clear();
    }
    if (update.type === 'snapshot' || update.type === 'resize') this.screen.resize(update.size);
    if (update.type === 'control') this.control = update;
    if (update.type === 'exit' && !this.isClosing)
      this.ending = `The program has ended, with status ${update.exit.signal ? 128 + update.exit.signal : update.exit.code}.`;
    this.screen.write('text' in update ? update.text : '', then);
    if (update.type !== 'output') this.draw();
  }

  end(): void {
    this.ending ??= 'This terminal has been closed.';
  }

  render(isOnline: boolean, isListed: boolean): void {
    const { about, isOver } = this;
    const isPersons = this.control.holder === 'person';
    const hadFocus = [byId('take'), byId('give')].includes(document.activeElement as HTMLElement);
    showText('title', about ? titleOf(about) : this.id);
    showText('subtitle', about && `${about.command} · ${about.cwd}`);
    showText('ended', this.ending);
    asBadge(
      byId('control'),
      isPersons ? { text: 'A person has control', tone: 'alert' } : { text: 'The agent has control' },
    );
    show({ control: !isOver, actions: isListed, player: false, hint: !isOver });
    show({ take: !isOver && !isPersons, give: !isOver && (isPersons || this.control.reason) });
    byId('give').classList.toggle('primary', isPersons);
    for (const button of byId('stage').querySelectorAll('button')) button.disabled = !isOnline;
    this.screen.takesKeys = isOnline && !isOver;
    if (hadFocus && !isPersons) byId('take').focus();
    this.renderRequest();
  }

  private renderRequest(): void {
    const waiting = this.about?.waiting;
    const reason = this.isOver ? undefined : this.control.reason;
    const wantsPassword = !this.isOver && !this.wasAnswered && waiting?.kind === 'password';
    const isNew = wantsPassword && (byId('password-form').hidden || byId('request').hidden);
    showText('reason', reason);
    showText('password-label', waiting?.prompt || 'Password');
    show({ request: reason || wantsPassword, 'reason-line': reason, 'password-form': wantsPassword });
    if (isNew && document.activeElement === document.body) byId('password').focus();
  }
}
