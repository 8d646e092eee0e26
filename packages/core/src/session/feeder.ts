import { END_OF_FILE, forCanonical } from '../input/encode.js';
import { countLines, type InputQueue } from '../input/input-queue.js';
import { IS_DARWIN } from '../pty/libc.js';
import { hasUnreadInput, hideEndOfFile, mute } from '../pty/termios.js';
import type { Evidence } from '../waiting/evidence.js';
import type { Memory } from './memory.js';
import type { Session } from './session.js';

/** The first lines go one at a time, since a program that starts as a filter may still ask something. */
const CAREFUL_PIECES = 16;
const MAX_PIECE = 256;
const OFFER_STANDS_MS = 50;
const NEWLINE = 0x0a;

/** Gives a filter exactly the bytes of the input, with no echo. */
export class Feeder {
  private pieces = 0;
  private unmute: (() => void) | undefined;
  /** What to remember instead, should a first piece turn out not to be wanted. */
  private beforeOffer: Memory['now'] | undefined;

  constructor(
    private readonly session: Session,
    private readonly input: InputQueue,
  ) {}

  /** Where it is not sure that the program reads, the first piece is an offer that can be taken back. */
  feed({ state, inferred, readerName }: Evidence): void {
    const { pty, memory } = this.session;
    const sure = state === 'reading' && !inferred;
    const isOffer = !sure && memory.now.fed === undefined;
    const careful = isOffer || (sure && this.pieces < CAREFUL_PIECES);
    const bytes = careful ? this.input.takeLineBytes(MAX_PIECE) : this.input.takeBytes();
    this.pieces++;
    this.beforeOffer = isOffer ? memory.now : undefined;
    memory.noteFed(bytes, readerName);
    hideEndOfFile(pty.slave);
    this.unmute = mute(pty.slave);
    // With its newline quoted, a piece wakes its reader only at the push, when the echo is back on. So a
    // password prompt that follows finds the modes as it left them. On macOS that push could read as end-of-file.
    const quoted = careful && !IS_DARWIN;
    pty.writer.write(forCanonical(bytes, quoted));
    if (careful) {
      hasUnreadInput(pty.slave);
      this.restoreEcho();
    }
    if (quoted || bytes.at(-1) !== NEWLINE) pty.writer.write(Buffer.from(END_OF_FILE));
  }

  /** For when the program has read all that was written. */
  settle(): void {
    this.beforeOffer = undefined;
    this.restoreEcho();
  }

  /** End-of-file is always an offer: left lying unread, it would answer whatever is asked next. */
  end(): void {
    const { pty, memory } = this.session;
    const { fed } = memory.now;
    this.pieces++;
    this.beforeOffer = memory.now;
    hideEndOfFile(pty.slave);
    pty.writer.write(Buffer.from(END_OF_FILE));
    // No newline is echoed for it, so the first one is already the program's own.
    memory.noteSent('end-of-file', { fed, newlines: fed === undefined ? 1 : 0 });
  }

  /** For while input lies unread. */
  withdrawStaleOffer(): void {
    const { memory, pty } = this.session;
    const before = this.beforeOffer;
    if (!before || performance.now() - memory.lastSentAt < OFFER_STANDS_MS) return;
    this.beforeOffer = undefined;
    const { sent, printed, newlines } = memory.now;
    const unread = pty.retract();
    if (sent === 'data' && unread.length === 0) return;
    this.input.putBack(unread);
    memory.now = {
      ...before,
      printed: before.printed || printed,
      newlines: before.newlines + (printed ? newlines : 0),
    };
  }

  /** Takes back what the program did not read, and says how many lines that was. */
  finish(): number {
    if (this.pieces === 0) return 0;
    const unread = this.session.pty.retract();
    this.settle();
    return countLines(unread);
  }

  private restoreEcho(): void {
    this.unmute?.();
    this.unmute = undefined;
  }
}
