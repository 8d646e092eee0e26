/** Steps and their output as the text of a script. */
import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { withoutLongSecrets, withPlainDots } from './match.js';
import { type Step, spell, spellEnding } from './steps.js';

const BLOCK_BYTES = 256 * 1024;

export interface Text {
  /** The oldest offset that can still be read. */
  readonly start: number;
  read(from: number, to: number): Buffer;
}

/** A block ends with a line where it can, so that no secret and no row of dots lies across two. */
async function* blocksOf(text: Text, from: number, to: number, secrets: string[]): AsyncIterable<string> {
  const decoder = new StringDecoder();
  for (let at = from; at < to; ) {
    // What has been dropped may have been any lines.
    if (at < text.start) yield '\n...\n';
    at = Math.max(at, text.start);
    if (at >= to) return;
    const end = Math.min(at + BLOCK_BYTES, to);
    const bytes = text.read(at, end);
    const length = (end < to && bytes.lastIndexOf('\n') + 1) || end - at;
    yield withPlainDots(withoutLongSecrets(decoder.write(bytes.subarray(0, length)), secrets));
    at += length;
    if (at < to) await nextTurn();
  }
}

async function* indented(text: Text, from: number, to: number, secrets: string[]): AsyncIterable<string> {
  let endsLine = true;
  for await (const block of blocksOf(text, from, to, secrets)) {
    yield `${endsLine ? '\n' : '-'}${block}`.replace(/\n(?=[^\n])/g, '\n  ').slice(1);
    if (block) endsLine = block.endsWith('\n');
  }
  if (!endsLine) yield '\n';
}

/** What lies between `from` and the first step comes first. `secrets` are the values that were left out of the steps. */
export async function* scriptOf(
  steps: Step[],
  text: Text,
  from: number,
  to: number,
  secrets: string[],
): AsyncIterable<string> {
  const within = (offset = to): number => Math.min(Math.max(offset, from), to);
  yield* indented(text, from, within(steps[0]?.start), secrets);
  for (const [index, step] of steps.entries()) {
    const [start, end] = [within(step.start), within(steps[index + 1]?.start)];
    const [skipFrom = end, skipTo = end] = step.skipped?.map(within) ?? [];
    yield [step, ...(step.settings ?? [])].map(spell).join('');
    yield* indented(text, start, Math.min(skipFrom, end), secrets);
    yield* indented(text, skipTo, end, secrets);
    yield spellEnding(step);
  }
}
