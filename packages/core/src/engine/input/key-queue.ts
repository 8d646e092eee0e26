import { type Notice, notice } from '../../notices.js';
import { MAX_INPUT_BYTES } from '../../options/call-kinds.js';
import { isAtPrompt, isUnproven, promptOf, type Situation } from '../detect/situation.js';
import { ENTER_AFTER_TEXT_MS, KEY_DELAY_MS } from '../detect/timings.js';
import type { Gate, GateResult, Upcoming } from '../gate/gate.js';
import { MAX_STATEMENT_BYTES } from '../gate/statement.js';
import { apartFromEnter, LEAVES_FIELD } from '../keyboard/editing.js';
import { ENTER } from '../keyboard/encode.js';
import { interrupts, type Key } from '../keyboard/keys.js';
import type { Terminal } from '../terminal/terminal.js';
import { clickAt } from './click.js';

/** A call's keys, and when each is due. */
export class KeyQueue {
  /** Why the rest of the keys cannot be sent. */
  problem: Notice | undefined;
  private readonly keys: Key[];
  /** The later pieces of the key that is being sent. They stand first in `keys`, and count as one. */
  private piecesLeft = 0;
  /** The last prompt that it met, or else its first question, if its later lines stand after those as a key of their own. */
  private splitAt: Situation | undefined;
  private sentBytes = 0;
  /** So many of the next keys have been checked as one line. */
  private checkedLeft = 0;
  private waitsUntil = 0;
  private entersAt = 0;

  constructor(
    private readonly terminal: Terminal,
    keys: readonly Key[],
  ) {
    this.keys = keys.filter(({ bytes, waitMs, clickOn }) => bytes || waitMs || clickOn);
  }

  get length(): number {
    return this.keys.length - Math.max(this.piecesLeft + Number(this.splitAt !== undefined) - 1, 0);
  }

  /**
   * Has the next keys checked. At a prompt, text is checked with the Enter that follows it, so that none of a refused
   * line is left standing. Of a text with several lines, each is checked at its own prompt, as input is.
   */
  check(at: Situation | undefined, gate: Gate | undefined): GateResult {
    const [key] = this.keys;
    if (!gate || !key || this.piecesLeft + this.checkedLeft > 0) return 'go';
    // Lines that are typed ahead will most likely be read where the first was.
    if (!at && this.splitAt) return gate.admit({ strokes: key.bytes, at: this.splitAt, isAhead: true });
    const last = this.keys.findIndex(
      ({ isText, isPaste, bytes }) => !isText || isPaste || /\p{Cc}/u.test(bytes),
    );
    const isLine = at !== undefined && isAtPrompt(at) && this.keys[last]?.bytes === ENTER && !key.isPaste;
    const keys = this.keys.slice(0, last + 1);
    const strokes = isLine ? keys.map(({ bytes }) => bytes).join('') : this.firstLineOf(key, at);
    const checked = gate.admit(
      { strokes, at, isPaste: key.isPaste },
      isLine ? undefined : this.upcoming(key),
    );
    if (checked === 'go' && isLine) this.checkedLeft = keys.length;
    return checked;
  }

  /** The lines that are left of a text whose first has been typed, and whether a command came before them. */
  get rest(): { text: string; followsCommand: boolean } | undefined {
    const { splitAt, keys, piecesLeft } = this;
    return splitAt && piecesLeft === 0
      ? { text: keys[0]?.bytes ?? '', followsCommand: promptOf(splitAt) !== undefined }
      : undefined;
  }

  get startsWithInterrupt(): boolean {
    return this.keys[0] !== undefined && interrupts(this.keys[0]);
  }

  /** How long the call still has to stand back. A wait starts when it is the next key. */
  pauseMs(): number {
    const now = this.terminal.clock.now();
    const waitMs = this.keys[0]?.waitMs;
    if (waitMs && now >= this.waitsUntil) {
      this.keys.shift();
      this.waitsUntil = now + waitMs;
    }
    return Math.max(this.waitsUntil, this.keys[0]?.bytes === ENTER ? this.entersAt : 0) - now;
  }

