/** Time, as the engine sees it. A replay puts a fake one in its place. */
export interface Clock {
  /** Milliseconds since some fixed moment. */
  now(): number;
  /** Returns the way to cancel. A delay of next to nothing means the next turn of the event loop. */
  after(ms: number, act: () => void): () => void;
}

/** The longest delay that a Node timer takes. */
export const MAX_TIMER_MS: number = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.now(),
  after(ms, act) {
    if (ms < 0.01) {
      const immediate = setImmediate(act);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(act, Math.min(Math.ceil(ms), MAX_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

export const sleep = (clock: Clock, ms: number): Promise<void> =>
  new Promise((resolve) => void clock.after(ms, resolve));

export const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof Object(value).then === 'function';
