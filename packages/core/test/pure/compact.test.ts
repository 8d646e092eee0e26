import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compacted } from '../../src/screen/compact.js';

test('a frame is shortened at the same columns in each row, and other text stays', () => {
  const screen = [
    '┌──────────────────┐',
    '│a        1        │',
    '│bcde         2    │',
    '│                  │',
    '│                  │',
    'x          y',
  ];
  expect(compacted(screen.join('\n')).split('\n')).toEqual([
    '┌────────────┐',
    '│a     1     │',
    '│bcde     2  │',
    '│            │',
    'x          y',
  ]);
});

test('no screen loses a word, or has two joined', () => {
  const row = fc.array(fc.constantFrom(...'──││┌ab1漢', ' ', '    ', '─────')).map((cells) => cells.join(''));
  const wordsIn = (text) => text.match(/[^\s\u2500-\u257f]+/g);
  fc.assert(
    fc.property(
      fc.array(row).map((rows) => rows.join('\n')),
      (screen) => {
        expect(wordsIn(compacted(screen))).toEqual(wordsIn(screen));
      },
    ),
    { seed: 35 },
  );
});