  /** Some keys are meant for a program that shows no prompt: Ctrl+C, or a dev server's shortcuts. */
  isDueUnasked(listening: boolean, interruptsAtOnce: boolean): boolean {
    const [key] = this.keys;
    const { turns, clock } = this.terminal;
    const waited = clock.now() - turns.lastSentAt;
    if (!key || this.problem) return false;
    if (interrupts(key))
      return interruptsAtOnce || this.waitsUntil > turns.lastSentAt || waited >= KEY_DELAY_MS.interrupt;
    const quietMs = clock.now() - turns.lastActivityAt;
    return listening && (quietMs >= KEY_DELAY_MS.quiet || waited >= KEY_DELAY_MS.printing);
  }

  /** `at` is absent for a busy program. */
  press(at: Situation | undefined): void {
    this.checkedLeft = Math.max(this.checkedLeft - 1, 0);
    if (this.piecesLeft === 0) this.split(at);
    this.piecesLeft = Math.max(this.piecesLeft - 1, 0);
    const [key] = this.keys;
    const pressed = key?.clickOn ? clickAt(key.clickOn, this.terminal.screen) : key;
    const { screen, clock } = this.terminal;
    if (typeof pressed === 'string') this.problem = pressed;
    else if (pressed && at?.kind === 'screen' && at.readsNoKeys && !interrupts(pressed))
      this.problem = notice('readsNoKeys');
    else if (pressed?.isPaste && pressed.bytes.includes(ENTER) && !screen.display.bracketedPaste)
      this.problem = notice('takesNoPaste');
    else if (pressed) {
      const mayBeInBox =
        pressed.isText &&
        (pressed.isPaste ||
          at?.kind === 'screen' ||
          (screen.display.bracketedPaste && at?.kind !== 'command'));
      this.entersAt = mayBeInBox ? clock.now() + ENTER_AFTER_TEXT_MS : 0;
      this.keys.shift();
      this.sentBytes += Buffer.byteLength(pressed.bytes);
      this.terminal.send({ type: 'key', key: pressed, at }, 'agent');
    }
  }

  private firstLineOf({ bytes, isText, isPaste }: Key, at: Situation | undefined): string {
    return isText && !isPaste && at ? this.terminal.line.firstLineOf(bytes, this.splitAt ?? at) : bytes;
  }

  /** A statement is judged with its later lines, unless those hold keys that could change them. Keys follow all input. */
  private upcoming({ bytes, isText, isPaste }: Key): Upcoming | undefined {
    const text = bytes.slice(0, Math.min(bytes.lastIndexOf(ENTER) + 1, MAX_STATEMENT_BYTES));
    const isPlain = isText && !isPaste && !/[^\r\P{Cc}]/u.test(text);
    return isPlain ? { bytes: Buffer.from(text), position: MAX_INPUT_BYTES + this.sentBytes } : undefined;
  }

  /** A text goes a line at a time to a prompt, and apart from its Enter to what may be a secret's field. */
  private split(at: Situation | undefined): void {
    const [key] = this.keys;
    if (!key?.isText || key.isPaste) return;
    const line = this.firstLineOf(key, at);
    const rest = key.bytes.slice(line.length);
    const mayBeField = at?.kind === 'screen' || at?.kind === 'question' || isUnproven(at);
    const texts = mayBeField && !this.terminal.modes.canonical ? apartFromEnter(line) : [line];
    const pieces = texts.map((bytes) => ({ bytes, isText: texts.length === 1 || !LEAVES_FIELD.test(bytes) }));
    this.keys.splice(0, 1, ...pieces, ...(rest ? [{ bytes: rest, isText: true }] : []));
    this.piecesLeft = pieces.length;
    const place = at && promptOf(at) ? at : (this.splitAt ?? at);
    this.splitAt = rest ? place : undefined;
  }
}
