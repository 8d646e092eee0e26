/**
 * Types a line's text, and reads its echo back, so that Enter is pressed only after all of it has arrived. After a loss it
 * erases the line and tries once more, slowly.
 */

import ansiRegex from 'ansi-regex';
import { type Clock, sleep } from '../../clock.js';
import type { Screen } from '../../screen/screen.js';
import type { Size } from '../../types.js';
import { ECHO_MS, SILENT_FIELD_MS } from '../detect/timings.js';
import { ERASE_LINE, LITERAL_NEXT, RUB_OUT } from '../keyboard/encode.js';
import type { Keyboard } from '../keyboard/keyboard.js';
import type { Redactor } from '../secrets/redactor.js';
import { countOf, starIn } from '../secrets/stars.js';
import { type Activity, EchoWait } from './echo-wait.js';
import { outgrows, piecesOf, slowPiece, usualPiece } from './pieces.js';
import { type ReadBack, readBack } from './read-back.js';
import { cursorLineOf, upToCursor } from './shown.js';

/** A terminal in line mode keeps 4,095 bytes of a line on Linux. macOS keeps fewer, but does not echo what it drops. */
const LINE_MODE_BYTES = 4095;
/** A letter that is typed only to be taken back. */
const FILLER = 'x';
/** A device's console may answer this with help, some time after it has echoed it. */
const ASKS_FOR_HELP = /\?\s*$/;

/** A line that has not been entered yet. */
export interface Draft {
  text: string;
  /** The cursor's line before any of it was typed. */
  prompt: string;
  /** Its start, if that stands on the line already. */
  typed?: string;
  /** Its reader may have taken that start as its whole answer, and gone on without a word. */
  mayBeTaken?: boolean;
  /** The editor has indented the line, which brings its own indent. */
  isIndented?: boolean;
  /** It follows text that only the caller could type again. */
  joinsText?: boolean;
  /** The prompt may be a question for a password. */
  mayBeSecret?: boolean;
  /** It is the first character of a secret. */
  mustBeHidden?: boolean;
  /** To a shell, a question mark is a character like any other. */
  isAtShell?: boolean;
}

/**
 * - `unechoed`: its reader shows nothing that is typed.
 * - `unchecked`: one that should have shown it has not.
 * - `outgrown`: it is longer than the screen, and its editor has drawn its end in a way that cannot be read.
 */
export type Arrival = { type: 'whole' | 'unechoed' | 'unchecked' | 'outgrown'; wasRetried?: boolean };
export type Loss = {
  type: 'lost' | 'answered' | 'too-long' | 'broken-off' | 'reader-left' | 'echoed';
  isErased: boolean;
};
export type Delivery = Arrival | Loss | { type: 'taken' };

export const isLoss = (delivery: Delivery): delivery is Loss => 'isErased' in delivery;

export interface TypistsTerminal {
  screen: Screen;
  keyboard: Keyboard;
  isRemote(): boolean;
  activity(): Promise<Activity>;
  editorSize(): Size;
  /** It changes when another program takes over the terminal. */
  readerStamp(): string;
  redactor: Pick<Redactor, 'hide' | 'all' | 'held'>;
}

interface Current {
  draft: Draft;
  onDone(delivery: Delivery): void;
  readerStamp: string;
  isCancelled?: boolean;
}

class BrokenOff extends Error {}

export class LineTypist {
  /** Set once the terminal has needed to be typed at slowly. */
  private slowSize: number | undefined;
  private hasEchoed = false;
  /** The prompt of the last line, if that got no echo. */
  private silentAt: string | undefined;
  /** A prompt at which a question mark has brought no help. */
  private helplessAt: string | undefined;
  private lastPrompt = '';
  private roundTripMs = 0;
  private wait: EchoWait | undefined;
  private current: Current | undefined;

  constructor(
    private readonly terminal: TypistsTerminal,
    private readonly clock: Clock,
  ) {}

  get isBusy(): boolean {
    return this.current !== undefined;
  }

  async type(draft: Draft, onDone: (delivery: Delivery) => void): Promise<void> {
    const current = { draft, onDone, readerStamp: this.terminal.readerStamp() };
    this.current = current;
    try {
      const lacksBlank = this.lastPrompt === `${draft.prompt} `;
      if (!lacksBlank) this.lastPrompt = draft.prompt;
      const mayMislead = lacksBlank && !draft.typed && /^\s/.test(draft.text);
      const delivery = await this.deliver(mayMislead ? await this.atWholePrompt(draft) : draft);
      if (this.current === current) this.finish(delivery);
    } catch (error) {
      if (!(error instanceof BrokenOff)) throw error;
    }
  }

