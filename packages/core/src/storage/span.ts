import { setImmediate as nextTurn } from 'node:timers/promises';
import { joinEnds, NEWLINE, readEnds, tailOf } from './head-tail.js';
import type { Journal } from './journal.js';
import { gapNotice } from './output-file.js';

const BLOCK_BYTES = 2 * 1024 * 1024;
/** After a gap, this much more may go for the text to start with a whole line. */
const MOST_TO_A_LINE = 8 * 1024;

export interface Cut {
  text: string;
  omittedBytes?: number;
  outputFile?: string;
  /** How many bytes the output file lacks. */
  droppedBytes?: number;
}

/** The text between two offsets of a journal. Where the journal has dropped its start, a cursor's head stands in. */
export class Span {
  constructor(
    private readonly journal: Journal,
    readonly from: number,
    readonly to: number,
    readonly head: Buffer = Buffer.alloc(0),
  ) {}

  get size(): number {
    return this.to - this.from;
  }

  /** The whole text, if it is all there and no longer than this. */
  textWithin(cap: number): string | undefined {
    if (this.size > cap || this.hasGap) return undefined;
    const bytes = Buffer.allocUnsafe(this.size);
    this.readInto(bytes, this.from);
    return bytes.toString();
  }

  /** Its text or, past `cap`, its two ends and an output file. That replaces `earlierFile`, if one is given. */
  async cut(cap: number, earlierFile?: string): Promise<Cut> {
    const text = this.textWithin(cap);
    if (text !== undefined) return { text };
    const { from, to, size, hasGap, head, journal } = this;
    const room = Math.min(cap, size - 1);
    const readable = hasGap ? { head: head.length, tail: Math.max(to - journal.start, 0) } : undefined;
    const ends = readEnds(
      { totalBytes: size, readable, readInto: (target, at) => this.readInto(target, from + at) },
      room,
    );
    const { where, ...saved } = await this.save(earlierFile);
    return { ...joinEnds(ends, room, where), ...saved };
  }

  private get hasGap(): boolean {
    return this.size > 0 && this.from + this.head.length < Math.min(this.journal.start, this.to);
  }

  private async save(earlierFile: string | undefined): Promise<Omit<Cut, 'text'> & { where: string }> {
    const { journal } = this;
    const missing = (cause: string): { where: string } => ({
      where: `the output file is missing, as it could not be written: ${cause}`,
    });
    if (this.hasGap && journal.failure) return missing(journal.failure.cause);
    let droppedBytes = 0;
    const blocks = this.blocks((dropped) => {
      droppedBytes += dropped;
    });
    const handedOut = journal.handOut(this.from, this.to);
    const saved = handedOut ? { path: handedOut } : await journal.files.save(blocks, earlierFile);
    if ('cause' in saved) return missing(saved.cause);
    const outputFile = saved.path;
    return droppedBytes > 0
      ? { outputFile, droppedBytes, where: `its start and its end are in ${outputFile}` }
      : { outputFile, where: `all output is in ${outputFile}` };
  }

  /**
   * A line of its own stands for what was dropped. The journal goes on meanwhile, so each block is checked anew.
   * A block is valid until the next, since fresh ones would pile up faster than they are collected.
   */
  async *blocks(onGap: (dropped: number) => void = () => {}): AsyncIterable<Buffer> {
    const { journal, to, head } = this;
    const scratch = Buffer.allocUnsafe(Math.min(this.size, BLOCK_BYTES));
    let endsLine = head.length === 0 || head.at(-1) === NEWLINE;
    if (head.length > 0) yield head;
    for (let at = this.from + head.length; at < to; ) {
      const start = Math.min(Math.max(at, journal.start), to);
      const end = Math.min(start + BLOCK_BYTES, to);
      let block = start < end ? journal.read(start, end, scratch) : Buffer.alloc(0);
      if (start > at) {
        const first = block.subarray(0, MOST_TO_A_LINE * 2);
        block = block.subarray(first.length - tailOf(first, first.length).length);
        const dropped = end - block.length - at;
        onGap(dropped);
        yield Buffer.from(`${endsLine ? '' : '\n'}${gapNotice(dropped)}\n`);
      }
      yield block;
      [endsLine, at] = [block.at(-1) === NEWLINE, end];
      if (at < to) await nextTurn();
    }
  }

  private readInto(target: Buffer, from: number): void {
    const inHead = this.head.subarray(from - this.from).copy(target);
    if (inHead < target.length)
      this.journal.read(from + inHead, from + target.length, target.subarray(inHead));
  }
}
