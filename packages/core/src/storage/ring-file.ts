import { readSync, writeSync } from 'node:fs';

/** The newest `capacity` bytes of a stream, in a file that is written round and round. Offsets are the stream's. */
export class RingFile {
  end: number;

  /** `origin` is the offset of the first byte that it will get. */
  constructor(
    readonly fd: number,
    private readonly origin: number,
    private readonly capacity: number,
  ) {
    this.end = origin;
  }

  /** The oldest offset that it still has, once `more` bytes are appended. */
  startAfter(more: number): number {
    return Math.max(this.origin, this.end + more - this.capacity);
  }

  append(bytes: Buffer): void {
    for (let done = 0; done < bytes.length; ) {
      const position = (this.end - this.origin) % this.capacity;
      const length = writeSync(
        this.fd,
        bytes,
        done,
        Math.min(bytes.length - done, this.capacity - position),
        position,
      );
      done += length;
      this.end += length;
    }
  }

  readInto(target: Buffer, from: number): void {
    for (let done = 0; done < target.length; ) {
      const position = (from + done - this.origin) % this.capacity;
      const length = readSync(
        this.fd,
        target,
        done,
        Math.min(target.length - done, this.capacity - position),
        position,
      );
      if (length === 0) throw new Error("A terminal's journal was cut short by another program");
      done += length;
    }
  }
}
