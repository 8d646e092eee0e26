import { Transform } from 'node:stream';
import { KEPT_END, requestIdIn } from './malformed.js';

const NEWLINE = 0x0a;

interface Checks {
  onTooLong(id: string | number | undefined): void;
  /** A line for which this says false is dropped. */
  isFit(line: Buffer): boolean;
}

/**
 * Passes on whole lines, and drops one that is too long. The SDK would close the connection over it, and
 * would copy a long line once for each chunk of it.
 */
export function wholeLines(maxBytes: number, { onTooLong, isFit }: Checks): Transform {
  let pieces: Buffer[] = [];
  let size = 0;
  let ends: { start: string; end: string } | undefined;

  function collect(piece: Buffer): void {
    size += piece.length;
    pieces.push(piece);
    if (size <= maxBytes) return;
    const text = Buffer.concat(pieces);
    const end = ((ends?.end ?? '') + text.subarray(-KEPT_END).toString()).slice(-KEPT_END);
    ends = { start: ends?.start ?? text.subarray(0, KEPT_END).toString(), end };
    pieces = [];
  }

  function takeLine(): Buffer | undefined {
    if (ends) onTooLong(requestIdIn(ends.start, ends.end));
    const line = ends ? undefined : Buffer.concat(pieces);
    [pieces, size, ends] = [[], 0, undefined];
    return line;
  }

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      for (let from = 0; from < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, from) + 1;
        collect(chunk.subarray(from, end || chunk.length));
        if (end === 0) break;
        const line = takeLine();
        if (line && isFit(line)) this.push(line);
        from = end;
      }
      done();
    },
  });
}
