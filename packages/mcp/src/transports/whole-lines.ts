import { Transform } from 'node:stream';

const NEWLINE = 0x0a;
const KEPT_END = 200;

/** A request's id stands among its first members or its last. */
export function requestIdIn(start: string, end: string): string | number | undefined {
  const id = String.raw`"id"\s*:\s*(\d+|"[\w .:-]*")`;
  const [, found] =
    new RegExp(String.raw`^\s*\{[^{]*?${id}`).exec(start) ??
    new RegExp(String.raw`${id}[^{}]*\}\s*$`).exec(end) ??
    [];
  if (found === undefined) return undefined;
  return found.startsWith('"') ? found.slice(1, -1) : Number(found);
}

/**
 * Passes on whole lines, and drops one that is too long. The SDK would close the connection over it, and
 * would copy a long line once for each chunk of it.
 */
export function wholeLines(
  maxBytes: number,
  onTooLong: (id: string | number | undefined) => void,
): Transform {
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

  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      for (let from = 0; from < chunk.length; ) {
        const end = chunk.indexOf(NEWLINE, from) + 1;
        collect(chunk.subarray(from, end || chunk.length));
        if (end === 0) break;
        if (ends) onTooLong(requestIdIn(ends.start, ends.end));
        else this.push(Buffer.concat(pieces));
        [pieces, size, ends, from] = [[], 0, undefined, end];
      }
      done();
    },
  });
}
