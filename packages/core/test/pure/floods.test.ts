// @module-tag long
import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OutputReader } from '../../src/engine/output/output-reader.js';
import { Redactor } from '../../src/engine/secrets/redactor.js';
import { withoutUnseenFrames } from '../../src/screen/frames.js';
import { Screen } from '../../src/screen/screen.js';
import { STYLING, unstyledLines } from '../../src/screen/sequences.js';
import { openXterm } from '../../src/screen/xterm.js';
import { FakeClock } from '../replay.js';

const SIZE = { rows: 6, cols: 8 };
const STEPS = [
  'ab',
  'cdefghijk',
  '\r\n',
  '\x1b[H',
  '\x1b[5;2H',
  '\x1b[2A',
  '\x1b[3B',
  '\x1b[J',
  '\x1b[2J',
  '\x1b[1J',
  '\x1b[2L',
  '\x1b[M',
  '\x1b[T',
  '\x1b[S',
  '\x1bM',
  '\x1b7',
  '\x1b8',
  '\x1b[44m',
  '\x1b[m',
  '\x1b[2;4r',
];

function rowsOf(text, size = SIZE) {
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true, logLevel: 'off' });
  terminal._core.writeSync(text);
  const { active } = terminal.buffer;
  return Array.from({ length: SIZE.rows }, (_, y) =>
    active
      .getLine(active.baseY + y)
      .translateToString(true)
      .trimEnd(),
  );
}

test('clearing and reading only the rows in use gives what xterm gives, and so does a snapshot', () => {
  const property = fc.property(
    fc.constantFrom('', '\x1b[?1049h'),
    fc.array(fc.constantFrom(...STEPS), { maxLength: 30 }),
    (start, steps) => {
      const screen = new Screen({ size: SIZE, onFinal() {}, onCleared() {} });
      const text = start + steps.join('');
      screen.styledRows();
      screen.write(text);
      expect(screen.styledRows().map((row) => row.text)).toEqual(rowsOf(text));
      expect(rowsOf(screen.snapshot())).toEqual(rowsOf(text));
    },
  );
  fc.assert(property, { seed: 3, numRuns: 400 });
});

/** Each cell with its colours, as a viewer's terminal has it. */
function cellsOf(text) {
  const terminal = openXterm(SIZE, false);
  terminal._core.writeSync(text);
  const { active } = terminal.buffer;
  const describe = (cell) =>
    `${cell.getChars() || ' '}${cell.getChars().trim() && cell.getFgColor()}/${cell.getBgColor()}`;
  return Array.from({ length: SIZE.rows }, (_, y) =>
    Array.from({ length: SIZE.cols }, (_, x) => describe(active.getLine(active.baseY + y).getCell(x))).join(),
  );
}

test.each([
  ['a colour that was set lines ago', `\x1b[31m${'a\r\n'.repeat(20)}b`],
  ['a colour that was set long ago', `\x1b[1m\x1b[32m${'a\r\n'.repeat(40_000)}`],
  ['a colour from before a carriage return', '\x1b[33mabc\rd'],
  ['a colour on a grid', '\x1b[2;2Hab\x1b[34m'],
  ['a colour on the alternate screen', 'a\x1b[?1049h\x1b[Hb\x1b[35mc'],
  ['a bar under a scroll region', '\x1b[1;5r\x1b7\x1b[6;1H\x1b[42m50%\x1b[m\x1b8a\r\n'],
  ['wide characters', '\x1b[2;1H🚀🫠日\x1b[3;7H'],
  ['a full row', '\x1b[2;1Habcdefgh'],
])('a viewer who comes late goes on as one who saw it all: %s', (_name, before) => {
  const screen = new Screen({ size: SIZE, onFinal() {}, onCleared() {} });
  screen.write(before);
  for (const after of ['z', 'x\r\n'.repeat(8)])
    expect(cellsOf(screen.snapshot() + after)).toEqual(cellsOf(before + after));
});

const SHORT_LINES = ['a', 'bcd', '', '  ', '\x1b[44me', 'x\x1b[myz', '━━', '世界', 'f\rg', 'hijklmn'];
/** Each long line is rare, since it ends a run of frames that could be passed over. */
const withLong = (short, ...long) => [...Array(20).fill(short).flat(), ...long];

test.each([
  ['mostly erased', ['\x1b[2K', '\x1b[2K', '\x1b[2K', ''], ['', '\x1b[K'], SHORT_LINES],
  ['mostly written over', [...Array(9).fill(''), '\x1b[2K'], [...Array(9).fill(''), '\x1b[K'], SHORT_LINES],
  [
    'with lines that fill a row or wrap',
    ['\x1b[2K', ''],
    ['', '\x1b[K'],
    withLong(
      ['a', 'bcd', '', '\x1b[44me', 'f\rg'],
      'h'.repeat(15),
      'i'.repeat(16),
      'j'.repeat(17),
      'k'.repeat(40),
    ),
  ],
  [
    'with wide characters that wrap',
    ['\x1b[2K', ''],
    ['', '\x1b[K'],
    withLong(SHORT_LINES, '世'.repeat(8), '界'.repeat(9)),
  ],
])('frames that are passed over leave the screen as xterm would: %s', (_name, starts, ends, texts) => {
  const line = fc.tuple(fc.constantFrom(...starts), fc.constantFrom(...texts), fc.constantFrom(...ends));
  const rewinds = [
    '\x1b[2A',
    '\x1b[2F',
    '\x1b[2A\x1b[J',
    '\x1b[2A\r\x1b[0J',
    `${'\x1b[2K\x1b[1A'.repeat(2)}\x1b[2K\x1b[G`,
  ];
  const size = { ...SIZE, cols: 16 };
  let shortened = 0;
  const property = fc.property(
    fc.array(fc.constantFrom(...STEPS, 'w'.repeat(20)), { maxLength: 5 }),
    fc.constantFrom(...rewinds),
    fc.array(fc.tuple(line, line), { minLength: 20, maxLength: 30 }),
    (steps, rewind, frames) => {
      const text =
        steps.join('') +
        frames.map((lines) => rewind + lines.map((parts) => `${parts.join('')}\r\n`).join('')).join('');
      const short = withoutUnseenFrames(text, size);
      shortened += Number(short.length < text.length / 2);
      expect(rowsOf(short, size)).toEqual(rowsOf(text, size));
    },
  );
  fc.assert(property, { seed: 5, numRuns: 400 });
  expect(shortened).toBeGreaterThan(100);
});

