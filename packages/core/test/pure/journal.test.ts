import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../../../../test/support/system.js';
import { scratchFolder } from '../../src/paths.js';
import { Cursor } from '../../src/storage/cursor.js';
import { Journal } from '../../src/storage/journal.js';
import { OutputFiles } from '../../src/storage/output-file.js';
import { RingFile } from '../../src/storage/ring-file.js';
import { scan } from '../../src/storage/scan.js';

const LIMITS = { memoryBytes: 64, fileBytes: 1024 };
const GAP = /\[(\d+) bytes were dropped here.*\]\n/;

function outputFiles() {
  vi.stubEnv('TMPDIR', scratch());
  const files = new OutputFiles();
  onTestFinished(() => {
    files.removeAll();
    vi.unstubAllEnvs();
  });
  return files;
}

const piece = fc
  .array(fc.constantFrom('a', '\n', '日本', '😀', 'some words\n'), { maxLength: 9 })
  .map((all) => all.join(''));
/** The pieces that come before each reading, and that reading's cap. */
const readings = fc.array(
  fc.tuple(fc.array(piece, { maxLength: 120, size: 'max' }), fc.integer({ min: 1, max: 400 })),
  { maxLength: 4 },
);

/** What is kept is the text's start and its end, and the count between them is exact. */
function expectEndsOf(whole, [head, tail], missing) {
  expect([whole.startsWith(head) || whole.startsWith(head.slice(0, -1)), whole.endsWith(tail)]).toEqual([
    true,
    true,
  ]);
  expect([0, 1]).toContain(Buffer.byteLength(head + tail) + missing - Buffer.byteLength(whole));
}

const kindOf = ({ droppedBytes, outputFile }) =>
  (droppedBytes && 'dropped') || (outputFile ? 'saved' : 'whole');

function expectTruthful(whole, cap, { text, omittedBytes, outputFile, droppedBytes }) {
  const saved = outputFile && readFileSync(outputFile, 'utf8');
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(cap);
  expect(text).not.toContain('\ufffd');
  if (!droppedBytes) expect(saved ?? text).toBe(whole);
  else {
    const [head, count, tail] = saved.split(GAP);
    expect([Number(count), Buffer.byteLength(head) > 30, Buffer.byteLength(tail) > 500]).toEqual([
      droppedBytes,
      true,
      true,
    ]);
    expectEndsOf(whole, [head, tail], droppedBytes);
  }
  if (omittedBytes && cap > 20) expectEndsOf(whole, text.split(/\[.*\]\n/), omittedBytes);
}

test.each([false, true])(
  'a reader gets all text, or is told exactly what it lacks (transient: %s)',
  async (isTransient) => {
    const files = outputFiles();
    const seen = { whole: 0, saved: 0, dropped: 0 };
    const property = fc.asyncProperty(readings, async (all) => {
      const journal = new Journal(files, isTransient, LIMITS);
      const cursor = new Cursor(journal);
      for (const [pieces, cap] of all.slice(0, isTransient ? 1 : undefined)) {
        const whole = pieces.join('');
        for (const text of pieces) journal.append(text);
        const cut = await cursor.take().cut(cap);
        expectTruthful(whole, cap, cut);
        seen[kindOf(cut)]++;
      }
      journal.close();
      files.removeAll();
    });
    await fc.assert(property, { seed: 7, numRuns: 150 });
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(3);
    expect(readdirSync(scratchFolder())).toEqual([]);
  },
);

test('with no room on the disk, a reader still gets what fits its cap, and a file again once there is room', async () => {
  const files = outputFiles();
  const create = vi.spyOn(files, 'create').mockImplementation(() => {
    throw Object.assign(new Error(), { code: 'ENOSPC' });
  });
  const journal = new Journal(files, false, LIMITS);
  const cursor = Object.assign(new Cursor(journal), { wantedBytes: 300 });
  const print = (count) => {
    const lines = Array.from({ length: count }, (_, index) => `line ${index}\n`);
    for (const line of lines) journal.append(line);
    return lines.join('');
  };
  for (const count of [30, 35, 20]) {
    const whole = print(count);
    expect(await cursor.take().cut(300)).toEqual({ text: whole });
  }
  print(500);
  expect((await cursor.take().cut(300)).text).toMatch(/^line 0\n.*missing.*ENOSPC.*\nline 499\n$/s);
  create.mockRestore();
  const whole = print(100);
  expect(readFileSync((await cursor.take().cut(300)).outputFile, 'utf8')).toBe(whole);
  journal.close();
});

