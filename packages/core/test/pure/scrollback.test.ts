import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratch } from '../../../../test/support/system.js';
import { openSource, readScrollback } from '../../src/hosting/host/scrollback.js';
import { keepText, keptSource } from '../../src/hosting/sessions/whole-text.js';
import { Journal } from '../../src/storage/journal.js';
import { OutputFiles } from '../../src/storage/output-file.js';

const WORDS = ['a', '\n', '日本', '😀', 'Fehlér.*', 'some words\n'];
const piece = fc
  .tuple(fc.array(fc.constantFrom(...WORDS), { maxLength: 9 }), fc.integer({ min: 1, max: 3000 }))
  .map(([words, times]) => words.join('').repeat(times));

async function readAll(source, isBackwards) {
  const texts = [];
  for (let at = isBackwards ? source.end : 0; ; ) {
    const { from, text } = (await readScrollback(source, isBackwards ? { before: at } : { from: at })).chunk;
    if (!text) return (isBackwards ? texts.toReversed() : texts).join('');
    texts.push(text);
    at = isBackwards ? from : from + Buffer.byteLength(text);
  }
}

test('stretches and hits give the kept text at its own offsets, while a terminal is open and after its end', async () => {
  vi.stubEnv('TMPDIR', scratch());
  const files = new OutputFiles();
  onTestFinished(() => {
    files.removeAll();
    vi.unstubAllEnvs();
  });
  const property = fc.asyncProperty(fc.array(piece, { maxLength: 12 }), async (pieces) => {
    const journal = new Journal(files, false, { memoryBytes: 20_000, fileBytes: 250_000 });
    for (const text of pieces) journal.append(text);
    const sources = [
      [openSource(journal, 'on FEHLÉR.*'), `${pieces.join('')}on FEHLÉR.*`],
      [keptSource(await keepText(journal)), pieces.join('')],
    ];
    for (const [source, whole] of sources) {
      for (const isBackwards of [false, true]) {
        const text = (await readAll(source, isBackwards)).replace(/^.*are kept\]\n/, '');
        expect(
          journal.start > 0 ? whole.endsWith(text) && Buffer.byteLength(text) > 200_000 : text === whole,
        ).toBe(true);
      }
      const { count, newest } = (await readScrollback(source, { search: 'fehlér.*' })).hits;
      const bytes = Buffer.from(whole);
      expect(newest.filter((range) => bytes.toString('utf8', ...range).toLowerCase() !== 'fehlér.*')).toEqual(
        [],
      );
      if (journal.start === 0) expect(count).toBe(whole.toLowerCase().split('fehlér.*').length - 1);
    }
    journal.close();
  });
  await fc.assert(property, { seed: 22, numRuns: 60 });
});
