import { type Notice, notice } from '../../notices.js';
import { readsCommandsUnseen } from '../detect/shell-evidence.js';
import type { Observation } from '../detect/situation.js';
import { CALL_MS } from '../detect/timings.js';
import type { Terminal } from '../terminal/terminal.js';
import { countLines, type InputQueue } from './input-queue.js';

/** The first lines go one at a time, since a program that starts as a filter may still ask something. */
const CAREFUL_PIECES = 16;
const MAX_PIECE = 256;
const NEWLINE = 0x0a;
const CTRL_Z = 0x1a;

/** Gives a filter exactly the bytes of the input. */
export class FilterInput {
  private pieces = 0;
  /** The last thing sent is to be taken back if the program does not read it soon. */
  private isOffer = false;
  /** A shell's `read` fails on a line that has no end. */
  private mayDropLastLine = false;

  constructor(
    private readonly terminal: Terminal,
    private readonly input: InputQueue,
    /** The output may give a reason to stop, so no line goes before the last was read. */
    private readonly goesByLine: boolean,
  ) {}

  get wouldEndEarly(): boolean {
    return this.terminal.traits.endIsText === true && this.input.upcoming.bytes.includes(CTRL_Z);
  }

  /** Where it is not sure that the program reads, the first piece is an offer. */
  feed(seen: Observation, mostBytes = Infinity): void {
    const {
      evidence: { state, inferred, readerName },
      reader,
    } = seen;
    const sure = state === 'reading' && !inferred;
    this.isOffer = !sure && this.terminal.turns.latest.fed === undefined;
    const careful = this.isOffer || (sure && (this.pieces < CAREFUL_PIECES || this.goesByLine));
    const taken = careful
      ? this.input.takeLineBytes(Math.min(MAX_PIECE, mostBytes))
      : this.input.takeBytes(mostBytes);
    const lacksNewline = taken.at(-1) !== NEWLINE && !this.input.hasBytes && !this.input.open;
    const takesLines = reader.needsEndedLines || readsCommandsUnseen(seen);
    const bytes = lacksNewline && takesLines ? Buffer.concat([taken, Buffer.of(NEWLINE)]) : taken;
    this.mayDropLastLine = bytes.at(-1) !== NEWLINE && this.pieces > 0 && reader.isShell === true;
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

  /** Says whether it has taken anything back. */
  withdrawStaleOffer(): boolean {
    const { terminal } = this;
    if (!this.isOffer || terminal.clock.now() - terminal.turns.lastSentAt < CALL_MS.offerStands) return false;
    this.isOffer = false;
    this.input.putBack(terminal.withdraw());
    return true;
  }

  /** For when the call ends. */
  notice(): Notice | undefined {
    if (this.mayDropLastLine && this.terminal.exit) return notice('lastLineUnended');
    const { sent, fed } = this.terminal.turns.latest;
    if (this.pieces === 0 || sent !== 'data' || fed?.endsWith('\n') || !this.terminal.isLive)
      return undefined;
    return notice('dataUnended');
  }

  /** Takes back what the program did not read, and says how many lines that was. */
  finish(): number {
    if (this.pieces === 0) return 0;
    this.pieces = 0;
    return countLines(this.terminal.retract());
  }
}