  /** For output that has been drawn. */
  noteOutput(text: string): void {
    this.wait?.add(text);
  }

  /** Erases the line, and reports its end once that shows, or after a moment. */
  cancel(type: Loss['type'] = 'broken-off'): void {
    const { current } = this;
    if (!current || current.isCancelled) return;
    this.breakOff(current);
    const isErased = (output: string): boolean => this.showsErased(current.draft, output);
    const wait = new EchoWait(undefined, isErased, Infinity, async () => 'unknown', this.clock);
    const cancelLimit = this.clock.after(ECHO_MS.look, () => wait.end(false));
    this.wait = wait;
    void wait.done.then((hasCome) => {
      cancelLimit();
      if (this.current === current) this.finish({ type, isErased: hasCome || type === 'reader-left' });
    });
  }

  /** For when someone else is about to type, or the program has ended. The line's end is reported at once. */
  abandon(): void {
    if (!this.current) return;
    this.breakOff(this.current);
    this.finish({ type: 'broken-off', isErased: true });
  }

  private breakOff(current: Current): void {
    current.isCancelled = true;
    this.wait?.end(false);
    this.terminal.keyboard.write(erasing(current.draft));
  }

  private finish(delivery: Delivery): void {
    const { current } = this;
    this.current = undefined;
    this.wait = undefined;
    current?.onDone(delivery);
  }

  private get isFullEditor(): boolean {
    return this.terminal.screen.display.bracketedPaste;
  }

  /** The blank that ends a prompt may still be on its way, and must not pass for one that was typed. */
  private async atWholePrompt(draft: Draft): Promise<Draft> {
    const { screen } = this.terminal;
    await this.until(
      () => cursorLineOf(screen) === this.lastPrompt,
      ECHO_MS.knownSilent + 2 * this.roundTripMs,
    );
    return { ...draft, prompt: cursorLineOf(screen) };
  }

  /** A key that a reader still has on its line can be rubbed out. A terminal drops that key once its line is empty. */
  private async unlessTaken(draft: Draft): Promise<Delivery> {
    const { screen, keyboard } = this.terminal;
    const isErased = (): boolean => cursorLineOf(screen) === draft.prompt;
    keyboard.write(RUB_OUT);
    await this.until((output) => isErased() || output.includes('\n'), ECHO_MS.begun);
    const isStanding = isErased() && !this.wait?.output.includes('\n');
    return isStanding ? this.deliver({ ...draft, typed: '', mayBeTaken: false }) : { type: 'taken' };
  }

  /** The redactor may hold the echo back, as the start of a secret. */
  private async unlessEchoed({ text }: Draft): Promise<Delivery> {
    const { keyboard, redactor } = this.terminal;
    const isShown = (output: string): boolean =>
      output.replace(ansiRegex(), '').includes(text) || output.includes('\n') || redactor.held !== undefined;
    keyboard.typeText(text, true);
    await this.until(
      (output) => isShown(output) || starIn(output, text) !== undefined,
      SILENT_FIELD_MS.remote,
    );
    if (!isShown(this.wait?.output ?? '')) return { type: 'unechoed' };
    keyboard.write(RUB_OUT);
    await this.until(Boolean, ECHO_MS.look);
    return { type: 'echoed', isErased: true };
  }

  private async deliver(draft: Draft): Promise<Delivery> {
    if (draft.mayBeTaken) return this.unlessTaken(draft);
    if (draft.mustBeHidden) return this.unlessEchoed(draft);
    const mayBeCut = this.terminal.isRemote() && !this.isFullEditor && isLong(draft);
    if (mayBeCut && (await this.mayBeInLineMode()))
      return { type: 'too-long', isErased: !draft.typed || (await this.erase(draft)) };
    const usual = this.slowSize ?? usualPiece(this.terminal.editorSize());
    const first = await this.attempt(draft, usual, this.patienceAt(draft));
    if (first.type === 'whole') return { type: 'whole' };
    if (first.type === 'silent') return this.withoutEcho(draft);
    if (this.isFullEditor && outgrows(draft.text.slice(0, first.typed), this.terminal.editorSize()))
      return this.typeUnread(draft.text.slice(first.typed));
    return this.afterLoss(draft, first);
  }

