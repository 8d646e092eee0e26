import { ShuckError } from '../errors.js';
import type { Input } from '../types.js';

export const MAX_INPUT_BYTES: number = 8 * 1024 * 1024;

export const inputTooLarge = (): ShuckError =>
  new ShuckError(
    'INVALID_OPTION',
    'input must be 8 MiB at most. Put larger data in a file, and pass its path',
  );

const NEWLINE = 0x0a;
const RETURN = 0x0d;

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
  private abandoned = false;

  constructor(input: Input | undefined, onMore: () => void, onError: (error: unknown) => void) {
    if (typeof input === 'string' || input instanceof Uint8Array) this.joined = Buffer.from(input);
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
  takeLine(): string {
    const { bytes } = this;
    const end = bytes.findIndex((_, at) => endsLine(bytes, at));
    return new TextDecoder().decode(this.takeBytes(end + 1 || Infinity)).replace(/\r?\n?$/, '');
  }

  /** The next line exactly, or its first `most` bytes. */
  takeLineBytes(most: number): Buffer {
    return this.takeBytes(Math.min(this.bytes.indexOf(NEWLINE) + 1 || Infinity, most));
  }

  takeBytes(end = Infinity): Buffer {
    const { bytes } = this;
    this.joined = bytes.subarray(end);
    return bytes.subarray(0, end);
  }

  putBack(bytes: Buffer): void {
    this.joined = Buffer.concat([bytes, this.bytes]);
  }

  abandon(): void {
    this.abandoned = true;
  }

  private get bytes(): Buffer {
    if (this.arrived.length > 0) this.joined = Buffer.concat([this.joined, ...this.arrived.splice(0)]);
    return this.joined;
  }

  private async follow(stream: AsyncIterable<string | Uint8Array>, onMore: () => void): Promise<void> {
    this.open = true;
    let total = 0;
    for await (const chunk of stream) {
      if (this.abandoned) return;
      if (typeof chunk !== 'string' && !(chunk instanceof Uint8Array))
        throw new ShuckError('INVALID_OPTION', 'An input stream must give strings or bytes');
      total += Buffer.byteLength(chunk);
      if (total > MAX_INPUT_BYTES) throw inputTooLarge();
      this.arrived.push(Buffer.from(chunk));
      onMore();
    }
    this.open = false;
    onMore();
  }
}
