import { sanitize } from '@shuck/core';
import { expect, test } from 'vitest';

const many = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');

test.each([
  ['colours', '\x1b[1;38:2::1:2:3mred\x1b(B\x1b[m\r\n', 'red\n'],
  ['titles and links', '\x1b]2;t\x07\x1b]8;;http://a/\x1b\\link\x1b]8;;\x1b\\', 'link'],
  ['an image', `a\x1bPq${'#'.repeat(100_000)}\x1b\\b`, 'ab'],
  ['a title that is never closed', '\x1b]0;title\nnext\n', '\nnext\n'],
  ['a sequence that is cut off', 'a\x1b[3', 'a'],
  ['control characters', 'a\0\x07\x7f\x9bb', 'ab'],
  ['tabs and trailing spaces', 'a\tb  \n\n', 'a\tb  \n\n'],
  ['doubled returns', 'a\r\r\nb\r', 'a\nb'],
  ['a progress bar', ' 9%\r99%\r100%\n', '100%\n'],
  [
    'a progress bar wider than the terminal',
    `${'a'.repeat(300)}\r${'b'.repeat(300)}\n`,
    `${'b'.repeat(300)}\n`,
  ],
  [
    'the same after a redraw',
    `x\n\x1b[A\n${'a'.repeat(300)}\r${'b'.repeat(300)}\n`,
    `x\n${'b'.repeat(300)}\n`,
  ],
  ['a wide frame under a short one', `${'a'.repeat(450)}\rb\nnext\n`, `b${'a'.repeat(449)}\nnext\n`],
  ['a wide frame that is erased', `${'a'.repeat(450)}\rdone\x1b[K\nnext\n`, 'done\nnext\n'],
  [
    'a wide frame that is erased row by row',
    `kept\n${'a'.repeat(300)}\r\x1b[2K\x1b[A\x1b[2Kdone\n`,
    'kept\ndone\n',
  ],
  [
    "a pager's prompt after a part of a line",
    `\x1b[?1h${'a'.repeat(200)}:\r\x1b[Kbc\n`,
    `${'a'.repeat(200)}\nbc\n`,
  ],
  ['emoji, old and new', '\x1b[H🚀🫠✅ab\x1b[1;8HX', '🚀🫠✅aX'],
  ['a shorter frame', 'downloading\r\x1b[Kdone\n', 'done\n'],
  ['a frame that erases nothing', 'abcdef\rXY\n', 'XYcdef\n'],
  ['wide characters written over', '日本語\rab\n', 'ab本語\n'],
  ['edits to a very long line', `${'a'.repeat(100_050)}${'\bb'.repeat(50_000)}`, `${'a'.repeat(100_049)}b`],
  ['marks piled on one cell in a redraw', `x\n\x1b[Aa${'\u0301'.repeat(1000)}`, `a${'\u0301'.repeat(64)}`],
  ['overstrike', 'B\bB _\bu', 'B u'],
  ['a redrawn block', 'a 0\nb 0\n\x1b[2A\x1b[2Ka 1\n\x1b[2Kb 1\n', 'a 1\nb 1\n'],
  ['a redrawn block that shrinks', 'a\nb\nc\n\x1b[3A\x1b[Jdone\n', 'done\n'],
  ['tabs around a redraw', 'a\tb\nx\n\x1b[A\x1b[Kc\t\td \n', 'a\tb\nc\t\td \n'],
  ['a wide line after a redraw', `x\n\x1b[A${'ab '.repeat(5000)}\n`, `${'ab '.repeat(5000)}\n`],
  ['many lines after a redraw', `x\n\x1b[A${many(500)}`, many(500)],
  ['a cleared screen', `${many(70)}\x1b[2J\x1b[Hnew\n`, `${many(70)}new\n`],
  ['a screen cleared from its top', 'old\n\x1b[H\x1b[Jnew\n', 'old\nnew\n'],
  ['a reset', 'old\x1bcnew', 'old\nnew'],
  ['a scroll', 'a\nb\n\x1b[S\x1b[Ac\n', 'a\nb\nc\n'],
  ['a status line', `\x1b[1;49r${many(80)}\x1b7\x1b[50;1H50%\x1b8\x1b[r\x1b[49;1H\x1b[J`, many(80)],
  ['a huge count', '\x1b[99999999999999L\x1b[2000000000Tok', 'ok'],
  ['a full-screen program that has left', 'a\n\x1b[?1049h\x1b[Hscreen\x1b[?1049lb\n', 'a\nb\n'],
  ['a full-screen program', 'a\x1b[?1049h\x1b[2;3Hx\x1b(0q\x1b(B', 'a\n  x─\n'],
])('%s', (_name, raw, text) => {
  expect(sanitize(raw)).toBe(text);
});

test('bytes are refused with the cure', () => {
  expect(() => sanitize(Buffer.from('a'))).toThrow(/toString/);
});