  private async afterLoss(draft: Draft, first: ReadBack): Promise<Delivery> {
    const isErased = await this.erase(draft);
    if (first.type === 'answered') return { type: 'answered', isErased };
    if (!isErased || draft.joinsText) return { type: 'lost', isErased };
    const size = this.slowSize ? 1 : slowPiece(first.arrived);
    const prompt = cursorLineOf(this.terminal.screen);
    const second = await this.attempt({ ...draft, prompt, typed: '' }, size, undefined);
    if (second.type !== 'whole')
      return { type: second.type === 'answered' ? second.type : 'lost', isErased: await this.erase(draft) };
    this.slowSize = size;
    return { type: 'whole', wasRetried: true };
  }

  private async typeUnread(rest: string): Promise<Arrival> {
    this.terminal.keyboard.typeText(rest, false);
    if (rest) await this.until(() => false, ECHO_MS.begun);
    return { type: 'outgrown' };
  }

  private patienceAt({ prompt }: Draft): number {
    if (prompt !== this.silentAt) return ECHO_MS.begun;
    return this.terminal.isRemote()
      ? Math.max(ECHO_MS.knownSilent, 2 * this.roundTripMs)
      : ECHO_MS.nearSilent;
  }

  private withoutEcho(draft: Draft): Arrival {
    const isNews = (this.hasEchoed && draft.prompt !== this.silentAt) || isLong(draft);
    this.silentAt = draft.prompt;
    return { type: isNews ? 'unchecked' : 'unechoed' };
  }

  /** Without `silenceMs`, the reader is known to echo. Of a loss, `arrived` counts from the start of the line. */
  private async attempt(
    draft: Draft,
    size: number,
    silenceMs: number | undefined,
  ): Promise<ReadBack & { typed?: number }> {
    // Node's editor takes a tab for a key if it comes last.
    const needsFiller = draft.text.endsWith('\t') && !this.isFullEditor && this.hasEchoed;
    const text = draft.text + (needsFiller ? FILLER : '');
    let done = 0;
    for (const piece of piecesOf(
      text,
      Math.max(size, draft.typed?.length ?? 0),
      this.terminal.redactor.all,
    )) {
      const read = await this.typePiece(draft, text.slice(0, done), piece, silenceMs);
      done += piece.length;
      if (read.type === 'silent' && silenceMs !== undefined) return this.typeBlindly(draft, done);
      if (read.type !== 'whole') return { ...read, arrived: done - piece.length + read.arrived, typed: done };
    }
    [this.hasEchoed, this.silentAt] = [true, undefined];
    if (needsFiller && !(await this.rubOut(1))) return { type: 'partial', arrived: done };
    const mayGetHelp = ASKS_FOR_HELP.test(text) && !this.isFullEditor && !draft.isAtShell;
    return { type: mayGetHelp && (await this.getsHelp(draft)) ? 'answered' : 'whole', arrived: done };
  }

  private async getsHelp({ prompt }: Draft): Promise<boolean> {
    const patienceMs = prompt === this.helplessAt ? ECHO_MS.knownSilent + this.roundTripMs : ECHO_MS.begun;
    await this.until(() => false, patienceMs);
    const isStanding = ASKS_FOR_HELP.test(cursorLineOf(this.terminal.screen));
    this.helplessAt = isStanding ? prompt : undefined;
    return !isStanding;
  }

  /** If the rest does get an echo, the start was lost. */
  private async typeBlindly({ text }: Draft, done: number): Promise<ReadBack> {
    const { keyboard } = this.terminal;
    if (done > text.length) keyboard.write(RUB_OUT);
    if (done >= text.length) return { type: 'silent', arrived: 0 };
    keyboard.typeText(text.slice(done), false);
    const isEchoed = await this.until(
      (output) => /[^\s\x07]/.test(output),
      ECHO_MS.knownSilent + 2 * this.roundTripMs,
    );
    return { type: isEchoed ? 'partial' : 'silent', arrived: 0 };
  }

