import type { Clock } from '../../clock.js';
import { ShuckError } from '../../errors.js';

/** Lets a number of calls run at once, and a number more wait in order. */
export class Semaphore {
  private taken = 0;
  private waiting = new Set<() => void>();

  /** `whenFull` says what is full, for the refusal. */
  constructor(
    private readonly size: number,
    private readonly maxWaiting: number,
    private readonly whenFull: string,
    private readonly clock: Clock,
  ) {}

  get idle(): boolean {
    return this.taken === 0;
  }

  /** An urgent call goes to the head of the queue. */
  async use<T>(
    limit: { timeoutMs: number; signal?: AbortSignal },
    work: () => Promise<T>,
    isUrgent = false,
  ): Promise<T> {
    if (this.taken < this.size) this.taken++;
    else await this.turn(limit.timeoutMs, limit.signal, isUrgent);
    try {
      return await work();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.taken--;
    }
  }

  private turn(timeoutMs: number, signal: AbortSignal | undefined, isUrgent: boolean): Promise<void> {
    const refusal = (why: string): ShuckError =>
      new ShuckError(
        'LIMIT_REACHED',
        `${this.whenFull}, and ${why}. Nothing was run or typed: try again later`,
      );
    if (this.waiting.size >= this.maxWaiting) throw refusal(`the queue of ${this.maxWaiting} is full`);
    return new Promise((resolve, reject) => {
      const leaving = (settle: () => void) => (): void => {
        this.waiting.delete(proceed);
        cancelExpiry();
        signal?.removeEventListener('abort', abort);
        settle();
      };
      const proceed = leaving(resolve);
      const abort = leaving(() => reject(signal?.reason));
      const expire = leaving(() => reject(refusal("this call's turn did not come within its timeout")));
      const cancelExpiry = this.clock.after(timeoutMs, expire);
      signal?.addEventListener('abort', abort);
      if (isUrgent) this.waiting = new Set([proceed, ...this.waiting]);
      else this.waiting.add(proceed);
    });
  }
}
