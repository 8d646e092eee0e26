import { headOf } from './head-tail.js';
import type { Journal, Reader } from './journal.js';
import { Span } from './span.js';

/** One reader's place in a journal. If the journal drops text that is unread, the cursor keeps the head of that. */
export class Cursor implements Reader {
  position: number;
  /** The cap of the call that reads, or else of the last one that did. */
  wantedBytes = 0;
  private head: Buffer | undefined;

  constructor(private readonly journal: Journal) {
    this.position = journal.end;
    journal.readers.add(this);
  }

  get unread(): Span {
    return new Span(this.journal, this.position, this.journal.end, this.head);
  }

  /** All that is unread, which from now on counts as read. */
  take(): Span {
    const { unread } = this;
    this.moveTo(unread.to);
    return unread;
  }

  /** The span that was last taken is unread again. */
  putBack({ from, head }: Span): void {
    this.position = from;
    this.head = head.length > 0 ? head : undefined;
  }

  moveTo(position: number): void {
    this.position = Math.max(position, this.journal.start);
    this.head = undefined;
  }

  beforeDrop(): void {
    const { journal, position } = this;
    const length = Math.max(Math.ceil(this.wantedBytes / 2), journal.limits.memoryBytes);
    this.head ??= headOf(journal.read(position, Math.min(position + length + 1, journal.end)), length);
  }
}
