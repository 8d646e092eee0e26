import { fstatSync } from 'node:fs';
import type { Input } from '@shuck/core';
import { MAX_INPUT_BYTES } from '@shuck/core/internal';
import { stderr } from './own-streams.js';

/** Input that is already there is read before the program starts, so that too much of it starts nothing. */
const HEAD_START_MS = 50;

async function* chain(
  first: Buffer,
  next: Promise<IteratorResult<Buffer>>,
  rest: AsyncIterator<Buffer>,
): AsyncIterable<Buffer> {
  yield first;
  for (let step = await next; !step.done; step = await rest.next()) yield step.value;
}

function giveUpOn(next: Promise<IteratorResult<Buffer>>): undefined {
  const note = 'shuck: Standard input came too late, and was not typed. Give it with --input.\n';
  next.then(
    ({ done }) => done || stderr.write(note),
    () => {},
  );
}

/** What is piped or redirected to standard input. A pipe that stays open becomes a stream. */
export async function pipedInput({
  giveUpIfSilent,
}: {
  giveUpIfSilent: boolean;
}): Promise<Input | undefined> {
  // Node keeps the last plain stat in a shared array. With a pipe's there, it stops following links when it next
  // resolves a module, and cannot find what that module needs. A bigint stat goes to another array.
  const stats = fstatSync(0, { bigint: true });
  // Programs that start others, as an agent's shell does, often leave a socket there. A shell's pipe is meant.
  const mayGiveUp = giveUpIfSilent && stats.isSocket();
  if (stats.isCharacterDevice()) return undefined;
  const reader: AsyncIterator<Buffer> = process.stdin[Symbol.asyncIterator]();
  const chunks: Buffer[] = [];
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<'late'>((resolve) => {
    // After a stall, timers run before the event loop has looked at the input that is there.
    timer = setTimeout(() => setImmediate(resolve, 'late'), HEAD_START_MS);
  });
  try {
    for (let size = 0; size <= MAX_INPUT_BYTES; ) {
      const next = reader.next();
      const step = await Promise.race([next, late]);
      if (step === 'late')
        return mayGiveUp && size === 0 ? giveUpOn(next) : chain(Buffer.concat(chunks), next, reader);
      if (step.done) break;
      chunks.push(step.value);
      size += step.value.length;
      // A pipe that is filled at full speed is worth reading on; one that drips is not.
      if (step.value.length >= 4096) timer?.refresh();
    }
    return Buffer.concat(chunks);
  } finally {
    clearTimeout(timer);
  }
}
