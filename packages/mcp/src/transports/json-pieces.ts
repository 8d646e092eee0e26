import pLimit from 'p-limit';

const SLICE = 1024 * 1024;

/** The JSON of `value` in pieces, so that a long result is never copied whole. */
function* jsonPieces(value: unknown): Generator<string> {
  const long: string[] = [];
  let marker: string | undefined;
  const outline = JSON.stringify(value, (_, part) => {
    if (typeof part !== 'string' || part.length <= SLICE) return part;
    long.push(part);
    marker ??= crypto.randomUUID();
    return marker;
  });
  for (const [index, part] of (marker ? outline.split(marker) : [outline]).entries()) {
    const text = long[index];
    yield text === undefined ? `${part}\n` : part;
    // A surrogate pair that is cut in two is written as two escapes, which read as the same character.
    for (let at = 0; text && at < text.length; at += SLICE)
      yield JSON.stringify(text.slice(at, at + SLICE)).slice(1, -1);
  }
}

/** Gives a function that writes each message as a line, after those before it. */
export function lineWriter(stream: NodeJS.WritableStream): (message: unknown) => Promise<void> {
  const queue = pLimit(1);
  async function write(message: unknown): Promise<void> {
    for (const piece of jsonPieces(message))
      await new Promise((resolve, reject) =>
        stream.write(piece, (error) => (error ? reject(error) : resolve(true))),
      );
  }
  return (message) => queue(write, message);
}