  private async typePiece(
    draft: Draft,
    earlier: string,
    piece: string,
    silenceMs: number | undefined,
  ): Promise<ReadBack> {
    const { screen, keyboard, redactor } = this.terminal;
    const { isFullEditor } = this;
    const standing = earlier ? '' : (draft.typed ?? '');
    const fresh = piece.slice(standing.length);
    const startedAt = this.clock.now();
    let read: ReadBack = { type: fresh ? 'silent' : 'whole', arrived: 0 };
    if (!fresh) return read;
    keyboard.typeText(fresh, earlier + standing === '', draft.isIndented && !earlier);
    const isWhole = (output: string, isFinal: boolean): boolean => {
      // A password is not read back. But a star that came after Enter would count as output.
      const star = draft.mayBeSecret && starIn(output, fresh);
      if (star) return isFinal || countOf(output, star) >= [...fresh].length;
      const { arrived } = read;
      read = readBack({
        earlier: redactor.hide(earlier.slice(-screen.size.rows * screen.size.cols)),
        piece: redactor.hide(piece),
        prompt: draft.prompt,
        output: standing + output,
        shown: upToCursor(screen),
        cols: screen.size.cols,
        isFullEditor,
        isFinal,
        indents: draft.isIndented === true,
      });
      if (read.arrived > arrived) this.wait?.noteProgress();
      return read.type === 'whole';
    };
    if (!(await this.until(isWhole, (!earlier && silenceMs) || ECHO_MS.begun, fresh))) return read;
    this.roundTripMs = Math.min(this.clock.now() - startedAt, ECHO_MS.begun / 2);
    if (!isFullEditor && this.wait?.output.includes('\x1b')) await this.untilDrawn();
    return { type: 'whole', arrived: piece.length };
  }

  /** An older irb leaves raw mode while it draws, and the terminal would echo a key that came then into its line. */
  private async untilDrawn(): Promise<void> {
    const { isRemote, activity } = this.terminal;
    const { current, clock } = this;
    const endsAt = clock.now() + ECHO_MS.mostRedraw;
    if (isRemote()) while (clock.now() < endsAt && (await this.until(Boolean, ECHO_MS.farRedraw)));
    else while (clock.now() < endsAt && (await activity()) === 'busy') await sleep(clock, 1);
    this.stopIfOver(current);
  }

  /** Such a terminal answers the key that quotes the next one with a caret. An editor shows only that next one. With no echo, either may be. */
  private async mayBeInLineMode(): Promise<boolean> {
    const tries = 3;
    this.terminal.keyboard.write(`${LITERAL_NEXT}${FILLER}`.repeat(tries));
    const hasEcho = await this.until((output) => countOf(output, FILLER) >= tries, ECHO_MS.begun);
    const hasCaret = this.wait?.output.includes('^\b') === true;
    await this.rubOut(tries);
    return hasCaret || !hasEcho;
  }

  private rubOut(fillers: number): Promise<boolean> {
    const { screen, keyboard } = this.terminal;
    keyboard.write(RUB_OUT.repeat(fillers));
    return this.until(() => !upToCursor(screen).endsWith(FILLER), ECHO_MS.begun);
  }

  /** Some readers know no key for the whole line, and a link may drop that key too. */
  private async erase(draft: Draft): Promise<boolean> {
    const { screen, keyboard } = this.terminal;
    for (const keys of [erasing(draft), erasing(draft), RUB_OUT.repeat(draft.text.length + 3)]) {
      keyboard.write(keys);
      const isShown = await this.until((output) => this.showsErased(draft, output), ECHO_MS.begun);
      if (isShown || cursorLineOf(screen).trim() === draft.prompt.trim()) return true;
    }
    return false;
  }

  private showsErased({ prompt, isIndented }: Draft, output: string): boolean {
    const line = cursorLineOf(this.terminal.screen);
    // A terminal in line mode cannot go back up to the earlier rows of a long line.
    const isRubbedOut = output.endsWith('\b \b') && countOf(output, '\b \b') >= line.length - prompt.length;
    const isBack = line === prompt || (isIndented && line.trimEnd() === prompt.trimEnd());
    return isBack ? output !== '' : line.length > prompt.length && isRubbedOut;
  }

  private async until(
    hasCome: (output: string, isFinal: boolean) => boolean,
    patienceMs: number,
    exact?: string,
  ): Promise<boolean> {
    const { current } = this;
    this.wait = new EchoWait(exact, hasCome, patienceMs, this.terminal.activity, this.clock);
    const result = await this.wait.done;
    this.stopIfOver(current);
    return result;
  }

  /** If its reader has ended, the one below would take the rest of the line for a command. */
  private stopIfOver(current: Current | undefined): void {
    if (current && !current.isCancelled && current.readerStamp !== this.terminal.readerStamp())
      this.cancel('reader-left');
    if (current?.isCancelled) throw new BrokenOff();
  }
}

export const isLong = ({ text }: Pick<Draft, 'text'>): boolean =>
  text.length * 3 > LINE_MODE_BYTES && Buffer.byteLength(text) > LINE_MODE_BYTES;

/** zsh erases one line of a paste at a time, and takes another key for each line end. */
const erasing = ({ text }: Draft): string => ERASE_LINE.repeat(2 * countOf(text, '\n') + 1);
