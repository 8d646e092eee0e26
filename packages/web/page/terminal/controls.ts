import type { TypingStatus, Update } from '@shuck/core/internal';
import type { ViewerAction } from '../../src/protocol.js';
import { asBadge, byId, show, showText, toast } from '../dom.js';
import { timeOf } from '../format.js';
import { KeyBar } from './key-bar.js';
import type { KeyContext } from './key-use.js';
import type { ScreenView } from './screen.js';
import { SecretForm } from './secret-form.js';
import { controlOf, secrecyOf, secrecyToneOf } from './wording.js';

/** The next keys come sooner than the server says that the first has taken control. */
const CONTROL_LAG_MS = 1000;
/** Control that goes later than this after the person's last act has not gone by that act. */
const OWN_ACTION_MS = 3000;
const REFILL_MS = 200;
const NOT_TYPING: TypingStatus = { type: 'typing', hasControl: false, isSecret: false };

interface ControlsContext {
  screen: ScreenView;
  mayType(): boolean;
  /** Says whether it was sent. */
  send(action: ViewerAction): boolean;
  showScreen(): void;
  draw(): void;
}

/** All by which a person acts on the terminal that is shown: their keys, the secret field, and taking over and handing back. */
export class Controls {
  private readonly secretForm: SecretForm;
  private readonly keyBar: KeyBar;
  private readonly frameSize = new ResizeObserver(() => this.refillSoon());
  private control: { holder: string; reason?: string } = { holder: 'agent' };
  private typing = NOT_TYPING;
  /** The terminal has been given the frame's size, and follows that while the person has control. */
  private fillsFrame = false;
  private typedAt = -Infinity;
  private actedAt = -Infinity;
  private refillTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly context: ControlsContext) {
    this.secretForm = new SecretForm((action) => this.act(action), context.draw);
    this.keyBar = new KeyBar(context.screen, (text) => this.type(text));
    // The two take each other's place, so the second click of a double one would undo the first.
    byId('take').onclick = ({ detail }) => detail > 1 || this.takeOver();
    byId('give').onclick = ({ detail }) => detail > 1 || this.handBack();
    byId('fill').onclick = () => this.fill();
    byId('done').onclick = () => this.handBack();
    // The focus stays, and with it a phone's keyboard and the layout under the finger.
    for (const id of ['controls', 'request'])
      byId(id).onmousedown = ({ target }) => !(target instanceof HTMLButtonElement);
    this.frameSize.observe(byId('screen'));
  }

  get keyContext(): Pick<KeyContext, 'takesKeys' | 'hasControl' | 'isAsked'> {
    return {
      takesKeys: this.context.mayType(),
      hasControl: this.typing.hasControl || this.isTyping,
      isAsked: this.control.reason !== undefined,
    };
  }

  get isTyping(): boolean {
    return performance.now() - this.typedAt < CONTROL_LAG_MS;
  }

  type(text: string): void {
    if (this.act({ type: 'keys', text: this.keyBar.withCtrl(text) })) this.typedAt = performance.now();
  }

  leaveScreen(): void {
    byId(this.typing.hasControl ? 'give' : 'take').focus();
  }

  follow(update: Update): void {
    if (update.type === 'control') this.control = update;
    if (update.type !== 'typing') return;
    const isLost = this.typing.hasControl && !update.hasControl;
    this.typing = update;
    if (isLost) [this.fillsFrame, this.typedAt] = [false, -Infinity];
    if (isLost && performance.now() - this.actedAt > OWN_ACTION_MS)
      this.interrupt('You no longer have control. Take over to go on');
  }

  /** `heardAt` is given if the connection was lost, and is when the server was last heard. */
  noteWatchEnded(heardAt?: number): void {
    const { hasControl, halfPassword } = this.typing;
    [this.typing, this.control, this.fillsFrame] = [NOT_TYPING, { holder: 'agent' }, false];
    if (heardAt === undefined) return;
    this.secretForm.empty('The connection was lost');
    const lost =
      halfPassword === 'held'
        ? 'The half typed password was dropped'
        : `Keys since ${timeOf(heardAt)} may not have arrived`;
    if (hasControl || this.actedAt > -Infinity)
      this.interrupt(`The connection was lost, and control with it. ${lost}`);
  }

  /** Says whether anything is asked of the person. */
  render(isOnScreen: boolean): boolean {
    const { typing, control } = this;
    const mayType = this.context.mayType();
    const isAsked = mayType && control.reason !== undefined;
    const hasField = this.secretForm.render(mayType ? typing.question : undefined, isAsked, mayType);
    const [take, give] = [byId<HTMLButtonElement>('take'), byId('give')];
    const hadFocus = document.activeElement === give;
    showText('reason', control.reason);
    asBadge(byId('control'), mayType ? controlOf(control.holder, typing) : { text: 'Not connected' });
    showText('secrecy', mayType && isOnScreen ? secrecyOf(typing) : undefined);
    byId('secrecy').dataset.tone = secrecyToneOf(typing);
    show({
      'reason-line': isAsked,
      done: control.holder === 'agent',
      fill: typing.hasControl && !this.fillsFrame && !typing.halfPassword,
    });
    show({ take: !typing.hasControl, give: control.holder === 'person' });
    byId('terminal-view').classList.toggle('takes-keys', mayType && isOnScreen);
    byId('terminal-view').classList.toggle('wants-keys', typing.hasControl || (isAsked && !typing.question));
    take.disabled = !mayType;
    give.classList.toggle('primary', typing.hasControl);
    this.context.screen.allow({ keys: mayType, mouse: typing.hasControl });
    if (hadFocus && give.hidden) take.focus();
    return isAsked || hasField;
  }

  stop(): void {
    clearTimeout(this.refillTimer);
    this.frameSize.disconnect();
    this.secretForm.stop();
    this.keyBar.stop();
  }

  /** Their next keys would land in a state that they do not expect, so those go nowhere until they choose to go on. */
  private interrupt(why: string): void {
    if (!this.context.screen.hasFocus) return;
    byId('terminal-view').focus();
    toast(why);
  }

  private act(action: ViewerAction): boolean {
    const isSent = this.context.mayType() && this.context.send(action);
    if (!isSent) toast('The terminal is not connected, so nothing was done');
    else if (action.type !== 'resize') this.actedAt = performance.now();
    return isSent;
  }

  /** A box such as whiptail's stays where it was drawn, and would end up outside a smaller screen. */
  private takeOver(): void {
    const { screen, showScreen } = this.context;
    if (!this.act({ type: 'take-over' })) return;
    this.typedAt = performance.now();
    showScreen();
    if (screen.zoom.showsBox) screen.focus();
    else this.fill();
  }

  private handBack(): void {
    this.context.screen.endComposition();
    this.act({ type: 'hand-back' });
  }

  private fill(): void {
    const { screen, showScreen } = this.context;
    this.fillsFrame = true;
    showScreen();
    screen.focus();
    screen.zoom.fit();
    this.act({ type: 'resize', size: screen.zoom.fillingSize });
  }

  private refillSoon(): void {
    const { screen, mayType } = this.context;
    clearTimeout(this.refillTimer);
    this.refillTimer = setTimeout(() => {
      const size = screen.zoom.fillingSize;
      const mayChange = !screen.zoom.showsBox && !this.typing.question && !this.typing.halfPassword;
      if (this.fillsFrame && mayType() && size.rows > 0 && mayChange) this.act({ type: 'resize', size });
    }, REFILL_MS);
  }
}