test("the erasures in grep's colours leave the same text however they are cut", () => {
  const piece = fc.constantFrom('ab', 'cdefg', '\r\n', '\r', '\b', '\x1b[31m\x1b[K', '\x1b[K', '\x1b[m');
  const textOf = (pieces) => {
    let final = '';
    const screen = new Screen({
      size: SIZE,
      onFinal: (text) => {
        final += text;
      },
      onCleared() {},
    });
    for (const one of pieces) screen.write(one);
    const rest = screen.rest();
    return final + rest;
  };
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      expect(textOf([pieces.join('')])).toBe(textOf(pieces));
    }),
    { seed: 8, numRuns: 1500 },
  );
});

test('no frame is passed over while the terminal inserts', () => {
  const frames = Array.from({ length: 60 }, (_, count) => `\x1b[1A${count % 10}\r\n`).join('');
  const screen = new Screen({ size: SIZE, onFinal() {}, onCleared() {} });
  for (const text of ['\r\n\x1b[4h', frames]) screen.write(text);
  expect(screen.rows()).toEqual(rowsOf(`\r\n\x1b[4h${frames}`));
});

test('styling leaves the same text whether it goes as bytes or by a pattern', () => {
  const piece = fc.constantFrom(
    'a',
    '世',
    '😀',
    '\r',
    '\n',
    '\x1b[1;38:5:2m',
    '\x1b[m',
    '\x1b[',
    '\x1b[2K',
    '1',
    'm',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = pieces.join('');
      expect(unstyledLines(text)).toBe(text.replace(STYLING, '').replaceAll('\r\n', '\n'));
    }),
    { seed: 7, numRuns: 2000 },
  );
});

/** An intake on a fake clock, on which parsing a piece takes `costMs`. */
function intakeWith(costMs, isSlow = true) {
  const clock = new FakeClock();
  const seen = { text: '', paused: false };
  const show = (text) => {
    seen.text += text;
    clock.time += costMs;
  };
  const reader = new OutputReader(
    {
      isSlow: () => isSlow,
      inspect() {},
      show,
      onMovesDropped: () => Object.assign(seen, { hasDropped: true }),
      setPaused: (paused) => Object.assign(seen, { paused }),
    },
    new Redactor(),
    clock,
  );
  return { clock, seen, reader };
}

test.each([
  ['was cut off', true, 5, 1000],
  ['has exited', false, 50, 12_000],
])(
  'costly output of a program that %s is parsed in slices and for a bounded time, and loses no text',
  async (_name, wasCutOff, costMs, boundMs) => {
    const { clock, seen, reader } = intakeWith(costMs);
    reader.attend();
    reader.add('frame\x1b[2J'.repeat(1000));
    expect(seen).toEqual({ text: 'frame\x1b[2J', paused: true });
    const startedAt = clock.now();
    await clock.run(new Promise((done) => reader.finish(wasCutOff, done)));
    expect([seen.text.split('frame').length - 1, seen.paused]).toEqual([1000, false]);
    expect(clock.now() - startedAt).toBeLessThan(boundMs);
    expect(seen.hasDropped).toBe(true);
  },
);

test('the last output of a program that has exited keeps its moves on a busy machine', async () => {
  const { clock, seen, reader } = intakeWith(50);
  const output = 'frame\n\x1b[1A'.repeat(6000);
  reader.attend();
  reader.add(output);
  await clock.run(new Promise((done) => reader.finish(false, done)));
  expect([seen.text === output, seen.hasDropped]).toEqual([true, undefined]);
});

test.each([
  [false, false],
  [true, true],
])('the time that unattended output takes counts only in the emulator: %s', (isSlow, paused) => {
  const { seen, reader } = intakeWith(600, isSlow);
  for (let count = 0; count < 3; count++) reader.add('y\n');
  expect(seen.paused).toBe(paused);
});

test('a flood that nobody attends to is held back, until somebody does', () => {
  const { seen, reader } = intakeWith(0);
  const megabyte = 'y\n'.repeat(512 * 1024);
  reader.add(megabyte);
  expect(seen.paused).toBe(false);
  for (let count = 0; count < 8; count++) reader.add(megabyte);
  expect(seen.paused).toBe(true);
  reader.attend();
  reader.add(megabyte);
  expect(seen.paused).toBe(false);
});
