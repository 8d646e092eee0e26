import { CALL_MS } from '../detect/timings.js';
import { countLines, type InputQueue } from '../input/input-queue.js';
import type { Evidence } from '../os/evidence.js';
import type { Terminal } from '../terminal/terminal.js';

/** The first lines go one at a time, since a program that starts as a filter may still ask something. */
const CAREFUL_PIECES = 16;
const MAX_PIECE = 256;

/** Gives a filter exactly the bytes of the input. */
export class Feeder {
  private pieces = 0;
  /** The last thing sent is to be taken back if the program does not read it soon. */
  private isOffer = false;

  constructor(
    private readonly terminal: Terminal,
    private readonly input: InputQueue,
  ) {}

  /** Where it is not sure that the program reads, the first piece is an offer. */
  feed({ state, inferred, readerName }: Evidence): void {
    const sure = state === 'reading' && !inferred;
    this.isOffer = !sure && this.terminal.history.latest.fed === undefined;
    const careful = this.isOffer || (sure && this.pieces < CAREFUL_PIECES);
    const bytes = careful ? this.input.takeLineBytes(MAX_PIECE) : this.input.takeBytes();
    this.pieces++;
    this.terminal.send({ type: 'data', bytes, careful, reader: readerName }, 'agent');
  }

  /** End-of-file is always an offer: left lying unread, it would answer whatever is asked next. */
  end(): void {
    this.pieces++;
    this.isOffer = true;
    this.terminal.send({ type: 'end-of-file' }, 'agent');
  }

  /** For when the program has read all that was written. */
  noteRead(): void {
    this.isOffer = false;
  }

  /** For while input lies unread. */
  withdrawStaleOffer(): void {
    const { terminal } = this;
    if (!this.isOffer || terminal.clock.now() - terminal.history.lastSentAt < CALL_MS.offerStands) return;
    this.isOffer = false;
    this.input.putBack(terminal.withdraw());
  }

  /** Takes back what the program did not read, and says how many lines that was. */
  finish(): number {
    if (this.pieces === 0) return 0;
    this.pieces = 0;
    return countLines(this.terminal.retract());
  }
}