test('a file that was handed out gets none of the text that follows', async () => {
  const journal = new Journal(outputFiles(), true, LIMITS);
  const cursor = new Cursor(journal);
  const saved = async (line, count) => {
    for (let done = 0; done < count; done++) journal.append(line);
    return (await cursor.take().cut(100)).outputFile;
  };
  const paths = [await saved('greeting\n', 20), await saved('output\n', 100)];
  journal.close();
  expect(paths.map((path) => readFileSync(path, 'utf8'))).toEqual([
    'greeting\n'.repeat(20),
    'output\n'.repeat(100),
  ]);
});

test("a command's record does not keep alive the text that its line and its prompt were cut from", () => {
  setFlagsFromString('--expose-gc');
  const heapBytes = () => {
    runInNewContext('gc()');
    return process.memoryUsage().heapUsed;
  };
  const journal = new Journal(outputFiles(), false, LIMITS);
  const startOfLong = (number) => Buffer.alloc(500_000, `${number}`).toString().slice(0, 100);
  const before = heapBytes();
  for (let count = 0; count < 100; count++)
    journal.addCommand({
      line: startOfLong(count),
      prompt: startOfLong(count),
      actor: 'agent',
      startedAt: 0,
    });
  expect([heapBytes() - before < 20_000_000, journal.commands.length]).toEqual([true, 100]);
});

const found = (text, pattern, cap = 300) =>
  scan({ source: { text }, pattern, fromLine: 1, context: 2, cap }, createRequire(import.meta.url));

test('a match in a line that is longer than the cap is shown, wherever it stands', () => {
  const long = (middle) => `${'日'.repeat(5000)}${middle}${'😀'.repeat(5000)}`;
  const { text, cutLines, nextLine } = found(`${long('')}\n${long('NEEDLE')}\n`, /NEEDLE/, 3000);
  expect(text).toMatch(/^2:\[\.\.\.\]日+NEEDLE(?:😀)+\[\.\.\.\]\n$/mu);
  expect([Buffer.byteLength(text) <= 3000, cutLines.at(-1), nextLine]).toEqual([true, 2, undefined]);
});

test('a line that is read by its number is cut between two characters', () => {
  expect(found(`${'日'.repeat(500)}\n`, undefined, 100).text).toBe(`1:${'日'.repeat(32)}`);
});

test('context never takes the room of the first match', () => {
  expect(found(`${'a'.repeat(200)}\n${'b'.repeat(200)}\nmatch\n`, /match/).text).toBe(
    `2-${'b'.repeat(200)}\n3:match\n`,
  );
});

test('a search that passes over runs of lines finds what one finds that reads each line', () => {
  const line = fc.constantFrom(...Array(6).fill('plain'), '', 'error', 'an error 12', 'ERROR ', 'a\rerror');
  const source = fc.constantFrom(
    'error',
    '^error$',
    'r \\d+$',
    '^$',
    '\\berr|12',
    'nothing',
    'r(?!\\s)',
    'r\\s+p',
  );
  const folder = scratch();
  const property = fc.property(
    fc.array(fc.tuple(line, fc.constantFrom(1, 1, 2, 9000)), { maxLength: 8 }),
    source,
    fc.constantFrom(1, 3, 9500, Infinity),
    (runs, pattern, fromLine) => {
      const text = runs.map(([one, count]) => `${one}\n`.repeat(count)).join('');
      writeFileSync(`${folder}/text`, text);
      const job = {
        source: { path: `${folder}/text` },
        pattern: new RegExp(pattern),
        fromLine,
        context: 2,
        cap: 400,
      };
      const require = createRequire(import.meta.url);
      // To look for a gap, it has to read each line.
      expect(scan({ ...job, pattern: new RegExp(`(?:${pattern})`), gap: /^gap (\d)/ }, require)).toEqual(
        scan(job, require),
      );
    },
  );
  fc.assert(property, { seed: 9, numRuns: 150 });
});

test('what was read in place does not count once the journal has lost its file', () => {
  const files = new OutputFiles();
  const journal = new Journal(files, false, { memoryBytes: 10, fileBytes: 1000 });
  onTestFinished(() => journal.close());
  new Cursor(journal).wantedBytes = 1000;
  for (const text of ['a'.repeat(8), 'b'.repeat(8)]) journal.append(text);
  const whole = journal.inPlace();
  expect([whole.length, whole.text, whole.isIntact()]).toEqual([8, 'b'.repeat(8), true]);
  const append = vi.spyOn(RingFile.prototype, 'append').mockImplementation(() => {
    throw new Error('ENOSPC');
  });
  onTestFinished(() => append.mockRestore());
  journal.append('c'.repeat(8));
  expect([journal.start, whole.isIntact()]).toEqual([0, false]);
});
