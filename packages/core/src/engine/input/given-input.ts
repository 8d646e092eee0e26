/** A call's input as its caller gives it: whole, or as a stream. */
import { ShuckError } from '../../errors.js';
import { MAX_INPUT_BYTES } from '../../options/call-kinds.js';

export const isWhole = (input: unknown): input is string | Uint8Array =>
  typeof input === 'string' || input instanceof Uint8Array;

export const inputTooLarge = (more = ''): ShuckError =>
  new ShuckError(
    'INVALID_OPTION',
    `input must be 8 MiB at most. Put larger data in a file, and pass its path${more}`,
  );

/** A fault in a stream shows only once the call is under way, so its error must not read as though nothing had run. */
const UNDER_WAY = '. The program had started by then, and may have got a part of it';

export async function* checkedChunks(stream: AsyncIterable<unknown>): AsyncIterable<Buffer> {
  let total = 0;
  for await (const chunk of stream) {
    if (!isWhole(chunk))
      throw new ShuckError('INVALID_OPTION', `An input stream must give strings or bytes${UNDER_WAY}`);
    total += Buffer.byteLength(chunk);
    if (total > MAX_INPUT_BYTES) throw inputTooLarge(UNDER_WAY);
    yield Buffer.from(chunk);
  }
}
