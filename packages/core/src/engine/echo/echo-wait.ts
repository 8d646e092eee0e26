import type { Clock } from '../../clock.js';
import { LOG_START } from '../../programs/devices.js';
import { ECHO_MS } from '../detect/timings.js';

/** An editor may draw the whole line anew at each character. */
const MAX_OUTPUT = 1024 * 1024;

/** What the system says of the reader. Behind a relay it says nothing. */
export type Activity = 'busy' | 'blocked' | 'unknown';

/** Collects the output that follows some keys, until it shows what they should bring about, or is not going to. */
export class EchoWait {
  output = '';
  readonly done: Promise<boolean>;
  private progressAt: number;
  private quietSince: number;
  private settle: ((hasCome: boolean) => void) | undefined;
  private cancelTimer: (() => void) | undefined;
  private cancelCheck: (() => void) | undefined;

  constructor(
    /** An output that is just this needs no further check. */
    private readonly exact: string | undefined,
    private readonly hasCome: (output: string, isFinal: boolean) => boolean,
    private readonly patienceMs: number,
    private readonly activity: () => Promise<Activity>,
    private readonly clock: Clock,
  ) {
    this.progressAt = clock.now();
    this.quietSince = this.progressAt;
    this.done = new Promise((resolve) => {
      this.settle = resolve;
    });
    this.lookIn(Math.min(patienceMs, ECHO_MS.look));
  }

  /** For output that has been drawn. */
  add(text: string): void {
    if (!this.settle) return;
    const now = this.clock.now();
    this.output = (this.output + text).slice(-MAX_OUTPUT);
    // A log that never stops must not keep the line waiting.
    if (now - this.progressAt < (LOG_START.test(text) ? ECHO_MS.look : ECHO_MS.most)) this.quietSince = now;
    if (this.output === this.exact) this.end(true);
    else if (this.exact?.startsWith(this.output)) this.noteProgress();
    else this.cancelCheck ??= this.clock.after(0, () => this.check());
  }

  noteProgress(): void {
    this.progressAt = this.clock.now();
  }

  end(hasCome: boolean): void {
    this.cancelTimer?.();
    this.cancelCheck?.();
    this.settle?.(hasCome);
    this.settle = undefined;
  }

  private check(): void {
    this.cancelCheck = undefined;
    if (this.hasCome(this.output, false)) this.end(true);
  }

  private lookIn(ms: number): void {
    this.cancelTimer = this.clock.after(ms, () => void this.look());
  }

  private async look(): Promise<void> {
    const activity = await this.activity().catch((): Activity => 'unknown');
    if (!this.settle) return;
    const now = this.clock.now();
    if (activity === 'busy') this.quietSince = now;
    const patienceMs = this.output ? Math.max(this.patienceMs, ECHO_MS.begun) : this.patienceMs;
    const leftMs =
      this.quietSince + Math.min(patienceMs, activity === 'blocked' ? ECHO_MS.look : Infinity) - now;
    if (leftMs > 1) this.lookIn(Math.min(leftMs, ECHO_MS.look));
    else this.end(this.hasCome(this.output, true));
  }
}
