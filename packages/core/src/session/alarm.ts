/** A sleep that events can cut short. */
export class Alarm {
  private due = Infinity;
  private cancel: (() => void) | undefined;
  private wake: (() => void) | undefined;

  /** Ends after `ms`, or earlier if `ringWithin` asked for that since the last sleep. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const asked = this.due - performance.now();
      this.wake = resolve;
      this.due = Infinity;
      this.ringWithin(Math.min(ms, asked));
    });
  }

  ringWithin(ms: number): void {
    const due = performance.now() + ms;
    if (due >= this.due) return;
    this.due = due;
    if (!this.wake) return;
    this.cancel?.();
    if (ms < 0.01) {
      const immediate = setImmediate(() => this.ring());
      this.cancel = () => clearImmediate(immediate);
    } else {
      const timer = setTimeout(() => this.ring(), Math.ceil(ms));
      this.cancel = () => clearTimeout(timer);
    }
  }

  private ring(): void {
    const { wake } = this;
    this.wake = undefined;
    this.due = Infinity;
    wake?.();
  }
}
