import { sleep } from '../clock.js';
import { asks, asksForSecret } from '../detect/asking.js';
import { endsInPersonsText } from '../detect/situation.js';
import { LOOK_MS } from '../detect/timings.js';
import { ShuckError } from '../errors.js';
import { admitViewer } from '../owner/gate.js';
import type { Oversight } from '../owner/oversight.js';
import { forViewer } from '../screen/for-viewer.js';
import type { Size } from '../screen/view.js';
import { afterEditing, apartFromEnter, LEAVES_FIELD } from '../terminal/keys.js';
import type { Update } from '../terminal/subscription.js';
import type { Terminal } from '../terminal/terminal.js';
import type { ViewerInput, WatchOptions } from './host.js';

const MAX_PASSWORD = 64 * 1024;
const MAX_SIDE = 1000;

/** Where people watch a terminal, and type at it. */
export class HumanInput {
  viewers = 0;
  /** A password is kept here until its Enter, so that no part of it is ever echoed, recorded or shown. */
  private password: string | undefined;
  /** The person took control by typing at a question, so answering that gives control back. */
  private cameToAnswer = false;
  private resized: { viewer: string; before: Size } | undefined;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly terminal: Terminal,
    private readonly oversight?: Oversight,
  ) {}

  async watch({ viewer, signal, onUpdate }: WatchOptions): Promise<void> {
    const { terminal } = this;
    const subscription = terminal.subscribe();
    const stop = (): void => subscription.close();
    const stopAttending = terminal.attend();
    signal.addEventListener('abort', stop);
    this.viewers++;
    try {
      if (!signal.aborted) await this.relay(subscription, signal, onUpdate);
    } finally {
      stop();
      this.viewers--;
      stopAttending();
      signal.removeEventListener('abort', stop);
      this.restoreSize(viewer);
      terminal.control.leave(viewer);
      if (terminal.control.state.holder === 'agent') this.password = undefined;
    }
  }

  /** Acts keep their order, though an Enter may have to wait. */
  act(act: ViewerInput): Promise<void> {
    const done = this.turn.then(() => this.perform(act));
    this.turn = done.catch(() => {});
    return done;
  }

  private async perform(act: ViewerInput): Promise<void> {
    const { control } = this.terminal;
    if (act.isAgent && act.type === 'keys' && this.oversight)
      await admitViewer(this.oversight, act.text, this.question?.isPassword);
    if (act.type === 'resize') this.resize(act.viewer, act.size);
    else if (act.type === 'keys' || act.type === 'password')
      await this.type(act.viewer, act.text, act.type === 'password');
    else if (act.type === 'take-over') {
      this.cameToAnswer = false;
      control.take(act.viewer);
    } else {
      this.password = undefined;
      this.restoreSize(act.viewer);
      control.handBack();
    }
  }

  private async relay(
    updates: AsyncIterable<Update>,
    signal: AbortSignal,
    onUpdate: WatchOptions['onUpdate'],
  ): Promise<void> {
    let filter = forViewer();
    for await (const update of updates) {
      if (signal.aborted) break;
      if (update.type === 'output') await onUpdate({ ...update, text: filter(update.text) });
      else if (update.type !== 'input') await onUpdate(update);
      if (update.type !== 'snapshot') continue;
      filter = forViewer();
      await onUpdate({ type: 'control', ...this.terminal.control.state, number: update.number });
    }
  }

  /** The line's text counts only if the program wrote it, and not the person. */
  private get question(): { isPassword: boolean; line: string } | undefined {
    const { turns, screen, modes, monitor } = this.terminal;
    const { line } = screen.view();
    const { latest } = turns;
    const waitingFor = endsInPersonsText(latest, line) ? undefined : monitor.confirmed;
    if (waitingFor?.kind === 'password' || (modes.canonical && !modes.echo && latest.fed === undefined))
      return { isPassword: true, line };
    if (waitingFor) return waitingFor.kind === 'question' ? { isPassword: false, line } : undefined;
    const isProgramsOwn =
      !screen.display.alternate && !latest.marked && (latest.sent !== 'key' || latest.newlines > 0);
    return isProgramsOwn && asks(line) ? { isPassword: asksForSecret(line), line } : undefined;
  }

  private async type(viewer: string, text: string, isWholePassword: boolean): Promise<void> {
    const { terminal, question } = this;
    if (isWholePassword && !question?.isPassword)
      throw new ShuckError(
        'INVALID_OPTION',
        'The program is not asking for a password now, so nothing was typed',
      );
    if (terminal.control.state.holder === 'agent') this.cameToAnswer = question !== undefined;
    terminal.control.take(viewer);
    if (isWholePassword) this.sendPassword(text.replace(/[\r\n]+$/, ''));
    else if (question?.isPassword) this.collect(text);
    else {
      // A prompt that gave up waiting must not get the rest of a password as its next input.
      if (this.password === undefined) await this.pressInTurn(text);
      else if (/[\r\n\x03]/.test(text)) this.password = undefined;
    }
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
    terminal.send({ type: 'key', key: { bytes, isText: false } }, 'person');
    const takesOneKey = !canonical && echo;
    if (this.cameToAnswer && (takesOneKey || /[\r\n\x03]/.test(bytes))) terminal.control.handBack();
  }

  private collect(text: string): void {
    const [, typed = '', end, rest] = /^([^\r\n\x03\x04]*)(\r\n?|[\n\x03\x04])?(.*)$/s.exec(text) ?? [];
    const password = afterEditing(this.password ?? '', typed, MAX_PASSWORD);
    this.password = end ? undefined : password;
    if (end === '\x03' || end === '\x04') this.press(end);
    else if (end) this.sendPassword(password);
    // Nobody can say yet what would read the rest, or whether that would show it.
    if (rest)
      throw new ShuckError(
        'INVALID_OPTION',
        'A password prompt takes one line, so what followed the first was not typed',
      );
  }

  private sendPassword(text: string): void {
    const { terminal } = this;
    const prompt = terminal.screen.view().line.trim();
    this.password = undefined;
    terminal.send({ type: 'reply', text, to: { kind: 'password', prompt, question: prompt } }, 'person');
    void terminal.settleInputSoon();
    if (this.cameToAnswer) terminal.control.handBack();
  }

  private resize(viewer: string, { rows, cols }: Size): void {
    const side = (cells: number): number => Math.min(Math.max(Math.floor(cells) || 2, 2), MAX_SIDE);
    this.resized = { viewer, before: this.resized?.before ?? { ...this.terminal.screen.size } };
    this.terminal.resize({ rows: side(rows), cols: side(cols) });
  }

  private restoreSize(viewer: string): void {
    if (this.resized?.viewer !== viewer) return;
    this.terminal.resize(this.resized.before);
    this.resized = undefined;
  }
}
