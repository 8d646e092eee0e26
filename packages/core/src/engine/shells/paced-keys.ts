/** A console drops what its buffer cannot hold, and a line of shuck's own must not arrive cut. So each piece waits for its echo. */
import type { Clock } from '../../clock.js';

const PIECE = 16;
/** An editor echoes nothing of a paste until its end, so those pieces go at the pace of 9,600 baud. */
const WAIT_MS = { inPaste: 20, forEcho: 250 };

export class PacedKeys {
  private rest = '';
  private awaitedLength = 0;
  private waitMs = 0;
  private cancelWait: (() => void) | undefined;

  constructor(
    private readonly write: (piece: string) => void,
    private readonly clock: Clock,
  ) {}

  type(keys: string, isPasted: boolean): void {
    this.rest = keys;
    this.waitMs = isPasted ? WAIT_MS.inPaste : WAIT_MS.forEcho;
    this.next();
  }

  noteOutput(text: string): void {
    this.awaitedLength -= text.length;
    if (this.rest && this.awaitedLength <= 0) this.next();
  }

  /** Says whether a part of the line has been typed. */
  stop(): boolean {
    const wasTyping = this.rest !== '';
    this.cancelWait?.();
    this.rest = '';
    return wasTyping;
  }

  private next(): void {
    const piece = this.rest.slice(0, PIECE);
    this.cancelWait?.();
    this.rest = this.rest.slice(PIECE);
    this.awaitedLength = piece.length;
    if (this.rest) this.cancelWait = this.clock.after(this.waitMs, () => this.next());
    this.write(piece);
  }
}
