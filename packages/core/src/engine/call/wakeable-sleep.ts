import type { Clock } from '../../clock.js';

/** A sleep that events can cut short. */
export class WakeableSleep {
  private due = Infinity;
  private cancel: (() => void) | undefined;
  private wake: (() => void) | undefined;

  constructor(private readonly clock: Clock) {}

  /** Ends after `ms`, or earlier if `wakeWithin` asked for that since the last sleep. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const asked = this.due - this.clock.now();
      this.wake = resolve;
      this.due = Infinity;
      this.wakeWithin(Math.min(ms, asked));
    });
  }

  wakeWithin(ms: number): void {
    const due = this.clock.now() + ms;
    if (due >= this.due) return;
    this.due = due;
    if (!this.wake) return;
    this.cancel?.();
    this.cancel = this.clock.after(ms, () => this.wakeNow());
  }

  private wakeNow(): void {
    const { wake } = this;
    this.wake = undefined;
    this.due = Infinity;
    wake?.();
  }
}
