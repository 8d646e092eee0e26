/**
 * Types a line's text, and reads its echo back, so that Enter is pressed only after all of it has arrived. After a loss it
 * erases the line and tries once more, slowly.
 */

import type { Clock } from '../../clock.js';
import { countOf } from '../../text.js';
import { ECHO_MS } from '../detect/timings.js';
import { RUB_OUT } from '../keyboard/encode.js';
import { starIn } from '../secrets/stars.js';
import { type Arrival, type Delivery, type Draft, isLong, type Loss } from './draft.js';
import { BrokenOff, FILLER, OpenLine, type TypistsTerminal } from './open-line.js';
import { outgrows, piecesOf, slowPiece, usualPiece } from './pieces.js';
import { type ReadBack, readBack } from './read-back.js';
import { upToCursor } from './shown.js';
import { hasTakenKey, mayBeInLineMode, showsCharacter } from './trial-keys.js';

/** A device's console may answer this with help, some time after it has echoed it. */
const ASKS_FOR_HELP = /\?\s*$/;
const UNREAD_PIECE = 2;

interface Current {
  draft: Draft;
  line: OpenLine;
  onDone(delivery: Delivery): void;
}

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
  private current: Current | undefined;

  constructor(
    private readonly terminal: TypistsTerminal,
    private readonly clock: Clock,
  ) {}

  get isBusy(): boolean {
    return this.current !== undefined;
  }

  async type(draft: Draft, onDone: (delivery: Delivery) => void): Promise<void> {
    const line = new OpenLine(this.terminal, this.clock);
    this.current = { draft, line, onDone };
    try {
      const lacksBlank = this.lastPrompt === `${draft.prompt} `;
      if (!lacksBlank) this.lastPrompt = draft.prompt;
      const mayMislead = lacksBlank && !draft.typed && /^\s/.test(draft.text);
      this.finish(line, await this.deliver(line, mayMislead ? await this.atWholePrompt(line, draft) : draft));
    } catch (error) {
      if (!(error instanceof BrokenOff)) throw error;
      if (!line.isCancelled) this.cancel('reader-left');
    }
  }

  /** For output that has been drawn. */
  noteOutput(text: string): void {
    this.current?.line.noteOutput(text);
  }

  /** Erases the line, and reports its end once that shows, or after a moment. */
  cancel(type: Loss['type'] = 'broken-off'): void {
    if (!this.current || this.current.line.isCancelled) return;
    const { line, draft } = this.current;
    line.cancel(draft);
    void line
      .untilErased(draft)
      .then((isErased) => this.finish(line, { type, isErased: isErased || type === 'reader-left' }));
  }

  /** For when someone else is about to type, or the program has ended. The line's end is reported at once. */
  abandon(): void {
    if (!this.current) return;
    const { line, draft } = this.current;
    line.cancel(draft);
    this.finish(line, { type: 'broken-off', isErased: true });
  }

  private finish(line: OpenLine, delivery: Delivery): void {
    const { current } = this;
    if (current?.line !== line) return;
    this.current = undefined;
    current.onDone(delivery);
  }

  private get isFullEditor(): boolean {
    return this.terminal.screen.display.bracketedPaste;
  }

  /** For what may well not come. */
  private get shortPatienceMs(): number {
    return ECHO_MS.knownSilent + 2 * this.roundTripMs;
  }

  /** The blank that ends a prompt may still be on its way, and must not pass for one that was typed. */
  private async atWholePrompt(line: OpenLine, draft: Draft): Promise<Draft> {
    await line.until(() => line.shown === this.lastPrompt, this.shortPatienceMs);
    return { ...draft, prompt: line.shown };
  }

  private async deliver(line: OpenLine, draft: Draft): Promise<Delivery> {
    if (draft.isPassword) return this.typeSlowly(line, draft);
    if (draft.mustBeHidden)
      return (await showsCharacter(line, draft.text))
        ? { type: 'echoed', isErased: true }
        : { type: 'unechoed' };
    if (draft.mayBeTaken)
      return (await hasTakenKey(line, draft))
        ? { type: 'taken' }
        : this.deliver(line, { ...draft, typed: '', mayBeTaken: false });
    return this.typeAndReadBack(line, draft);
  }

  private async typeSlowly(line: OpenLine, { text }: Draft): Promise<Arrival> {
    for (const piece of piecesOf(text, UNREAD_PIECE, [])) {
      this.terminal.keyboard.write(piece);
      await line.pause(ECHO_MS.unreadPiece);
    }
    return { type: 'unechoed' };
  }

  private async typeAndReadBack(line: OpenLine, draft: Draft): Promise<Delivery> {
    const { terminal } = this;
    const mayBeCut = terminal.isRemote() && !this.isFullEditor && isLong(draft);
    if (mayBeCut && (await mayBeInLineMode(line)))
      return { type: 'too-long', isErased: !draft.typed || (await line.erase(draft)) };
    const usual = this.slowSize ?? usualPiece(terminal.editorSize());
    const first = await this.attempt(line, draft, usual, this.patienceAt(draft));
    if (first.type === 'whole') return { type: 'whole' };
    if (first.type === 'silent') return this.withoutEcho(draft);
    if (this.isFullEditor && outgrows(draft.text.slice(0, first.typed), terminal.editorSize()))
      return this.typeUnread(line, draft.text.slice(first.typed));
    return this.afterLoss(line, draft, first);
  }

  private async afterLoss(line: OpenLine, draft: Draft, first: ReadBack): Promise<Delivery> {
    const isErased = await line.erase(draft);
    if (first.type === 'answered') return { type: 'answered', isErased };
    if (!isErased || draft.joinsText) return { type: 'lost', isErased };
    const size = this.slowSize ? 1 : slowPiece(first.arrived);
    const second = await this.attempt(line, { ...draft, prompt: line.shown, typed: '' }, size, undefined);
    if (second.type !== 'whole')
      return { type: second.type === 'answered' ? second.type : 'lost', isErased: await line.erase(draft) };
    this.slowSize = size;
    return { type: 'whole', wasRetried: true };
  }

  private async typeUnread(line: OpenLine, rest: string): Promise<Arrival> {
    this.terminal.keyboard.typeText(rest, false);
    if (rest) await line.until(() => false, ECHO_MS.begun);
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
    line: OpenLine,
    draft: Draft,
    size: number,
    silenceMs: number | undefined,
  ): Promise<ReadBack & { typed?: number }> {
    // Node's editor takes a tab for a key if it comes last.
    const needsFiller = draft.text.endsWith('\t') && !this.isFullEditor && this.hasEchoed;
    const text = draft.text + (needsFiller ? FILLER : '');
    const pieces = piecesOf(text, Math.max(size, draft.typed?.length ?? 0), this.terminal.redactor.all);
    let done = 0;
    for (const piece of pieces) {
      const read = await this.typePiece(line, draft, text.slice(0, done), piece, silenceMs);
      done += piece.length;
      if (read.type === 'silent' && silenceMs !== undefined) return this.typeBlindly(line, draft, done);
      if (read.type !== 'whole') return { ...read, arrived: done - piece.length + read.arrived, typed: done };
    }
    [this.hasEchoed, this.silentAt] = [true, undefined];
    if (needsFiller && !(await line.rubOut(1))) return { type: 'partial', arrived: done };
    return { type: (await this.getsHelp(line, draft)) ? 'answered' : 'whole', arrived: done };
  }

  private async getsHelp(line: OpenLine, { text, prompt, isAtShell }: Draft): Promise<boolean> {
    if (!ASKS_FOR_HELP.test(text) || this.isFullEditor || isAtShell) return false;
    await line.until(() => false, prompt === this.helplessAt ? this.shortPatienceMs : ECHO_MS.begun);
    const isStanding = ASKS_FOR_HELP.test(line.shown);
    this.helplessAt = isStanding ? prompt : undefined;
    return !isStanding;
  }

  /** If the rest does get an echo, the start was lost. */
  private async typeBlindly(line: OpenLine, { text }: Draft, done: number): Promise<ReadBack> {
    const { keyboard } = this.terminal;
    if (done > text.length) keyboard.write(RUB_OUT);
    if (done >= text.length) return { type: 'silent', arrived: 0 };
    keyboard.typeText(text.slice(done), false);
    const isEchoed = await line.until((output) => /[^\s\x07]/.test(output), this.shortPatienceMs);
    return { type: isEchoed ? 'partial' : 'silent', arrived: 0 };
  }

  private async typePiece(
    line: OpenLine,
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
      if (read.arrived > arrived) line.noteProgress();
      return read.type === 'whole';
    };
    if (!(await line.until(isWhole, (!earlier && silenceMs) || ECHO_MS.begun, fresh))) return read;
    this.roundTripMs = Math.min(this.clock.now() - startedAt, ECHO_MS.begun / 2);
    if (!isFullEditor && line.output.includes('\x1b')) await line.untilDrawn();
    // A question may rightly end with the last key of its reply.
    if (!draft.typed || earlier + piece !== draft.text) await line.untilRaw();
    return { type: 'whole', arrived: piece.length };
  }
}
