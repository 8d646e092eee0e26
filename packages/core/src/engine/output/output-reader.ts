import type { Clock } from '../../clock.js';
import { TERMINAL_MS } from '../detect/timings.js';
import { TELLING_LENGTH } from '../secrets/gaps.js';
import type { Redactor } from '../secrets/redactor.js';
import { ParseQueue } from './parse-queue.js';

/** A terminal that nobody attends to may print this much at full speed, and then this much in each second. */
const UNATTENDED = { burst: 8 * 1024 * 1024, perSecond: 256 * 1024, parsingBurstMs: 1000 };

type Hold = 'consumer' | 'backlog' | 'unattended';

interface OutputSink {
  isSlow(): boolean;
  /** Gets all output as it was printed, just before the redactor does. */
  inspect(text: string): void;
  /** Whether these letters were just typed. Whoever did has to see them, even if a secret starts like them. */
  isEcho(letters: string): boolean;
  /** Gets all output, in order and without secrets. */
  show(text: string): void;
  setPaused(paused: boolean): void;
  onMovesDropped(): void;
}

/** Takes a program's output in: past the redactor, and no faster than it can be dealt with. */
export class OutputReader {
  private readonly queue: ParseQueue;
  private readonly holds = new Set<Hold>();
  private attendants = 0;
  /** What may still be taken in while nobody attends, as a part of the burst. */
  private allowance = { left: 1, at: 0 };
  private cancelRelease: (() => void) | undefined;
  private cancelRest: (() => void) | undefined;

  constructor(
    private readonly sink: OutputSink,
    private readonly redactor: Redactor,
    private readonly clock: Clock,
  ) {
    const onBehind = (isBehind: boolean): void => this.hold('backlog', isBehind);
    const { isSlow, onMovesDropped } = sink;
    this.queue = new ParseQueue(
      { isSlow, parse: (text) => this.parse(text), onBehind, onMovesDropped },
      clock,
    );
  }

  get isBehind(): boolean {
    return !this.queue.isEmpty;
  }

  get isPaused(): boolean {
    return this.holds.size > 0;
  }

  /** The output ends in what may be a secret that is printed slowly, so the screen is not complete. */
  get awaitsRest(): boolean {
    return this.cancelRelease !== undefined;
  }

  add(text: string): void {
    this.queue.add(text);
  }

  /** For when no more is coming soon: what only starts like a secret is let through, unless it is much of one. */
  release(): void {
    const { held } = this.redactor;
    if (!held) return;
    const isMuch = held.next === 'nothing' && held.letters.length >= TELLING_LENGTH;
    this.letOut(isMuch && !this.sink.isEcho(held.letters));
  }

  /** A program that `wasCutOff` may have been in the middle of a secret. */
  finish(wasCutOff: boolean, then: () => void): void {
    this.queue.finish(wasCutOff, () => {
      const { held } = this.redactor;
      if (held) this.letOut(wasCutOff && held.next === 'nothing' && held.letters.length > 1);
      then();
    });
  }

  /** Output flows at full speed until the function that this returns is called. */
  attend(): () => void {
    this.attendants++;
    this.allowance.left = 1;
    this.cancelRest?.();
    this.hold('unattended', false);
    return () => void this.attendants--;
  }

  hold(reason: Hold, isHeld: boolean): void {
    const wasHeld = this.holds.size > 0;
    this.holds[isHeld ? 'add' : 'delete'](reason);
    if (wasHeld !== this.holds.size > 0) this.sink.setPaused(!wasHeld);
  }

  close(): void {
    this.cancelRelease?.();
    this.cancelRest?.();
    this.queue.drop();
  }

  private parse(text: string): void {
    const startedAt = this.clock.now();
    this.sink.inspect(text);
    this.sink.show(this.redactor.push(text));
    this.scheduleRelease();
    // Plain text costs no more than its length, however long a busy machine takes over it.
    if (this.attendants === 0)
      this.charge(text.length, this.sink.isSlow() ? this.clock.now() - startedAt : 0);
  }

  private letOut(asMasks: boolean): void {
    this.sink.show(this.redactor.release(asMasks));
    this.scheduleRelease();
  }

  /** After a move, secret-pieces.ts takes over. */
  private scheduleRelease(): void {
    const { held } = this.redactor;
    this.cancelRelease?.();
    this.cancelRelease = undefined;
    if (!held) return;
    const mayGoOn = held.next === 'nothing' && !this.sink.isEcho(held.letters);
    const mayBeWrapped = held.next === 'line' && held.letters.length >= TELLING_LENGTH;
    const wait = (mayGoOn && 'slowSecret') || (mayBeWrapped && 'wrappedSecret') || 'secretStart';
    this.cancelRelease = this.clock.after(TERMINAL_MS[wait], () => this.release());
  }

  private charge(length: number, parsingMs: number): void {
    const { burst, perSecond, parsingBurstMs } = UNATTENDED;
    const now = this.clock.now();
    const perMs = perSecond / burst / 1000;
    const cost = Math.max(length / burst, parsingMs / parsingBurstMs);
    const left = Math.min(this.allowance.left + (now - this.allowance.at) * perMs, 1) - cost;
    this.allowance = { left, at: now };
    if (left >= 0 || this.holds.has('unattended')) return;
    this.hold('unattended', true);
    this.cancelRest = this.clock.after(Math.max(-left / perMs, TERMINAL_MS.unattendedRest), () =>
      this.hold('unattended', false),
    );
  }
}
