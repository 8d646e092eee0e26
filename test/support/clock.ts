import { EventEmitter, once } from 'node:events';
import { onTestFinished, vi } from 'vitest';
import { systemClock } from '../../packages/core/src/clock.js';
import { serveAsHost } from '../../packages/core/src/hosting/daemon/host-process.js';
import { eventually } from './system.js';

/** Real programs need time to pass, so this clock runs. A test can also make it skip ahead. */
export class SkippingClock {
  skipped = 0;
  timers = new Set();
  now = () => systemClock.now() + this.skipped;
  date = () => systemClock.date() + this.skipped;

  after(ms, act, options) {
    const timer = { due: this.now() + ms, options };
    timer.fire = () => this.timers.delete(timer) && act();
    timer.cancel = systemClock.after(ms, timer.fire, options);
    this.timers.add(timer);
    return () => {
      this.timers.delete(timer);
      timer.cancel();
    };
  }

  /** The timers that it passes fire at once, in their order. */
  skip(ms) {
    this.skipped += ms;
    for (const timer of [...this.timers].sort((one, other) => one.due - other.due)) {
      timer.cancel();
      const left = timer.due - this.now();
      if (left <= 0) timer.fire();
      else if (this.timers.has(timer)) timer.cancel = systemClock.after(left, timer.fire, timer.options);
    }
  }

  /** Settles once a timer is set that is at least this far off. */
  awaits(ms) {
    return eventually(() => [...this.timers].some(({ due }) => due - this.now() >= ms));
  }
}

/** The host of a user's home, run in this process so that a test has its clock. */
export async function hostIn(folder) {
  vi.stubEnv('SHUCK_HOME', folder);
  const clock = new SkippingClock();
  const events = new EventEmitter();
  const left = once(events, 'left');
  const leave = await serveAsHost(clock, () => events.emit('left'));
  onTestFinished(async () => {
    await Promise.all([leave('the test is over'), left]);
    vi.unstubAllEnvs();
  });
  return { clock, left };
}
