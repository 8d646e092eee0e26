import { isAtPrompt, type Situation } from '../detect/situation.js';
import { ENTER_AFTER_TEXT_MS, KEY_DELAY_MS } from '../detect/timings.js';
import type { Passage } from '../owner/gate.js';
import { ENTER } from '../terminal/encode.js';
import { apartFromEnter, interrupts, type Key, LEAVES_FIELD } from '../terminal/keys.js';
import type { Terminal } from '../terminal/terminal.js';
import { clickAt } from './click.js';

/** A call's keys, and when each is due. */
export class KeyQueue {
  /** Why the rest of the keys cannot be sent. */
  problem: string | undefined;
  private readonly keys: Key[];
  /** The later pieces of the key that is being sent. They stand first in `keys`, and count as one. */
  private piecesLeft = 0;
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
    return this.keys.length - Math.max(this.piecesLeft - 1, 0);
  }

  /**
   * Has the next keys checked. At a prompt, text is checked with the Enter that follows it, so that none of a refused
   * line is left standing. A paste's line ends enter nothing.
   */
  check(at: Situation | undefined, admit: (strokes: string) => Passage): Passage {
    const { bytes = '', isPaste } = this.keys[0] ?? {};
    if (this.piecesLeft + this.checkedLeft > 0) return 'go';
    if (isPaste && this.terminal.screen.display.bracketedPaste) return admit(bytes.replaceAll(ENTER, ' '));
    const last = this.keys.findIndex((key) => !key.isText || key.isPaste || /\p{Cc}/u.test(key.bytes));
    const isLine = at !== undefined && isAtPrompt(at) && this.keys[last]?.bytes === ENTER;
    const keys = this.keys.slice(0, isLine ? last + 1 : 1);
    const passage = admit(keys.map((key) => key.bytes).join(''));
    if (passage === 'go' && isLine) this.checkedLeft = keys.length;
    return passage;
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
    if (this.piecesLeft === 0) this.splitForField(at);
    this.piecesLeft = Math.max(this.piecesLeft - 1, 0);
    const [key] = this.keys;
    const pressed = key?.clickOn ? clickAt(key.clickOn, this.terminal.screen) : key;
    const { screen, clock } = this.terminal;
    if (typeof pressed === 'string') this.problem = pressed;
    else if (pressed && at?.kind === 'screen' && at.readsNoKeys && !interrupts(pressed))
      this.problem = 'This program reads no keys. Ctrl+C ends it.';
    else if (pressed?.isPaste && pressed.bytes.includes(ENTER) && !screen.display.bracketedPaste)
      this.problem =
        'The program takes no paste now, so each line end in it would be an Enter. To type it all the same, use text: in place of paste:.';
    else if (pressed) {
      const mayBeInBox =
        pressed.isText &&
        (pressed.isPaste ||
          at?.kind === 'screen' ||
          (screen.display.bracketedPaste && at?.kind !== 'command'));
      this.entersAt = mayBeInBox ? clock.now() + ENTER_AFTER_TEXT_MS : 0;
      this.keys.shift();
      this.terminal.send({ type: 'key', key: pressed, at }, 'agent');
    }
  }

  private splitForField(at: Situation | undefined): void {
    const [key] = this.keys;
    const mayBeField =
      at?.kind === 'screen' || at?.kind === 'question' || (at?.kind === 'command' && at.trust !== 'sure');
    if (!key?.isText || key.isPaste || !mayBeField || this.terminal.modes.canonical) return;
    const pieces = apartFromEnter(key.bytes).map((bytes) => ({ bytes, isText: !LEAVES_FIELD.test(bytes) }));
    if (pieces.length < 2) return;
    this.keys.splice(0, 1, ...pieces);
    this.piecesLeft = pieces.length;
  }
}
