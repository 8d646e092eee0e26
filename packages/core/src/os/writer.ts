import { libc } from './libc.js';

const SLOWEST_RETRY_MS = 64;

/** Writes to a terminal at the pace at which it takes bytes. */
export class Writer {
  /** Bytes written since the program was last known to have read everything. */
  unconfirmedBytes = 0;
  private queue: Buffer = Buffer.alloc(0);
  private retry: NodeJS.Timeout | undefined;
  private retryMs = 1;

  constructor(private readonly fd: number) {}

  get queuedBytes(): number {
    return this.queue.length;
  }

  write(bytes: Buffer): void {
    this.queue = this.queue.length > 0 ? Buffer.concat([this.queue, bytes]) : bytes;
    this.flush();
  }

  /** Gives up on what was not written, and returns it. */
  abandon(): Buffer {
    const { queue } = this;
    clearTimeout(this.retry);
    this.queue = Buffer.alloc(0);
    return queue;
  }

  flush(): void {
    clearTimeout(this.retry);
    while (this.queue.length > 0) {
      const written = libc().write(this.fd, this.queue, this.queue.length);
      if (written <= 0) {
        this.retry = setTimeout(() => this.flush(), this.retryMs);
        this.retryMs = Math.min(this.retryMs * 2, SLOWEST_RETRY_MS);
        return;
      }
      this.retryMs = 1;
      this.unconfirmedBytes += written;
      this.queue = this.queue.subarray(written);
    }
  }
}
