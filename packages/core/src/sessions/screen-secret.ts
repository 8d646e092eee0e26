import { asksForSecret } from '../detect/asking.js';
import { afterEditing } from '../terminal/keys.js';
import type { Terminal } from '../terminal/terminal.js';

/** A dialog's question stands this near above its field. */
const ROWS_ABOVE = 6;
const MAX_LENGTH = 1024;
const FRAME = /[\u2500-\u259f]+/;

/**
 * A password that a person types into a full-screen program. That may as well be an editor with such words on
 * show, so each key goes through at once. It is kept out of recordings, and is a secret unless the screen shows it.
 */
export class ScreenSecret {
  private typed: string | undefined;

  constructor(private readonly terminal: Terminal) {}

  /** Says whether these keys have to be masked. */
  follow(keys: string): boolean {
    const { screen, redactor } = this.terminal;
    if (!screen.display.alternate) this.typed = undefined;
    else if (this.isAskedFor()) this.typed ??= '';
    if (this.typed === undefined) return false;
    const [text = '', ...afterEnd] = keys.split(/[\r\n\t\x03]/, 2);
    this.typed = afterEditing(this.typed, text, MAX_LENGTH);
    if (afterEnd.length === 0) return true;
    if (!screen.text().includes(this.typed)) redactor.add(this.typed);
    this.typed = undefined;
    return true;
  }

  private isAskedFor(): boolean {
    const { screen } = this.terminal;
    const { row } = screen.cursor();
    const near = screen.styledRows().slice(Math.max(row - ROWS_ABOVE, 0), row + 1);
    return near.some(({ text }) =>
      text.split(FRAME).some((part) => asksForSecret(part.replace(/[\s_*•]+$/, ''))),
    );
  }
}
