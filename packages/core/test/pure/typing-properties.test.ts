import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRequest } from '../../src/api/parse-request.js';
import { runCall } from '../../src/engine/call/run-call.js';
import { Terminal } from '../../src/engine/terminal/terminal.js';
import { Transcript } from '../../src/engine/transcript/transcript.js';
import { notice } from '../../src/notices.js';
import { Journal } from '../../src/storage/journal.js';
import { OutputFiles } from '../../src/storage/output-file.js';
import { FakeClock } from '../replay.js';
import { EDITORS, lossyConsole } from './lossy-link.js';

const SEED = 30;
const MOST_BYTES = 20_000;

const word = fc.string({
  unit: fc.constantFrom(...'aab cd  \t~~-/.$#?é漢字😀'),
  minLength: 1,
  maxLength: 60,
});
const shortLine = fc
  .tuple(fc.constantFrom('', '~', '~~', '~.', ' '), word)
  .map((parts) => `${parts.join('')}z`);
const longLine = fc
  .tuple(fc.array(word, { minLength: 3, maxLength: 8 }), fc.integer({ min: 1, max: 120 }))
  .map(([words, times]) => Buffer.from(words.join('').repeat(times)).toString('utf8', 0, MOST_BYTES))
  .map((text) => text.replace(/\ufffd+$/, ''));
const line = fc.oneof({ arbitrary: shortLine, weight: 4 }, longLine);

const habits = (more) =>
  fc.record({
    editor: fc.constantFrom(...EDITORS),
    mostDelayMs: fc.constantFrom(0, 20, 300),
    mostPiece: fc.constantFrom(2000, 20_000),
    dropRate: fc.constant(0),
    ...more,
  });

async function typed(input, how, seed) {
  const clock = new FakeClock();
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
  const entered = [];
  // Short lines are cut into single bytes.
  const open = lossyConsole(
    clock,
    random,
    { ...how, ...(input.length < 200 && { mostPiece: 1 + (seed % 9) }) },
    entered,
  );
  const terminal = new Terminal(open, { size: { rows: 24, cols: 80 }, command: 'board', args: [] }, clock);
  const transcript = new Transcript(terminal, new Journal(new OutputFiles(), false));
  const { call } = parseRequest('board', [], { input, timeoutMs: 600_000 });
  const result = await clock.run(runCall({ terminal, transcript, keepOpen: true, isFirst: true }, call));
  return { ...result, entered };
}

const seeds = fc.integer({ min: 1, max: 1e9 });
const holds = (property, numRuns) => fc.assert(property, { seed: SEED, numRuns });

test('over a link that loses nothing, each line is entered as it is, and its echo is left out', () =>
  holds(
    fc.asyncProperty(
      fc.array(line, { minLength: 1, maxLength: 3 }),
      habits(),
      seeds,
      async (lines, how, seed) => {
        const { entered, stdout, note } = await typed(lines.join('\n'), how, seed);
        expect([entered, stdout]).toEqual([lines, lines.map((_, at) => `ran ${at + 1}\n`).join('')]);
        expect(note ?? '').not.toContain(notice('lineUnchecked', 'got no echo'));
      },
    ),
    60,
  ));

test('a log amid the echo is no loss, and is kept', () =>
  holds(
    fc.asyncProperty(
      shortLine,
      habits({ editor: fc.constant('plain'), logsEvery: fc.integer({ min: 2, max: 20 }) }),
      seeds,
      async (text, how, seed) => {
        const { entered, stdout } = await typed(text, how, seed);
        expect(entered).toEqual([text]);
        expect(stdout.split('%LINK-3-UPDOWN').length).toBeGreaterThan(
          Math.floor([...text].length / how.logsEvery),
        );
      },
    ),
    60,
  ));

test('a small buffer gets each line whole', () =>
  holds(
    fc.asyncProperty(
      shortLine,
      habits({ bufferBytes: fc.integer({ min: 8, max: 32 }) }),
      seeds,
      async (text, how, seed) => {
        expect((await typed(`${text}\n${text}`, how, seed)).entered).toEqual([text, text]);
      },
    ),
    40,
  ));

test('where bytes are lost, a line is entered exactly, or is reported as held or as not checked', () =>
  holds(
    fc.asyncProperty(
      fc.array(line, { minLength: 1, maxLength: 3 }),
      habits({
        dropRate: fc.constantFrom(0.0001, 0.005, 0.03, 0.3),
        longest: fc.constantFrom(Infinity, 50, 1020),
      }),
      seeds,
      async (later, how, seed) => {
        const lines = ['first', ...later];
        const { entered, unsentLines = 0, note = '' } = await typed(lines.join('\n'), how, seed);
        if (note.includes(notice('lineUnchecked', 'got no echo'))) return;
        expect(entered).toEqual(lines.slice(0, entered.length));
        const lacksEnter = note.includes(notice('enterUnechoed'));
        expect(entered.length + unsentLines + Number(lacksEnter)).toBe(lines.length);
      },
    ),
    150,
  ));
