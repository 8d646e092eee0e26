import { ShuckError } from './errors.js';

/** Lets a number of calls run at once, and a number more wait in order. */
export class Slots {
  private taken = 0;
  private readonly waiting = new Set<() => void>();

  /** `whenFull` says what is full, for the refusal. */
  constructor(
    private readonly size: number,
    private readonly maxWaiting: number,
    private readonly whenFull: string,
  ) {}

  get idle(): boolean {
    return this.taken === 0;
  }

  async use<T>(limit: { timeoutMs: number; signal?: AbortSignal }, work: () => Promise<T>): Promise<T> {
    if (this.taken < this.size) this.taken++;
    else await this.turn(limit.timeoutMs, limit.signal);
    try {
      return await work();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.taken--;
    }
  }

  private turn(timeoutMs: number, signal: AbortSignal | undefined): Promise<void> {
    const refusal = (why: string): ShuckError =>
      new ShuckError(
        'LIMIT_REACHED',
        `${this.whenFull}, and ${why}. Nothing was run or typed: try again later`,
      );
    if (this.waiting.size >= this.maxWaiting) throw refusal(`the queue of ${this.maxWaiting} is full`);
    return new Promise((resolve, reject) => {
      const leaving = (settle: () => void) => (): void => {
        this.waiting.delete(proceed);
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
        settle();
      };
      const proceed = leaving(resolve);
      const abort = leaving(() => reject(signal?.reason));
      const expire = leaving(() => reject(refusal("this call's turn did not come within its timeout")));
      const timer = setTimeout(expire, timeoutMs);
      signal?.addEventListener('abort', abort);
      this.waiting.add(proceed);
    });
  }
}
