import { clearFlags, type TermiosLayout, Tty, termios } from '../tty.js';

const LAYOUT: TermiosLayout = {
  oflagAt: 8,
  lflagAt: 24,
  ONLCR: 0x2,
  ISIG: 0x80,
  ICANON: 0x100,
  IXON: 0x200,
  FIONREAD: 0x4004667f,
};
const ECHOCTL = 0x40;
const TCIFLUSH = 1;
const VTIME_AT = 32 + 17;

export class DarwinTty extends Tty {
  protected readonly constants: TermiosLayout = LAYOUT;

  /** macOS would print "^D" for each end-of-file. */
  hideEndOfFile(): void {
    this.edit(() => clearFlags(LAYOUT.lflagAt, ECHOCTL));
  }

  nudge(): void {
    if (!this.modes().canonical) this.libc.tcflush(this.fd, TCIFLUSH);
    // A flush would drop an unfinished line, which macOS does not count as unread. VTIME means nothing in line mode.
    else this.edit(() => termios.writeUInt8(termios.readUInt8(VTIME_AT) ^ 1, VTIME_AT), true);
  }

  hasUnreadInput(): boolean {
    return Boolean(this.readableBytes());
  }
}
