import type { Input } from '../../types.js';
import { checkedChunks, isWhole } from './given-input.js';

const NEWLINE = 0x0a;
const RETURN = 0x0d;
const MAX_BLANK_BYTES = 1024;
const DECODER = new TextDecoder();

/** A line ends with LF, CRLF or CR, as Enter does. */
const endsLine = (bytes: Buffer, at: number): boolean =>
  bytes[at] === NEWLINE || (bytes[at] === RETURN && bytes[at + 1] !== NEWLINE);

export function countLines(bytes: Buffer): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (endsLine(bytes, at) || at === bytes.length - 1) count++;
  }
  return count;
}

/** A call's input, to be taken as lines by a prompt or as bytes by a filter. */
export class InputQueue {
  /** A stream has not ended, so there may be more. */
  open = false;
  private joined: Buffer = Buffer.alloc(0);
  private arrived: Uint8Array[] = [];
  private taken = 0;
  private abandoned = false;

  constructor(input: Input | undefined, onMore: () => void, onError: (error: unknown) => void) {
    if (isWhole(input)) this.joined = Buffer.from(input);
    else if (input) this.follow(input, onMore).catch(onError);
  }

  get hasBytes(): boolean {
    return this.bytes.length > 0;
  }

  get hasLine(): boolean {
    return this.open ? this.bytes.includes(NEWLINE) : this.hasBytes;
  }

  get linesLeft(): number {
    return countLines(this.bytes);
  }

  /** The next line as a person would type it: without its line end, and without a byte-order mark. */
  peekLine(from = 0): string {
    return DECODER.decode(this.bytes.subarray(from, this.endOfLine(from))).replace(/\r?\n?$/, '');
  }

  takeLine(): string {
    const line = this.peekLine();
    this.takeBytes(this.endOfLine(0));
    return line;
  }

  /** The lines in so many bytes, as one text. */
  takeLines(bytes: number): string {
    const end = this.taken + bytes;
    const lines: string[] = [];
    do lines.push(this.takeLine());
    while (this.taken < end);
    return lines.join('\n');
  }

  /** The next line that is not blank. */
  peekPastBlankLines(): string | undefined {
    for (let from = 0; from < Math.min(this.bytes.length, MAX_BLANK_BYTES); from = this.endOfLine(from)) {
      const line = this.peekLine(from);
      if (line.trim()) return line;
    }
    return undefined;
  }

  /** The next line exactly, or its first `most` bytes. */
  takeLineBytes(most: number): Buffer {
    return this.takeBytes(Math.min(this.bytes.indexOf(NEWLINE) + 1 || Infinity, most));
  }

  get upcoming(): { bytes: Buffer; position: number } {
    return { bytes: this.bytes, position: this.taken };
  }

  takeBytes(end = Infinity): Buffer {
    const { bytes } = this;
    this.taken += Math.min(end, bytes.length);
    this.joined = bytes.subarray(end);
    return bytes.subarray(0, end);
  }

  putBack(bytes: Buffer): void {
    this.taken -= bytes.length;
    this.joined = Buffer.concat([bytes, this.bytes]);
  }

  abandon(): void {
    this.abandoned = true;
  }

  private endOfLine(from: number): number {
    const { bytes } = this;
    let at = from;
    while (at < bytes.length && !endsLine(bytes, at)) at++;
    return at + 1;
  }

  private get bytes(): Buffer {
    if (this.arrived.length > 0) this.joined = Buffer.concat([this.joined, ...this.arrived.splice(0)]);
    return this.joined;
  }

  private async follow(stream: AsyncIterable<string | Uint8Array>, onMore: () => void): Promise<void> {
    this.open = true;
    for await (const chunk of checkedChunks(stream)) {
      if (this.abandoned) return;
      this.arrived.push(chunk);
      onMore();
    }
    this.open = false;
    onMore();
  }
}

/** The last so many lines of a text. */
export function lastLines(text: string, count: number): string {
  const bytes = Buffer.from(text);
  let from = 0;
  for (let skipped = countLines(bytes) - count; skipped > 0 && from < bytes.length; from++)
    if (endsLine(bytes, from)) skipped--;
  return bytes.toString('utf8', from);
}
