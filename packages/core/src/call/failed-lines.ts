import { quote } from '../errors.js';
import type { Listener } from '../terminal/events.js';

const MAX_NAMED = 3;

/** Follows a shell's marks during one call, to tell of lines that failed before the last one. */
export class FailedLines implements Listener {
  private line: string | undefined;
  private isRunning = false;
  private lastFailure: string | undefined;
  private readonly named: string[] = [];
  private count = 0;

  readonly onTyping: Listener['onTyping'] = (typing) => {
    if (typing.type !== 'line' || typing.at.kind !== 'command' || /^\s*(?:#|$)/.test(typing.text)) return;
    if (this.lastFailure && this.count++ < MAX_NAMED) this.named.push(this.lastFailure);
    this.lastFailure = undefined;
    if (typing.at.isMarked) this.line = typing.text;
  };

  readonly onMark: Listener['onMark'] = (mark) => {
    if (mark.type === 'command') this.isRunning = true;
    if (mark.type !== 'status') return;
    // A line that the shell could not parse has a status, though it never ran.
    if (mark.code !== 0 && this.line !== undefined && (this.isRunning || mark.code <= 2))
      this.lastFailure = `${quote(this.line)} with status ${mark.code}`;
    this.line = undefined;
    this.isRunning = false;
  };

  remark(): string | undefined {
    if (this.count === 0) return undefined;
    const more = this.count > MAX_NAMED ? `, and ${this.count - MAX_NAMED} more` : '';
    return `${this.count === 1 ? 'An earlier line' : 'Earlier lines'} failed: ${this.named.join(', ')}${more}.`;
  }
}
