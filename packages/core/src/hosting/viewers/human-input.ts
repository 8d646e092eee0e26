import { sleep } from '../../clock.js';
import { LOOK_MS, TERMINAL_MS } from '../../engine/detect/timings.js';
import { admitViewer } from '../../engine/gate/admit-viewer.js';
import type { TerminalPolicy } from '../../engine/gate/terminal-policy.js';
import { afterEditing, apartFromEnter, LEAVES_FIELD } from '../../engine/keyboard/editing.js';
import type { TypingStatus } from '../../engine/terminal/subscription.js';
import type { Terminal } from '../../engine/terminal/terminal.js';
import { ShuckError } from '../../errors.js';
import type { ViewerInput, WatchOptions } from '../host/host.js';
import { ENDS_LINE, HalfPasswords } from './half-passwords.js';
import { SecondTry } from './second-try.js';
import { comesToWait, sendPassword, sendToField } from './secret-reply.js';
import { StandingQuestion } from './standing-question.js';
import { ViewerFeed } from './viewer-feed.js';
import { ViewerSizes } from './viewer-sizes.js';

const MAX_PASSWORD = 64 * 1024;

const refused = (why: string): ShuckError => new ShuckError('INVALID_OPTION', why);

/** Where people watch a terminal, and type at it. */
export class HumanInput {
  private readonly feeds = new Set<ViewerFeed>();
  private readonly question: StandingQuestion;
  private readonly sizes: ViewerSizes;
  private readonly halves: HalfPasswords;
  private readonly secondTry: SecondTry;
  /** The person took control by typing at a question, so answering that gives control back. */
  private cameToAnswer = false;
  /** They have pressed a key since they took over, and so have work of their own there. */
  private hasPressed = false;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly terminal: Terminal,
    private readonly policy?: TerminalPolicy,
  ) {
    this.question = new StandingQuestion(terminal);
    this.halves = new HalfPasswords(this.question);
    this.secondTry = new SecondTry(terminal);
    this.sizes = new ViewerSizes(terminal);
  }

  get viewers(): number {
    return this.feeds.size;
  }

  async watch(options: WatchOptions): Promise<void> {
    const { terminal, sizes } = this;
    const { viewer } = options;
    const feed = new ViewerFeed(terminal, () => this.statusFor(viewer));
    // A resize is an event too, and must not overtake this one.
    const stopListening = terminal.listen(
      ({ type }) => type === 'control' && queueMicrotask(() => sizes.noteControl()),
    );
    const stopFollowing = this.question.follow();
    this.feeds.add(feed);
    try {
      await feed.relay(options);
    } finally {
      this.feeds.delete(feed);
      stopListening();
      stopFollowing();
      terminal.control.leave(viewer);
      sizes.noteControl();
      sizes.leave(viewer);
      this.halves.take(viewer);
    }
  }

  /** Acts keep their order, though an Enter may have to wait. */
  act(act: ViewerInput): Promise<void> {
    const done = this.turn
      .then(() => this.perform(act))
      .finally(() => {
        for (const feed of this.feeds) feed.sendStatusSoon();
      });
    this.turn = done.catch(() => {});
    return done;
  }

  private statusFor(viewer: string): TypingStatus {
    const { control, secrets, isLive } = this.terminal;
    const question = isLive ? this.question.forField : undefined;
    const isRefused = this.secondTry.isLikely && !question?.isPassword;
    return {
      type: 'typing',
      hasControl: control.isHeldBy(viewer),
      question,
      isSecret: question?.isPassword === true || secrets.typed.isInSecretField,
      halfPassword: isLive ? (this.halves.stateOf(viewer) ?? (isRefused ? 'refused' : undefined)) : undefined,
    };
  }

  private async perform(act: ViewerInput): Promise<void> {
    const { control } = this.terminal;
    if (act.type !== 'resize') this.halves.dropOthers(act.viewer);
    if (act.type === 'resize') this.sizes.set(act.viewer, act.size, act.whileInControl ?? false);
    else if (act.type === 'keys') await this.typeByLine(act);
    else if (act.type === 'password') await this.sendFromField(act);
    else if (act.type === 'take-over') {
      [this.cameToAnswer, this.hasPressed] = [false, false];
      control.take(act.viewer);
    } else {
      this.halves.take(act.viewer);
      control.handBack();
    }
    this.sizes.noteControl();
  }

  /** Pasted lines go one by one while prompts keep coming, so that each is known for a command or a password. */
  private async typeByLine({ viewer, text, isAgent }: ViewerInput & { type: 'keys' }): Promise<void> {
    const { terminal, policy } = this;
    const keys = terminal.line.firstLineOf(text);
    if (isAgent && policy) await admitViewer(policy, keys, this.question.forKeys?.isPassword);
    await this.type(viewer, keys);
    if (keys === text) return;
    await comesToWait(terminal, TERMINAL_MS.nextPrompt);
    await this.typeByLine({ type: 'keys', viewer, text: text.slice(keys.length), isAgent });
  }

  private async type(viewer: string, keys: string): Promise<void> {
    const { control } = this.terminal;
    if (await this.secondTry.isBegunBy(keys, () => this.question.forKeys?.isPassword === true))
      this.halves.refuse(viewer);
    const question = this.question.forKeys;
    if ((this.halves.stateOf(viewer) ?? 'held') !== 'held') {
      const told = this.halves.swallow(viewer, keys);
      if (this.cameToAnswer && ENDS_LINE.test(keys)) control.leave(viewer);
      if (told) throw told;
      return;
    }
    if (control.state.holder === 'agent')
      [this.cameToAnswer, this.hasPressed] = [question !== undefined, false];
    control.take(viewer);
    if (question?.isPassword) this.collect(viewer, question.identity, keys);
    else await this.pressInTurn(keys);
  }

  private async pressInTurn(bytes: string): Promise<void> {
    const { terminal } = this;
    const isAtField = !terminal.modes.canonical && terminal.turns.latest.restingAt?.trust !== 'sure';
    for (const piece of isAtField ? apartFromEnter(bytes) : [bytes]) {
      while (LEAVES_FIELD.test(piece) && terminal.secrets.typed.pauseMs > 0)
        await sleep(terminal.clock, LOOK_MS.flood);
      this.press(piece);
    }
  }

  private press(bytes: string): void {
    const { terminal } = this;
    const { canonical, echo } = terminal.modes;
    this.hasPressed = true;
    terminal.send({ type: 'key', key: { bytes, isText: false } }, 'person');
    const takesOneKey = !canonical && echo;
    if (this.cameToAnswer && (takesOneKey || ENDS_LINE.test(bytes))) terminal.control.handBack();
  }

  private collect(viewer: string, identity: string, keys: string): void {
    const [, typed = '', end, rest = ''] = /^([^\r\n\x03\x04]*)(\r\n?|[\n\x03\x04])?(.*)$/s.exec(keys) ?? [];
    const text = afterEditing(this.halves.take(viewer), typed, MAX_PASSWORD);
    if (end === '\x03' || end === '\x04') this.press(end);
    else if (end) {
      this.secondTry.notePassword();
      sendPassword(this.terminal, text);
      if (this.cameToAnswer) this.terminal.control.handBack();
    } else this.halves.hold(viewer, identity, text);
    // Nobody can say yet what would read the rest, or whether that would show it.
    if (afterEditing('', rest, 1))
      throw refused('A password prompt takes one line, so what followed the first was not typed');
  }

  /** Throws unless the secret may go there. Without the id of a question, that is only a prompt for a password. */
  private async goesToPassword({
    question: id,
    isAgent,
  }: ViewerInput & { type: 'password' }): Promise<boolean> {
    await this.terminal.monitor.current();
    const question = this.question.forField;
    const isPassword = (id === undefined ? this.question.forKeys : question)?.isPassword === true;
    if (id !== undefined && id !== question?.id)
      throw refused('The program has stopped asking that, so nothing was typed');
    // The owner's rules could not see a line that is kept secret.
    if (!isPassword && (id === undefined || isAgent))
      throw refused('The program is not asking for a password now, so nothing was typed');
    return isPassword;
  }

  private async sendFromField(act: ViewerInput & { type: 'password' }): Promise<void> {
    const { terminal } = this;
    const { control } = terminal;
    const isPassword = await this.goesToPassword(act);
    // A code is often copied with a blank beside it. A box may want a password, whose blanks count.
    const text =
      isPassword || terminal.screen.display.alternate ? act.text.replace(/[\r\n]+$/, '') : act.text.trim();
    if (!text || text.length > MAX_PASSWORD || /[\r\n]/.test(text))
      throw refused('A secret has to be one line of 1 to 65,536 characters, so nothing was typed');
    const { holder, reason } = control.state;
    const handsBack = holder === 'agent' || reason !== undefined || this.cameToAnswer || !this.hasPressed;
    control.take(act.viewer);
    this.halves.take(act.viewer);
    this.secondTry.notePassword();
    if (isPassword) sendPassword(terminal, text);
    const isEntered = isPassword || (await sendToField(terminal, text, this.question));
    if (handsBack) control.handBack();
    if (!isEntered && terminal.isLive)
      throw refused(
        'The secret was typed with no Enter, since the program seems to have taken it without one',
      );
  }
}
