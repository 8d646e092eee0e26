import type { Modes, Traits } from './device.js';
import type { Libc, System } from './libc.js';

// From <termios.h>. Each flag word is 32 bits on Linux and 64 on macOS; the flags used lie in the low 32.
const CONSTANTS = {
  linux: { lflagAt: 12, ISIG: 0x1, ICANON: 0x2, ECHOCTL: 0x200, IXON: 0x400, FIONREAD: 0x541b },
  darwin: { lflagAt: 24, ISIG: 0x80, ICANON: 0x100, ECHOCTL: 0x40, IXON: 0x200, FIONREAD: 0x4004667f },
};
const IFLAG_AT = 0;
const ECHO = 0x8;
const ICRNL = 0x100;
const IUTF8 = 0x4000;
const TCSANOW = 0;
const DARWIN_TCIFLUSH = 1;
const DARWIN_VTIME_AT = 32 + 17;
const POLLIN = 1;
/** The queue holds 4,096 bytes, of which an unfinished line may take a part. */
const LEAST_REFILL = 2048;
const MAX_BACKLOG = 64 * 1024;

/**
 * On macOS a read that fills its buffer leaves the Ctrl+D behind, where it reads as end-of-file. So a line
 * is not pushed there, and a long one goes in pieces of a prime size, which no larger buffer divides.
 */
export const LINE_TRAITS: Record<System, Omit<Traits, 'kernelTells'>> = {
  linux: { pushesLines: true, pieceBytes: 512 },
  darwin: { pushesLines: false, pieceBytes: 997 },
};

const termios = Buffer.alloc(128);
const pollfd = Buffer.alloc(8);

function setFlags(at: number, flags: number): void {
  termios.writeInt32LE(termios.readInt32LE(at) | flags, at);
}

/** Returns those of the flags that were set. */
function clearFlags(at: number, flags: number): number {
  const before = termios.readInt32LE(at);
  termios.writeInt32LE(before & ~flags, at);
  return before & flags;
}

/** The program's side of a terminal: its modes and its input queue. */
export class Tty {
  private readonly constants: (typeof CONSTANTS)[System];

  constructor(
    private readonly fd: number,
    private readonly libc: Libc,
    private readonly system: System,
  ) {
    this.constants = CONSTANTS[system];
  }

  modes(): Modes {
    const { lflagAt, ICANON, ISIG } = this.constants;
    this.libc.tcgetattr(this.fd, termios);
    const local = termios.readInt32LE(lflagAt);
    return {
      canonical: Boolean(local & ICANON),
      echo: Boolean(local & ECHO),
      signals: Boolean(local & ISIG),
      mapsReturn: Boolean(termios.readInt32LE(IFLAG_AT) & ICRNL),
    };
  }

  /** Makes Backspace erase a whole character. */
  useUtf8(): void {
    this.edit(() => setFlags(IFLAG_AT, IUTF8));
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

  /** macOS would print "^D" for each end-of-file. */
  hideEndOfFile(): void {
    if (this.system === 'darwin') this.edit(() => clearFlags(this.constants.lflagAt, this.constants.ECHOCTL));
  }

  /** Wakes whatever is blocked on the terminal, and gives it nothing. Only for when no input is unread. */
  nudge(): void {
    if (this.system === 'linux') this.edit(() => {});
    else if (!this.modes().canonical) this.libc.tcflush(this.fd, DARWIN_TCIFLUSH);
    // A flush would drop an unfinished line, which macOS does not count as unread. VTIME means nothing in line mode.
    else this.edit(() => termios.writeUInt8(termios.readUInt8(DARWIN_VTIME_AT) ^ 1, DARWIN_VTIME_AT), true);
  }

  /** How many bytes a read could take now. Nothing once the terminal has been revoked. */
  readableBytes(): number | undefined {
    const count = new Int32Array(1);
    return this.libc.ioctl(this.fd, this.constants.FIONREAD, 'void *', count) === 0 ? count[0] : undefined;
  }

  /** On Linux `poll` first lets the kernel finish with what was written, which FIONREAD does not. */
  hasUnreadInput(): boolean {
    if (this.system === 'darwin') return Boolean(this.readableBytes());
    pollfd.writeInt32LE(this.fd, 0);
    pollfd.writeInt32LE(POLLIN, 4);
    return this.libc.poll(pollfd, 1, 0) > 0 && Boolean(pollfd.readInt16LE(6) & POLLIN);
  }

  /**
   * On Linux, what does not fit the input queue waits behind it unseen, so the queue can look empty between
   * two refills. FIONREAD waits for a read in progress, which orders the next refill, and `poll` waits for that
   * refill. So each round that finds nothing accounts for one more queueful of the bytes that were `written`.
   */
  hasBacklog(written: number): boolean {
    if (this.system === 'darwin') return false;
    for (let left = Math.min(written, MAX_BACKLOG); left > LEAST_REFILL; left -= LEAST_REFILL) {
      this.readableBytes();
      if (this.hasUnreadInput()) return true;
    }
    return false;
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
  private edit(change: () => void, toggles = false): void {
    if (this.libc.tcgetattr(this.fd, termios) !== 0) return;
    for (let times = toggles ? 2 : 1; times > 0; times--) {
      change();
      this.libc.tcsetattr(this.fd, TCSANOW, termios);
    }
  }
}
