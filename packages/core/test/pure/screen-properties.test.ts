// @module-tag long
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isEven } from '../../src/screen/line.js';
import { Screen } from '../../src/screen/screen.js';
import { joinEnds, readEnds } from '../../src/storage/head-tail.js';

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

test.each([
  ['50%\r    \rok\r\n', 'ok\n'],
  ['50%\r   \r', ''],
  ['a\r\n50%\x1b[A\r\n\r   \x1b[A\r\nb', 'a\nb'],
  ['   \r\n', '   \n'],
])('blanks that erase a line are no text: %j', (stream, text) => {
  expect([clean([stream]), clean([stream], { emulated: true })]).toEqual([text, text]);
});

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

test.each([
  ['a byte-order mark', '\ufeffa\ufeffb\r\n', '\ufeffa\ufeffb\n'],
  [
    'a wide bar that Node redraws',
    `1 ${'#'.repeat(20)}\x1b[1G\x1b[0K2 ${'#'.repeat(20)}\r\n`,
    `2 ${'#'.repeat(20)}\n`,
  ],
])('%s gives the same text with the emulator and without', (_name, stream, text) => {
  expect([clean([stream]), clean([stream], { emulated: true })]).toEqual([text, text]);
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

/** The text and the cursor, where the emulator takes over before the piece at `switchAt`, as it does for a picture. */
function outcome(pieces, switchAt, size) {
  let text = '';
  const onFinal = (final) => {
    text += final;
  };
  const screen = new Screen({ size, onFinal, onCleared: () => {} });
  for (const [at, piece] of pieces.entries()) {
    if (at === switchAt) screen.cells(size);
    screen.write(piece);
  }
  const { line } = screen.view();
  const rest = screen.rest();
  const result = { text: text + rest, endsLine: line === '', cursor: screen.cursor() };
  screen.dispose();
  return result;
}

const wrapping = fc.constantFrom(
  'x'.repeat(12),
  'abcdefghijklmnopq',
  ' '.repeat(11),
  ' \r',
  '\x1b[?1h',
  '\x1b[?1l',
  '\x1b[?2004h',
  '\x1b[?2004l',
  '\r',
  '\r',
  '\r\x1b[K',
);
const wide = fc.constantFrom('🚀', '🫠', '✅', 'e\u0301', '日本語');
const edits = fc.oneof(withinLine, fc.constant('\x1b[J'));
/** The plain screen lets go of a line that is several screens long, which no cursor could come back into. */
const isReachable = (pieces) =>
  pieces
    .join('')
    .split('\n')
    .every((line) => line.length < 90);

test.each([
  ['wrapped lines and their carriage returns', [wrapping, wrapping, fc.constantFrom('ab', '\r\n', '\x1b[K')]],
  ['wide characters, tabs and scrolling', [words, words, wide, wrapping]],
  ['edits to all of these', [words, wide, wrapping, edits]],
])('whenever the emulator takes over, the text and the cursor are the same: %s', (_name, parts) => {
  const pieces = fc.array(fc.oneof(...parts), { maxLength: 25, size: 'max' }).filter(isReachable);
  const property = fc.property(pieces, fc.nat(25), (all, switchAt) => {
    const [never, ...others] = [-1, 0, switchAt].map((at) => outcome(all, at, { rows: 4, cols: 12 }));
    expect(others).toEqual([never, never]);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('every character that the fast path counts as one cell is one in the emulator', () => {
  const screen = new Screen({ size: { rows: 2, cols: 4 }, onFinal() {}, onCleared() {} });
  screen.styledRows();
  const all = Array.from({ length: 0x10000 - 0x20 }, (_, code) => String.fromCharCode(code + 0x20));
  const isWider = (character) => {
    screen.write(`\ra${character}`);
    return screen.cursor().col !== 2;
  };
  expect(all.filter(isEven).filter(isWider)).toEqual([]);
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
      const readInto = (target, from) => bytes.copy(target, 0, from);
      const cut = joinEnds(readEnds({ totalBytes: bytes.length, readInto }, cap), cap, 'see file');
      const [head, tail] = cut.text.split(/\n?\[.*\]\n/);
      if (tail !== undefined)
        expect([`${text}end`.startsWith(head), `${text}end`.endsWith(tail)]).toEqual([true, true]);
      expect(Buffer.byteLength(cut.text)).toBeLessThanOrEqual(cap);
      expect(cut.text).not.toContain('\ufffd');
      const withoutNotice = Buffer.byteLength(cut.text.replace(/\[.*\]\n/, ''));
      expect([0, 1]).toContain(withoutNotice + cut.omittedBytes - bytes.length);
    }),
    SEEDED,
  );
});
