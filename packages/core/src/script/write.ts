/** Steps and their output as the text of a script. */
import { StringDecoder } from 'node:string_decoder';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Step, spell, spellEnding } from './steps.js';

const BLOCK_BYTES = 256 * 1024;

export interface Text {
  /** The oldest offset that can still be read. */
  readonly start: number;
  read(from: number, to: number): Buffer;
}

async function* blocksOf(text: Text, from: number, to: number): AsyncIterable<string> {
  const decoder = new StringDecoder();
  for (let at = from; at < to; at += BLOCK_BYTES) {
    // What has been dropped may have been any lines.
    if (at < text.start) yield '\n...\n';
    at = Math.max(at, text.start);
    if (at < to) yield decoder.write(text.read(at, Math.min(at + BLOCK_BYTES, to)));
    if (at + BLOCK_BYTES < to) await nextTurn();
  }
}

async function* indented(text: Text, from: number, to: number): AsyncIterable<string> {
  let endsLine = true;
  for await (const block of blocksOf(text, from, to)) {
    yield `${endsLine ? '\n' : '-'}${block}`.replace(/\n(?=[^\n])/g, '\n  ').slice(1);
    if (block) endsLine = block.endsWith('\n');
  }
  if (!endsLine) yield '\n';
}

/** What lies between `from` and the first step comes first. */
export async function* scriptOf(steps: Step[], text: Text, from: number, to: number): AsyncIterable<string> {
  const within = (offset = to): number => Math.min(Math.max(offset, from), to);
  yield* indented(text, from, within(steps[0]?.start));
  for (const [index, step] of steps.entries()) {
    const [start, end] = [within(step.start), within(steps[index + 1]?.start)];
    const [skipFrom = end, skipTo = end] = step.skipped?.map(within) ?? [];
    yield [step, ...(step.settings ?? [])].map(spell).join('');
    yield* indented(text, start, Math.min(skipFrom, end));
    yield* indented(text, skipTo, end);
    yield spellEnding(step);
  }
}
