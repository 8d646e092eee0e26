import { type TermiosLayout, Tty } from '../tty.js';

const LAYOUT: TermiosLayout = {
  oflagAt: 4,
  lflagAt: 12,
  ONLCR: 0x4,
  ISIG: 0x1,
  ICANON: 0x2,
  IXON: 0x400,
  FIONREAD: 0x541b,
};
const POLLIN = 1;
/** The queue holds 4,096 bytes, of which an unfinished line may take a part. */
const LEAST_REFILL = 2048;
const MAX_BACKLOG = 64 * 1024;

const pollfd = Buffer.alloc(8);

export class LinuxTty extends Tty {
  protected readonly constants: TermiosLayout = LAYOUT;

  /** Linux prints nothing for it. */
  hideEndOfFile(): void {}

  nudge(): void {
    this.edit(() => {});
  }

  /**
   * What does not fit the input queue waits behind it unseen, so the queue can look empty between two refills.
   * FIONREAD waits for a read in progress, which orders the next refill, and `poll` waits for that refill. So
   * each round that finds nothing accounts for one more queueful of the bytes that were written.
   */
  hasUnreadInput(written = 0): boolean {
    for (let left = Math.min(written, MAX_BACKLOG); !this.isReadable(); left -= LEAST_REFILL) {
      if (left <= LEAST_REFILL) return false;
      this.readableBytes();
    }
    return true;
  }

  /** `poll` first lets the kernel finish with what was written, which FIONREAD does not. */
  private isReadable(): boolean {
    pollfd.writeInt32LE(this.fd, 0);
    pollfd.writeInt32LE(POLLIN, 4);
    return this.libc.poll(pollfd, 1, 0) > 0 && Boolean(pollfd.readInt16LE(6) & POLLIN);
  }
}
