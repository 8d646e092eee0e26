/** The reader's line while one draft is typed there: it waits for what keys bring about, and takes keys back. */

import { type Clock, sleep } from '../../clock.js';
import type { Screen } from '../../screen/screen.js';
import { countOf } from '../../text.js';
import type { Size } from '../../types.js';
import { ECHO_MS } from '../detect/timings.js';
import { ERASE_LINE, RUB_OUT } from '../keyboard/encode.js';
import type { Keyboard } from '../keyboard/keyboard.js';
import type { Redactor } from '../secrets/redactor.js';
import type { Draft } from './draft.js';
import { type Activity, EchoWait } from './echo-wait.js';
import { cursorLineOf, upToCursor } from './shown.js';

/** A letter that is typed only to be taken back. */
export const FILLER = 'x';

export interface TypistsTerminal {
  screen: Screen;
  keyboard: Keyboard;
  isRemote(): boolean;
  /** The terminal itself makes the echo. */
  isInLineMode(): boolean;
  activity(): Promise<Activity>;
  editorSize(): Size;
  /** It changes when another program takes over the terminal. */
  readerStamp(): string;
  redactor: Pick<Redactor, 'hide' | 'all' | 'held' | 'maskEcho'>;
}

/** Nothing more may be typed: the line was cancelled, or its reader has ended. */
export class BrokenOff extends Error {}

/** zsh erases one line of a paste at a time, and takes another key for each line end. */
const erasing = ({ text }: Draft): string => ERASE_LINE.repeat(2 * countOf(text, '\n') + 1);

export class OpenLine {
  isCancelled = false;
  private wait: EchoWait | undefined;
  private readonly readerStamp: string;

  constructor(
    readonly terminal: TypistsTerminal,
    private readonly clock: Clock,
  ) {
    this.readerStamp = terminal.readerStamp();
  }

  /** Up to the cursor. */
  get shown(): string {
    return cursorLineOf(this.terminal.screen);
  }

  /** What has come during the latest wait. */
  get output(): string {
    return this.wait?.output ?? '';
  }

  noteOutput(text: string): void {
    this.wait?.add(text);
  }

  noteProgress(): void {
    this.wait?.noteProgress();
  }

  async until(
    hasCome: (output: string, isFinal: boolean) => boolean,
    patienceMs: number,
    exact?: string,
  ): Promise<boolean> {
    this.wait = new EchoWait(exact, hasCome, patienceMs, this.terminal.activity, this.clock);
    const result = await this.wait.done;
    this.stopIfOver();
    return result;
  }

  async pause(ms: number): Promise<void> {
    await sleep(this.clock, ms);
    this.stopIfOver();
  }

  /** An older irb leaves raw mode while it draws, and the terminal would echo a key that came then into its line. */
  async untilDrawn(): Promise<void> {
    const { isRemote, activity } = this.terminal;
    const { clock } = this;
    const endsAt = clock.now() + ECHO_MS.mostRedraw;
    if (isRemote()) while (clock.now() < endsAt && (await this.until(Boolean, ECHO_MS.farRedraw)));
    else while (clock.now() < endsAt && (await activity()) === 'busy') await sleep(clock, 1);
    this.stopIfOver();
  }

  /** A reader on its way out restores line mode first, and the terminal's echo would then pass for its own. */
  async untilRaw(): Promise<void> {
    const endsAt = this.clock.now() + ECHO_MS.begun;
    while (this.terminal.isInLineMode()) {
      if (this.clock.now() >= endsAt) throw new BrokenOff();
      await this.pause(1);
    }
    this.stopIfOver();
  }

  rubOut(fillers: number): Promise<boolean> {
    const { screen, keyboard } = this.terminal;
    keyboard.write(RUB_OUT.repeat(fillers));
    return this.until(() => !upToCursor(screen).endsWith(FILLER), ECHO_MS.begun);
  }

  /** Some readers know no key for the whole line, and a link may drop that key too. */
  async erase(draft: Draft): Promise<boolean> {
    for (const keys of [erasing(draft), erasing(draft), RUB_OUT.repeat(draft.text.length + 3)]) {
      this.terminal.keyboard.write(keys);
      const isShown = await this.until((output) => this.showsErased(draft, output), ECHO_MS.begun);
      if (isShown || this.shown.trim() === draft.prompt.trim()) return true;
    }
    return false;
  }

  /** Ends the present wait, and erases the draft. */
  cancel(draft: Draft): void {
    this.isCancelled = true;
    this.wait?.end(false);
    this.terminal.keyboard.write(erasing(draft));
  }

  /** For after `cancel`. It waits only for a moment. */
  untilErased(draft: Draft): Promise<boolean> {
    const isErased = (output: string): boolean => this.showsErased(draft, output);
    const wait = new EchoWait(undefined, isErased, Infinity, async () => 'unknown', this.clock);
    this.wait = wait;
    return wait.done.finally(this.clock.after(ECHO_MS.look, () => wait.end(false)));
  }

  private showsErased({ prompt, isIndented }: Draft, output: string): boolean {
    const line = this.shown;
    // A terminal in line mode cannot go back up to the earlier rows of a long line.
    const isRubbedOut = output.endsWith('\b \b') && countOf(output, '\b \b') >= line.length - prompt.length;
    const isBack = line === prompt || (isIndented && line.trimEnd() === prompt.trimEnd());
    return isBack ? output !== '' : line.length > prompt.length && isRubbedOut;
  }

  /** If its reader has ended, the one below would take the rest of the line for a command. */
  private stopIfOver(): void {
    if (this.isCancelled || this.readerStamp !== this.terminal.readerStamp()) throw new BrokenOff();
  }
}
