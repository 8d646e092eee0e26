import type { Size } from '../../types.js';
import type { ViewerEvent } from './events.js';

const MAX_BUFFERED = 512 * 1024;
/** What an event counts for beside its text. */
const EVENT_OVERHEAD = 64;

/** `text` draws the screen as it is now on an empty terminal of that size. */
export interface Snapshot {
  type: 'snapshot';
  size: Size;
  text: string;
}

/** A question or a box, to which a person may send a secret. */
export interface ViewerQuestion {
  id: number;
  /** Empty for a box. */
  prompt: string;
  isPassword: boolean;
}

/** What would become of one viewer's typing. */
export interface TypingStatus {
  type: 'typing';
  hasControl: boolean;
  question?: ViewerQuestion;
  /** Keys are kept from the agent now. */
  isSecret: boolean;
  /** `held` until its Enter, `dropped` since its prompt has gone, or `refused` by a program that has ended. In the last two, text is dropped up to an Enter. */
  halfPassword?: 'held' | 'dropped' | 'refused';
}

/** A snapshot and a status have the number of the last event before them. */
export type Update = (Snapshot | TypingStatus | ViewerEvent) & { number: number };

/**
 * One subscriber's place in a terminal's events. One that falls too far behind loses the events that it
 * has not taken, and gets a new snapshot instead, so it never holds the program back.
 */
export class Subscription implements AsyncIterable<Update> {
  private buffer: Update[] = [];
  private size = 0;
  private lastNumber = 0;
  private needsSnapshot = true;
  private ended = false;
  private wake: (() => void) | undefined;

  constructor(
    private readonly snapshot: () => Update,
    private readonly onClose: () => void,
  ) {}

  /** For what only this subscriber is told. */
  addOwn(status: TypingStatus): void {
    if (!this.ended) this.add({ ...status, number: this.lastNumber });
  }

  add(update: Update): void {
    this.lastNumber = update.number;
    this.size += EVENT_OVERHEAD + ('text' in update ? update.text.length : 0);
    if (this.size > MAX_BUFFERED) this.needsSnapshot = true;
    if (this.needsSnapshot) this.buffer = [];
    if (!this.needsSnapshot || update.type === 'exit') this.buffer.push(update);
    if (update.type === 'exit') this.close();
    this.wake?.();
  }

  /** Iteration ends once the buffered events are taken. */
  close(): void {
    if (this.ended) return;
    this.ended = true;
    if (this.needsSnapshot) this.buffer = this.take();
    this.onClose();
    this.wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<Update> {
    try {
      for (let updates = this.take(); updates.length > 0 || !this.ended; updates = this.take()) {
        if (updates.length > 0) yield* updates;
        else await new Promise<void>((resolve) => Object.assign(this, { wake: resolve }));
      }
    } finally {
      this.close();
    }
  }

  private take(): Update[] {
    const updates = this.needsSnapshot ? [this.snapshot(), ...this.buffer] : this.buffer;
    this.lastNumber = Math.max(this.lastNumber, updates[0]?.number ?? 0);
    this.needsSnapshot = false;
    this.buffer = [];
    this.size = 0;
    return updates;
  }
}
