import { Capture } from '../storage/capture.js';
import type { OutputFiles } from '../storage/output-file.js';
import type { RunOptions, RunResult } from '../types.js';

const MAX_HELD_BYTES = 8 * 1024;
/** Between calls, an open terminal keeps at least this much in memory, whatever the last call's cap. */
const LEAST_KEPT_BYTES = 1024 * 1024;

export type Listeners = Pick<RunOptions, 'onOutput' | 'onPreamble'>;
export type Delivered = Pick<RunResult, 'stdout' | 'preamble' | 'omittedBytes' | 'outputFile'>;

/** Where one call's text goes: the result, the caller's stream, or the preamble. */
export class CallOutput {
  private capture: Capture;
  private listeners: Listeners = {};
  private preamble: string | undefined;
  /** Kept from the stream while it may yet turn out to be a preamble. */
  private held: string | undefined;

  constructor(private readonly files: OutputFiles) {
    this.capture = new Capture(LEAST_KEPT_BYTES, files);
  }

  /** Whatever came since the last call is part of this one. */
  open(cap: number, listeners: Listeners, mayBePreamble: boolean): void {
    this.listeners = listeners;
    this.held = mayBePreamble ? '' : undefined;
    if (listeners.onOutput) this.stream(this.soFar());
    this.capture.cap = cap;
  }

  soFar(): string {
    return this.capture.soFar();
  }

  add(text: string): void {
    if (!text) return;
    this.capture.add(text);
    this.stream(text);
  }

  /** All so far was a preamble, unless there was so much that the stream has had it as output. */
  endPreamble(): void {
    const { held, capture } = this;
    if (held === undefined) return;
    const { text } = capture.finish();
    this.restart();
    this.held = undefined;
    const preamble = text || held;
    if (!preamble.trim()) return;
    this.preamble = preamble;
    this.listeners.onPreamble?.(held || text);
  }

  /** No line is waiting for a first prompt, so a stream need not wait for one either. */
  stopHolding(): void {
    if (this.listeners.onOutput) this.release();
  }

  /** Forgets all so far. */
  restart(): void {
    this.capture.discard();
    this.capture = new Capture(this.capture.cap, this.files);
    this.held &&= '';
  }

  finish(): Delivered {
    this.release();
    const { text, ...cut } = this.capture.finish();
    const { preamble } = this;
    this.capture = new Capture(Math.max(this.capture.cap, LEAST_KEPT_BYTES), this.files);
    this.listeners = {};
    this.preamble = undefined;
    return { stdout: text, ...(preamble && { preamble }), ...cut };
  }

  /** What has not been streamed waits for the next call, as does text that comes later. */
  detach(): void {
    const { held = '', listeners } = this;
    this.capture.cap = Math.max(this.capture.cap, LEAST_KEPT_BYTES);
    if (listeners.onOutput) {
      this.restart();
      this.capture.add(held);
    }
    this.listeners = {};
    this.held = undefined;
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
