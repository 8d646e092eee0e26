import type { Modes } from './device.js';
import type { Libc } from './libc.js';

/** Where one system's <termios.h> differs from another's. */
export interface TermiosLayout {
  oflagAt: number;
  lflagAt: number;
  ONLCR: number;
  ISIG: number;
  ICANON: number;
  IXON: number;
  FIONREAD: number;
}

// Each flag word is 32 bits on Linux and 64 on macOS; the flags used lie in the low 32.
const IFLAG_AT = 0;
const OPOST = 0x1;
const ECHO = 0x8;
const INLCR = 0x40;
const ICRNL = 0x100;
const IUTF8 = 0x4000;
const TCSANOW = 0;

/** The settings that `edit` has read, and will write back. */
export const termios: Buffer = Buffer.alloc(128);

function setFlags(at: number, flags: number): void {
  termios.writeInt32LE(termios.readInt32LE(at) | flags, at);
}

/** Returns those of the flags that were set. */
export function clearFlags(at: number, flags: number): number {
  const before = termios.readInt32LE(at);
  termios.writeInt32LE(before & ~flags, at);
  return before & flags;
}

/** The program's side of a terminal: its modes and its input queue. */
export abstract class Tty {
  protected abstract readonly constants: TermiosLayout;

  constructor(
    protected readonly fd: number,
    protected readonly libc: Libc,
  ) {}

  /** Keeps the terminal from printing anything for a Ctrl+D. */
  abstract hideEndOfFile(): void;

  /** Wakes whatever is blocked on the terminal, and gives it nothing. Only for when no input is unread. */
  abstract nudge(): void;

  /** `written` is how many bytes were written since the program was last known to have read everything. */
  abstract hasUnreadInput(written?: number): boolean;

  modes(): Modes {
    const { oflagAt, lflagAt, ICANON, ISIG, ONLCR } = this.constants;
    this.libc.tcgetattr(this.fd, termios);
    const local = termios.readInt32LE(lflagAt);
    return {
      canonical: Boolean(local & ICANON),
      echo: Boolean(local & ECHO),
      signals: Boolean(local & ISIG),
      mapsReturn: (termios.readInt32LE(IFLAG_AT) & (ICRNL | INLCR)) === ICRNL,
      ...((~termios.readInt32LE(oflagAt) & (OPOST | ONLCR)) !== 0 && { isOutputRaw: true }),
    };
  }

  /** Makes Backspace erase a whole character. */
  useUtf8(): void {
    this.edit(() => setFlags(IFLAG_AT, IUTF8));
  }

  leaveLineMode(): void {
    this.edit(() => clearFlags(this.constants.lflagAt, this.constants.ICANON | this.constants.ISIG | ECHO));
  }

  /** Switches off the echo, and flow control, which a full queue applies even to a quoted Ctrl+S. */
  mute(): [local: number, input: number] {
    let cleared: [number, number] = [0, 0];
    this.edit(() => {
      cleared = [clearFlags(this.constants.lflagAt, ECHO), clearFlags(IFLAG_AT, this.constants.IXON)];
    });
    return cleared;
  }

  /** Leaves alone a program that has set its own modes meanwhile. */
  unmute([local, input]: [number, number]): void {
    const { lflagAt, ICANON } = this.constants;
    this.edit(() => {
      if (!(termios.readInt32LE(lflagAt) & ICANON)) return;
      setFlags(lflagAt, local);
      setFlags(IFLAG_AT, input);
    });
  }

  /** How many bytes a read could take now. Nothing once the terminal has been revoked. */
  readableBytes(): number | undefined {
    const count = new Int32Array(1);
    return this.libc.ioctl(this.fd, this.constants.FIONREAD, 'void *', count) === 0 ? count[0] : undefined;
  }

  /** Reads all that the program has not. */
  takeUnread(scratch: Buffer): Buffer {
    const unread: Buffer[] = [];
    // An end-of-file reads as nothing, and so does an empty queue in some raw modes.
    for (let empty = 0; empty < 4; ) {
      const length = this.libc.read(this.fd, scratch, scratch.length);
      if (length < 0) break;
      if (length === 0) empty++;
      unread.push(Buffer.from(scratch.subarray(0, length)));
    }
    return Buffer.concat(unread);
  }

  /** One that `toggles` changes a value that is then put back, so that the program finds its own. */
  protected edit(change: () => void, toggles = false): void {
    if (this.libc.tcgetattr(this.fd, termios) !== 0) return;
    for (let times = toggles ? 2 : 1; times > 0; times--) {
      change();
      this.libc.tcsetattr(this.fd, TCSANOW, termios);
    }
  }
}
