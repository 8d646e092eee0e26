import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Screen } from '../../src/screen/screen.js';
import { joinEnds } from '../../src/storage/head-tail.js';

const SEEDED = { seed: 1, numRuns: 1000 };

function clean(chunks, { emulated = false, cols = 12 } = {}) {
  let text = '';
  const onFinal = (final) => {
    text += final;
  };
  const screen = new Screen({ size: { rows: 4, cols }, onFinal, onCleared: () => {} });
  if (emulated) screen.styledRows();
  for (const chunk of chunks) screen.write(chunk);
  const rest = screen.rest() + (screen.display.alternate ? screen.text() : '');
  screen.dispose();
  return text + rest;
}

const streamOf = (...pieces) =>
  fc.array(fc.oneof(...pieces), { maxLength: 60, size: 'max' }).map((all) => all.join(''));
const csi = (finals, counts) =>
  fc.tuple(counts, fc.constantFrom(...finals)).map(([count, final]) => `\x1b[${count}${final}`);

const words = fc.constantFrom(
  'a',
  'word ',
  ' ',
  'é',
  '日本',
  '😀',
  '\t',
  '\r\n',
  '\r\n',
  '\x1b[31m',
  '\x1b[0m',
);
const withinLine = fc.oneof(
  fc.constantFrom('\r', '\b', '\x1b[K', '\x1b[2K'),
  csi('CDG', fc.constantFrom('', 1, 3)),
);
const anySequence = fc.oneof(
  csi('@ABCDEFGHJKLMPSTXZbdfnrsu', fc.constantFrom('', 0, 1, 2, 6, '2;3', 2_000_000_000)),
  fc.constantFrom(
    '\x1b]0;title\x07',
    '\x1bPdata\x1b\\',
    '\x1b7',
    '\x1b8',
    '\x1bM',
    '\x1bc',
    '\x1b[?1049h',
    '\x1b[?1049l',
  ),
  fc.constantFrom(
    '\x1b',
    '\x1b[',
    '\x1b]',
    '\x1b(',
    '\n',
    '\x18',
    '\x07',
    '\x9b',
    'x'.repeat(450),
    `\x1b[${'1;'.repeat(200)}m`,
  ),
);

test('the result does not depend on where chunks are cut', () => {
  fc.assert(
    fc.property(
      streamOf(words, words, withinLine, anySequence),
      fc.array(fc.nat(), { maxLength: 30 }),
      (stream, seeds) => {
        const characters = [...stream];
        const cuts = [
          0,
          ...seeds.map((seed) => seed % (characters.length + 1)).sort((one, other) => one - other),
        ];
        const chunks = cuts.map((cut, index) => characters.slice(cut, cuts[index + 1]).join(''));
        expect(clean(chunks)).toBe(clean([stream]));
        expect(clean(characters)).toBe(clean([stream]));
      },
    ),
    SEEDED,
  );
});

test('the fast path agrees with the emulator on text and styling, at any width', () => {
  fc.assert(
    fc.property(streamOf(words), (stream) => {
      expect(clean([stream])).toBe(clean([stream], { emulated: true }));
    }),
    SEEDED,
  );
});

test('the fast path agrees with the emulator on edits to a line that fits', () => {
  const narrow = fc.constantFrom('a', 'word ', ' ', 'é', '日本', '\r\n', '\x1b[1m');
  fc.assert(
    fc.property(streamOf(narrow, narrow, withinLine), (stream) => {
      expect(clean([stream], { cols: 400 })).toBe(clean([stream], { cols: 400, emulated: true }));
    }),
    SEEDED,
  );
});

test('random bytes and sequences never throw, and leave no control character', () => {
  const bytes = fc.uint8Array({ maxLength: 40 }).map((array) => Buffer.from(array).toString());
  fc.assert(
    fc.property(streamOf(bytes, words, withinLine, anySequence), (stream) => {
      expect(clean([stream])).not.toMatch(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u{10fffc}\u{10fffd}]/u);
    }),
    SEEDED,
  );
});

test('a cut keeps within its cap, splits no character, and counts what it leaves out', () => {
  fc.assert(
    fc.property(streamOf(fc.constantFrom('a', '\n', '日本', '😀', 'some words')), fc.nat(), (text, seed) => {
      const bytes = Buffer.from(`${text}end`);
      const cap = seed % bytes.length;
      const cut = joinEnds({ head: bytes, tail: bytes, totalBytes: bytes.length }, cap, 'see file');
      expect(Buffer.byteLength(cut.text)).toBeLessThanOrEqual(cap);
      expect(cut.text).not.toContain('\ufffd');
      const withoutNotice = Buffer.byteLength(cut.text.replace(/\[.*\]\n/, ''));
      expect([0, 1]).toContain(withoutNotice + cut.omittedBytes - bytes.length);
    }),
    SEEDED,
  );
});
