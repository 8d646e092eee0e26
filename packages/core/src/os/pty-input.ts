import type { Libc } from './libc.js';
import type { System } from './system-interface.js';
import type { Tty } from './tty.js';

const SLOWEST_RETRY_MS = 64;
/** More than macOS's input queue holds. */
const KEPT_WRITTEN = 4096;
const NOTHING: Buffer = Buffer.alloc(0);

/** Input on its way to a program. It is written at the pace at which the terminal takes it, and accounted for. */
export class PtyInput {
  private queue = NOTHING;
  private retry: NodeJS.Timeout | undefined;
  private retryMs = 1;
  /** Bytes written since the program was last known to have read everything. */
  private unconfirmedBytes = 0;
  /** macOS discards unread input when the program ends, so what it had not read is noted while it lives. */
  private lastUnread = NOTHING;
  private leftAtExit: Buffer | undefined;

  constructor(
    private readonly master: number,
    private readonly tty: Tty,
    private readonly libc: Libc,
    private readonly system: Pick<System, 'revokesTerminalAtExit'>,
  ) {}

  get queuedBytes(): number {
    return this.queue.length;
  }

  write(bytes: Buffer): void {
    if (this.leftAtExit) return;
    this.queue = this.queue.length > 0 ? Buffer.concat([this.queue, bytes]) : bytes;
    this.flush();
  }

  hasUnread(): boolean {
    if (this.leftAtExit) return false;
    this.sample();
    if (this.queue.length > 0 || this.tty.hasUnreadInput(this.unconfirmedBytes)) return true;
    this.unconfirmedBytes = 0;
    return false;
  }

  sample(): void {
    const count = this.lastUnread.length > 0 ? this.tty.readableBytes() : undefined;
    if (count !== undefined)
      this.lastUnread = this.lastUnread.subarray(Math.max(this.lastUnread.length - count, 0));
  }

  /** Takes back, and returns, all that the program has not read. */
  retract(scratch: Buffer): Buffer {
    const { queue, leftAtExit, lastUnread } = this;
    clearTimeout(this.retry);
    this.queue = NOTHING;
    this.lastUnread = NOTHING;
    this.leftAtExit &&= NOTHING;
    if (leftAtExit) return leftAtExit;
    const wasRevoked = this.system.revokesTerminalAtExit && this.tty.readableBytes() === undefined;
    return Buffer.concat([wasRevoked ? lastUnread : this.tty.takeUnread(scratch), queue]);
  }

  /** The descriptors may be closed, and their numbers reused, so they are never touched again. */
  shut(scratch: Buffer): void {
    this.leftAtExit ??= this.retract(scratch);
  }

  private flush(): void {
    clearTimeout(this.retry);
    while (this.queue.length > 0) {
      const written = this.libc.write(this.master, this.queue, this.queue.length);
      if (written <= 0) {
        this.retry = setTimeout(() => this.flush(), this.retryMs);
        this.retryMs = Math.min(this.retryMs * 2, SLOWEST_RETRY_MS);
        return;
      }
      if (this.system.revokesTerminalAtExit)
        this.lastUnread = Buffer.concat([this.lastUnread, this.queue.subarray(0, written)]).subarray(
          -KEPT_WRITTEN,
        );
      this.retryMs = 1;
      this.unconfirmedBytes += written;
      this.queue = this.queue.subarray(written);
    }
  }
}
