import { sleep } from '../clock.js';
import { ENTER_AFTER_TEXT_MS, LOOK_MS } from '../detect/timings.js';
import { ShuckError } from '../errors.js';
import { admitViewer } from '../owner/gate.js';
import type { Oversight } from '../owner/oversight.js';
import { afterEditing, apartFromEnter, LEAVES_FIELD } from '../terminal/keys.js';
import type { TypingStatus } from '../terminal/subscription.js';
import type { Terminal } from '../terminal/terminal.js';
import type { ViewerInput, WatchOptions } from './host.js';
import { StandingQuestion } from './standing-question.js';
import { ViewerFeed } from './viewer-feed.js';
import { ViewerSizes } from './viewer-sizes.js';

const MAX_PASSWORD = 64 * 1024;
const ENDS_LINE = /[\r\n\x03]/;

const refused = (why: string): ShuckError => new ShuckError('INVALID_OPTION', why);

/** A password is kept here until its Enter, so that no part of it is ever echoed, recorded or shown. */
interface HalfPassword {
  viewer: string;
  /** The line of the prompt that it is meant for. */
  line: string;
  /** Absent once that prompt has gone. */
  text?: string;
}

/** Where people watch a terminal, and type at it. */
export class HumanInput {
  private readonly feeds = new Set<ViewerFeed>();
  private readonly question: StandingQuestion;
  private readonly sizes: ViewerSizes;
  private half: HalfPassword | undefined;
  /** The person took control by typing at a question, so answering that gives control back. */
  private cameToAnswer = false;
  /** They have pressed a key since they took over, and so have work of their own there. */
  private hasPressed = false;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly terminal: Terminal,
    private readonly oversight?: Oversight,
  ) {
    this.question = new StandingQuestion(terminal);
    this.sizes = new ViewerSizes(terminal);
  }

  get viewers(): number {
    return this.feeds.size;
  }

  async watch(options: WatchOptions): Promise<void> {
    const { terminal, sizes } = this;
    const { viewer } = options;
    const feed = new ViewerFeed(terminal, () => this.statusFor(viewer));
    const stopListening = terminal.listen({
      // A resize is an event too, and must not overtake this one.
      onEvent: ({ type }) => type === 'control' && queueMicrotask(() => sizes.noteControl()),
    });
    this.feeds.add(feed);
    try {
      await feed.relay(options);
    } finally {
      this.feeds.delete(feed);
      stopListening();
      terminal.control.leave(viewer);
      sizes.noteControl();
      sizes.leave(viewer);
      if (this.half?.viewer === viewer) this.half = undefined;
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
    const { control, typedSecrets, isLive } = this.terminal;
    const question = isLive ? this.question.forField : undefined;
    const half = isLive && this.half?.viewer === viewer ? this.half : undefined;
    const isStillWanted = half?.text !== undefined && this.isAskedFor(half);
    return {
      type: 'typing',
      hasControl: control.isHeldBy(viewer),
      question,
      isSecret: question?.isPassword === true || typedSecrets.isInSecretField,
      halfPassword: half && (isStillWanted ? 'held' : 'dropped'),
    };
  }

  private async perform(act: ViewerInput): Promise<void> {
    const { control } = this.terminal;
    if (act.isAgent && act.type === 'keys' && this.oversight)
      await admitViewer(this.oversight, act.text, this.question.forKeys?.isPassword);
    if (act.type === 'resize') this.sizes.set(act.viewer, act.size, act.whileInControl ?? false);
    else if (act.type === 'keys') await this.type(act.viewer, act.text);
    else if (act.type === 'password') await this.sendFromField(act);
    else if (act.type === 'take-over') {
      [this.cameToAnswer, this.hasPressed] = [false, false];
      control.take(act.viewer);
    } else {
      this.half = undefined;
      control.handBack();
    }
    this.sizes.noteControl();
  }

  private isAskedFor({ line }: HalfPassword): boolean {
    const question = this.question.forKeys;
    return question?.isPassword === true && question.line === line;
  }

  private async type(viewer: string, text: string): Promise<void> {
    const { control } = this.terminal;
    const question = this.question.forKeys;
    const half = this.half?.viewer === viewer ? this.half : undefined;
    if (half && (half.text === undefined || !this.isAskedFor(half))) return this.dropRest(half, text);
    if (control.state.holder === 'agent')
      [this.cameToAnswer, this.hasPressed] = [question !== undefined, false];
    control.take(viewer);
    this.half = undefined;
    if (question?.isPassword) this.collect({ viewer, line: question.line, text: half?.text }, text);
    else await this.pressInTurn(text);
  }

  /** A prompt that gave up waiting must not leave the rest of a password to the next reader. */
  private dropRest(half: HalfPassword, keys: string): void {
    const isFirst = half.text !== undefined;
    const hasEnded = ENDS_LINE.test(keys);
    this.half = hasEnded ? undefined : { ...half, text: undefined };
    if (hasEnded && this.cameToAnswer) this.terminal.control.leave(half.viewer);
    const cause = 'The password prompt ended while a password was half typed';
    if (hasEnded) throw refused(`${cause}, so nothing up to this key was typed. You can type again now`);
    if (isFirst) throw refused(`${cause}, so nothing is typed until you have pressed Enter`);
  }

  private async pressInTurn(bytes: string): Promise<void> {
    const { terminal } = this;
    const isAtField = !terminal.modes.canonical && terminal.turns.latest.restingAt?.trust !== 'sure';
    for (const piece of isAtField ? apartFromEnter(bytes) : [bytes]) {
      while (LEAVES_FIELD.test(piece) && terminal.typedSecrets.pauseMs > 0)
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

  private collect(half: HalfPassword, keys: string): void {
    const [, typed = '', end, rest = ''] = /^([^\r\n\x03\x04]*)(\r\n?|[\n\x03\x04])?(.*)$/s.exec(keys) ?? [];
    const text = afterEditing(half.text ?? '', typed, MAX_PASSWORD);
    if (end === '\x03' || end === '\x04') this.press(end);
    else if (end) {
      this.sendLine(text);
      if (this.cameToAnswer) this.terminal.control.handBack();
    } else if (text) this.half = { ...half, text };
    // Nobody can say yet what would read the rest, or whether that would show it.
    if (afterEditing('', rest, 1))
      throw refused('A password prompt takes one line, so what followed the first was not typed');
  }

  /** Without the id of a question, it goes only to a prompt for a password. */
  private async sendFromField({
    viewer,
    text: given,
    question: id,
  }: ViewerInput & { type: 'password' }): Promise<void> {
    const { terminal } = this;
    const { control } = terminal;
    const text = given.replace(/[\r\n]+$/, '');
    if (!text || text.length > MAX_PASSWORD || /[\r\n]/.test(text))
      throw refused('A secret has to be one line of 1 to 65,536 characters, so nothing was typed');
    await terminal.monitor.current();
    const question = this.question.forField;
    if (id === undefined && !this.question.forKeys?.isPassword)
      throw refused('The program is not asking for a password now, so nothing was typed');
    if (id !== undefined && id !== question?.id)
      throw refused('The program has stopped asking that, so nothing was typed');
    const { holder, reason } = control.state;
    const handsBack = holder === 'agent' || reason !== undefined || this.cameToAnswer || !this.hasPressed;
    control.take(viewer);
    this.half = undefined;
    const isPassword = id === undefined || question?.isPassword;
    // A code is often copied with a blank beside it. A box may want a password, whose blanks count.
    const secret = isPassword || terminal.screen.display.alternate ? text : text.trim();
    if (isPassword || terminal.modes.canonical) this.sendLine(secret);
    else await this.fillField(secret);
    if (handsBack) control.handBack();
  }

  private get asPassword(): { kind: 'password'; prompt: string; question: string } {
    const prompt = this.terminal.screen.view().line.trim();
    return { kind: 'password', prompt, question: prompt };
  }

  private sendLine(text: string): void {
    this.terminal.send({ type: 'reply', text, to: this.asPassword }, 'person');
    void this.terminal.settleInputSoon();
  }

  /** An Enter that comes with the text may be taken for a part of a paste. A field of a fixed length needs none. */
  private async fillField(bytes: string): Promise<void> {
    const { terminal } = this;
    terminal.send({ type: 'key', key: { bytes, isText: true }, at: this.asPassword }, 'person');
    const before = terminal.screen.view().above;
    await sleep(terminal.clock, ENTER_AFTER_TEXT_MS);
    if (terminal.isLive && !terminal.modes.canonical && terminal.screen.view().above === before)
      terminal.send({ type: 'key', key: { bytes: '\r', isText: false } }, 'person');
  }
}
