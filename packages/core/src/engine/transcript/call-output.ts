import { Cursor } from '../../storage/cursor.js';
import type { Journal } from '../../storage/journal.js';
import { type Cut, Span } from '../../storage/span.js';
import type { RunOptions } from '../../types.js';

const MAX_HELD_BYTES = 8 * 1024;
/** Of what came between calls, a stream gets at least this much uncut, whatever the call's cap. */
const LEAST_STREAMED_BYTES = 1024 * 1024;

export type Listeners = Pick<RunOptions, 'onOutput' | 'onPreamble'>;

/** Puts text into the journal, and gives each call what is new there: as its result, its stream, or its preamble. */
export class CallOutput {
  private readonly cursor: Cursor;
  private cap = 0;
  private listeners: Listeners = {};
  private preamble: Promise<Cut> | undefined;
  /** Kept from the stream while it may yet turn out to be a preamble. */
  private held: string | undefined;
  /** What came between calls, if the stream got it cut. */
  private backlog: Cut | undefined;
  /** The text of the last result, unless a stream has had it. */
  lastResult: Span | undefined;
  /** Nobody could ever read it back. */
  private keepsNothing = false;

  constructor(private readonly journal: Journal) {
    this.cursor = new Cursor(journal);
  }

  get position(): number {
    return this.cursor.position;
  }

  /** Whatever came since the last call is part of this one. */
  async open(
    cap: number,
    listeners: Listeners,
    { mayBePreamble, isSearched }: { mayBePreamble: boolean; isSearched: boolean },
  ): Promise<void> {
    const { cursor, journal } = this;
    const earlier = cursor.unread;
    this.cap = cap;
    this.lastResult = undefined;
    cursor.wantedBytes = cap;
    const backlog =
      listeners.onOutput && earlier.size > 0
        ? await earlier.cut(Math.max(cap, LEAST_STREAMED_BYTES))
        : undefined;
    const meanwhile = journal.read(Math.max(earlier.to, journal.start), journal.end).toString();
    this.keepsNothing = cap === 0 && journal.isTransient && !isSearched;
    this.backlog = backlog?.omittedBytes ? backlog : undefined;
    this.listeners = listeners;
    this.held = mayBePreamble ? '' : undefined;
    this.stream((backlog?.text ?? '') + meanwhile);
  }

  add(text: string): void {
    if (!this.keepsNothing) this.journal.append(text);
    this.stream(text);
  }

  /** All so far was a preamble, unless there was so much that the stream has had it as output. */
  endPreamble(): void {
    const { held, listeners } = this;
    if (held === undefined) return;
    const span = this.cursor.take();
    const whole = this.cap === 0 ? held : span.textWithin(this.cap);
    this.held = undefined;
    if (whole?.trim() === '') return;
    this.preamble = whole === undefined ? span.cut(this.cap) : Promise.resolve({ text: whole });
    if (held || whole) listeners.onPreamble?.(held || (whole ?? ''));
    // The call's end awaits it too, and so meets any failure.
    else
      this.preamble.then(
        ({ text }) => listeners.onPreamble?.(text),
        () => {},
      );
  }

  /** No line is waiting for a first prompt, so a stream need not wait for one either. */
  stopHolding(): void {
    if (this.listeners.onOutput) this.release();
  }

  rewind(from: number): void {
    this.cursor.putBack(new Span(this.journal, from, this.journal.end));
  }

  /** No call will get what has come so far. */
  skip(): void {
    this.cursor.take();
    this.held &&= '';
  }

  /** Ends the call's text here. What comes while its file is written is the next call's. */
  async finish(): Promise<Omit<Cut, 'text'> & { stdout: string; preamble?: string }> {
    this.release();
    this.keepsNothing = false;
    const [greeting, span] = [this.preamble, this.cursor.take()];
    this.lastResult = this.listeners.onOutput ? undefined : span;
    this.listeners = {};
    this.preamble = undefined;
    const { text, ...cut } = await this.resultOf(span);
    const preamble = (await greeting)?.text;
    return { stdout: text, ...(preamble && { preamble }), ...cut };
  }

  /** For a call that fails after `finish`, so that nobody gets its result. */
  putBack(): void {
    if (this.lastResult) this.cursor.putBack(this.lastResult);
    this.lastResult = undefined;
  }

  /** What has not been streamed waits for the next call, as does text that comes later. */
  detach(): void {
    if (this.listeners.onOutput) this.cursor.moveTo(this.journal.end - Buffer.byteLength(this.held ?? ''));
    this.listeners = {};
    this.held = undefined;
  }

  /** A stream that was cut has named a file, which then has to hold the rest of the call as well. */
  private async resultOf(span: Span): Promise<Cut> {
    const { cap, backlog } = this;
    if (cap > 0) return span.cut(cap, backlog?.outputFile);
    return backlog
      ? { ...(await span.cut(0, backlog.outputFile)), omittedBytes: backlog.omittedBytes }
      : { text: '' };
  }

  private stream(text: string): void {
    if (!this.listeners.onOutput || !text) return;
    if (this.held === undefined) {
      this.listeners.onOutput(text);
      return;
    }
    this.held += text;
    if (Buffer.byteLength(this.held) > MAX_HELD_BYTES) this.release();
  }

  private release(): void {
    const { held } = this;
    this.held = undefined;
    if (held) this.stream(held);
  }
}
