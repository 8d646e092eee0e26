/** A launch is approved together with all that its call would type. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../engine/call/call.js';
import { CALL_MS } from '../engine/detect/timings.js';
import { isWhole } from '../engine/input/given-input.js';
import { countLines } from '../engine/input/input-queue.js';
import { ShuckError } from '../errors.js';

/** `next` is what was still awaited when the owner was asked. */
async function* thenNothing(approved: Buffer, next: Promise<IteratorResult<unknown>>): AsyncIterable<Buffer> {
  yield approved;
  if (!(await next).done)
    throw new ShuckError(
      'NOT_ALLOWED',
      "More input came after the owner's approval, which does not cover it, so the program was ended. Give the whole input at once",
    );
}

/** Reads a stream for as long as it flows, and puts what has come in its place. */
async function settled(call: Call, stream: AsyncIterable<string | Uint8Array>): Promise<Buffer> {
  const [reader, endsAt] = [stream[Symbol.asyncIterator](), performance.now() + call.timeoutMs];
  const chunks: Buffer[] = [];
  for (;;) {
    const next = reader.next();
    const patienceMs = Math.min(CALL_MS.silentPipe, endsAt - performance.now());
    const step = patienceMs > 0 ? await Promise.race([next, sleep(patienceMs)]) : undefined;
    if (!step || step.done) {
      const bytes = Buffer.concat(chunks);
      call.input = step ? bytes : thenNothing(bytes, next);
      return bytes;
    }
    chunks.push(Buffer.from(step.value));
  }
}

/** `identity` has to be the same for an approval to count. */
export async function inputOf(call: Call): Promise<{ identity: unknown; lines: number }> {
  const { input = '', answers = {}, secretAnswers = [], keys } = call;
  const bytes = isWhole(input) ? Buffer.from(input) : await settled(call, input);
  const replies = [...Object.entries(answers), ...secretAnswers.map(({ part, name }) => [part, name])].sort();
  const pressed = keys.map((key) => key.bytes).join('');
  return {
    identity: [bytes.toString('base64'), replies, pressed],
    lines: countLines(bytes) + replies.length + countLines(Buffer.from(pressed)),
  };
}
