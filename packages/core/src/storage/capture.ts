import { joinEnds } from './head-tail.js';
import { OutputFile, type OutputFiles } from './output-file.js';

export interface Captured {
  text: string;
  omittedBytes?: number;
  outputFile?: string;
}

/** Beside half of the cap, the tail may get the room that a head of whole lines leaves. */
const TAIL_SHARE = 0.75;

/** The first `length` bytes of these pieces, or the last if it is negative. */
function bytesOf(pieces: string[], length: number): Buffer {
  const taken: string[] = [];
  let size = 0;
  for (const piece of length < 0 ? pieces.toReversed() : pieces) {
    if (size >= Math.abs(length)) break;
    taken.push(piece);
    size += Buffer.byteLength(piece);
  }
  const bytes = Buffer.allocUnsafe(size);
  (length < 0 ? taken.reverse() : taken).reduce((at, piece) => at + bytes.write(piece, at), 0);
  return bytes;
}

/** Keeps text up to a cap. Past it, a file holds everything, and memory holds no more than the two ends. */
export class Capture {
  private pieces: string[] = [];
  private keptBytes = 0;
  private totalBytes = 0;
  private cut: { head: Buffer; file: OutputFile } | undefined;

  /** A cap of 0 keeps nothing. It may change, for the next call on an open terminal. */
  constructor(
    public cap: number,
    private readonly files: OutputFiles,
  ) {}

  add(text: string): void {
    if (this.cap === 0) return;
    const bytes = this.cut && Buffer.from(text);
    const length = bytes?.length ?? Buffer.byteLength(text);
    this.pieces.push(text);
    this.keptBytes += length;
    this.totalBytes += length;
    if (bytes) this.cut?.file.append(bytes);
    else this.cutIfOver();
    // Dropping old pieces now and then, and not each time, keeps the cost of a piece constant.
    if (this.cut && this.keptBytes > this.cap * 1.1) this.dropOldPieces();
  }

  /** What is in memory, for a stream that joins late. */
  soFar(): string {
    return this.cut ? this.join(this.cut).text : this.pieces.join('');
  }

  finish(): Captured {
    this.cutIfOver();
    if (!this.cut) return { text: this.cap > 0 ? this.pieces.join('') : '' };
    const joined = this.join(this.cut);
    const outputFile = this.cut.file.handOut();
    return { ...joined, ...(outputFile && { outputFile }) };
  }

  discard(): void {
    this.cut?.file.discard();
  }

  private join({ head, file }: { head: Buffer; file: OutputFile }): Captured {
    // The cap may have grown since the ends were cut.
    const cap = Math.min(
      this.cap,
      this.totalBytes - 1,
      head.length * 2,
      Math.floor((this.keptBytes - 1) / TAIL_SHARE),
    );
    const tail = bytesOf(this.pieces, -cap - 1);
    return joinEnds({ head, tail, totalBytes: this.totalBytes }, Math.max(cap, 0), file.where());
  }

  private dropOldPieces(): void {
    let dropped = 0;
    for (const piece of this.pieces) {
      const length = Buffer.byteLength(piece);
      if (this.keptBytes - length <= this.cap * TAIL_SHARE + 1) break;
      this.keptBytes -= length;
      dropped++;
    }
    this.pieces.splice(0, dropped);
  }

  private cutIfOver(): void {
    if (this.cut || this.cap === 0 || this.totalBytes <= this.cap) return;
    const file = new OutputFile(this.files);
    for (const piece of this.pieces) file.append(Buffer.from(piece));
    this.cut = { head: bytesOf(this.pieces, this.cap / 2 + 1), file };
  }
}
