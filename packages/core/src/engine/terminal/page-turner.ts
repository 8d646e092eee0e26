/** Keeps a device's pager off the screen. Each erases its mark in its own way, and some leave blanks or the mark itself. */

export const WIPE_ROW = '\r\x1b[K';
const MOVE_BACK = String.raw`[\x08\r]|\x1b\[\d*[DGJK]`;
const FILL = String.raw`[ \x00\x07]|\x1b\[[\d;]*m`;
const ERASING = new RegExp(`^(?:${MOVE_BACK}|${FILL})*(?:${MOVE_BACK})`);
const MAY_GO_ON = new RegExp(String.raw`^(?:${MOVE_BACK}|${FILL})*(?:\x1b\[?[\d;]*)?$`);
const MOST_HELD = 2000;

export class PageTurner {
  /** All that has come since a page was turned, while that is nothing but erasing. */
  private held: string | undefined;

  /** For when the mark has been wiped, and the key is pressed. */
  noteTurn(): void {
    this.held = '';
  }

  /** Takes output, and returns what is to be shown of it. */
  filter(output: string): string {
    if (this.held === undefined) return output;
    const text = this.held + output;
    this.held = text.length < MOST_HELD && MAY_GO_ON.test(text) ? text : undefined;
    if (this.held !== undefined) return '';
    // One that erases nothing ends its mark's line.
    return /^ ?\r*\n/.test(text) ? text.replace(/^ ?\r*\n/, '') : text.replace(ERASING, '');
  }
}
