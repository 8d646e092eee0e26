import { joinEnds } from './head-tail.js';
import { OutputFile, type OutputFiles } from './output-file.js';

export interface Captured {
  text: string;
  omittedBytes?: number;
  outputFile?: string;
}

interface Cut {
  head: Buffer;
  tail: Buffer[];
  tailBytes: number;
  file: OutputFile;
}

/** Keeps text up to a cap. Past it, memory holds the two ends and a file holds everything. */
export class Capture {
  private text = '';
  private totalBytes = 0;
  private cut: Cut | undefined;

  /** A cap of 0 keeps nothing. It may change, for the next call on an open terminal. */
  constructor(
    public cap: number,
    private readonly files: OutputFiles,
  ) {}

  add(text: string): void {
    if (this.cap === 0) return;
    if (!this.cut) {
      this.text += text;
      this.totalBytes += Buffer.byteLength(text);
      this.cutIfOver();
      return;
    }
    const { cut } = this;
    const bytes = Buffer.from(text);
    this.totalBytes += bytes.length;
    cut.file.append(bytes);
    cut.tail.push(bytes);
    cut.tailBytes += bytes.length;
    while (cut.tailBytes - (cut.tail[0]?.length ?? 0) > this.cap)
      cut.tailBytes -= cut.tail.shift()?.length ?? 0;
  }

  /** What is in memory, for a stream that joins late. */
  soFar(): string {
    return this.cut ? this.join(this.cut, this.cut.file.where()).text : this.text;
  }

  finish(): Captured {
    this.cutIfOver();
    if (!this.cut) return { text: this.cap > 0 ? this.text : '' };
    const joined = this.join(this.cut, this.cut.file.where());
    const outputFile = this.cut.file.handOut();
    return { ...joined, ...(outputFile && { outputFile }) };
  }

  discard(): void {
    this.cut?.file.discard();
  }

  private join(cut: Cut, where: string): Captured {
    const tail = Buffer.concat(cut.tail);
    return joinEnds(
      { head: cut.head, tail, totalBytes: this.totalBytes },
      Math.min(this.cap, tail.length - 1),
      where,
    );
  }

  private cutIfOver(): void {
    if (this.cut || this.cap === 0 || this.totalBytes <= this.cap) return;
    const all = Buffer.from(this.text);
    this.text = '';
    this.cut = { head: all, tail: [all], tailBytes: all.length, file: new OutputFile(this.files) };
    this.cut.file.append(all);
  }
}
