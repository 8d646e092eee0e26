/** Time, as the engine and the hosts see it. A replay or a test puts a fake one in its place. */
export interface Clock {
  /** Milliseconds since some fixed moment. */
  now(): number;
  /** Milliseconds since 1970. It may jump, but means the same in every process. */
  date(): number;
  /** Returns the way to cancel. A delay of next to nothing means the next turn of the event loop. */
  after(ms: number, act: () => void, options?: TimerOptions): () => void;
}

interface TimerOptions {
  /** It does not keep the process from ending. */
  unref?: boolean;
}

/** The longest delay that a Node timer takes. */
export const MAX_TIMER_MS: number = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.now(),
  date: () => Date.now(),
  after(ms, act, options) {
    // An immediate that holds nothing would not wake the event loop either.
    if (ms < 0.01 && !options?.unref) {
      const immediate = setImmediate(act);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(act, Math.min(Math.ceil(ms), MAX_TIMER_MS));
    if (options?.unref) timer.unref();
    return () => clearTimeout(timer);
  },
};

export const sleep = (clock: Clock, ms: number, options?: TimerOptions): Promise<void> =>
  new Promise((resolve) => void clock.after(ms, resolve, options));

/** Returns the way to stop. It does not keep the process from ending, and makes up for no turn that a pause has cost. */
export function every(clock: Clock, ms: number, act: () => void): () => void {
  const schedule = (): (() => void) => clock.after(ms, tick, { unref: true });
  const tick = (): void => {
    cancel = schedule();
    act();
  };
  let cancel = schedule();
  return () => cancel();
}

export const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof Object(value).then === 'function';
