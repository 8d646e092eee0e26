import { expect, test } from 'vitest';
import { Keyboard } from '../../src/engine/keyboard/keyboard.js';
import { parseKey } from '../../src/engine/keyboard/keys.js';

test.each([
  [['Enter', 'return', ' ENTER '], '\r'],
  [['Escape', 'esc', 'Ctrl+['], '\x1b'],
  [['Ctrl+C', 'ctrl-c', 'Control + c', '^C', 'C-c'], '\x03'],
  [['Alt+x', 'meta-X', 'M-x'], '\x1bx'],
  [['Down', 'ArrowDown', 'down arrow'], '\x1b[B'],
  [['PageDown', 'Page Down', 'page_down', 'PgDn'], '\x1b[6~'],
  [['F1'], '\x1bOP'],
  [['f5'], '\x1b[15~'],
  [['Shift+Tab'], '\x1b[Z'],
  [['Ctrl+Shift+Left'], '\x1b[1;6D'],
  [['Alt+Enter'], '\x1b\r'],
  [['Alt+-'], '\x1b-'],
  [['Ctrl+Space'], '\0'],
])('%j are one key', (spellings, bytes) => {
  for (const spelling of spellings) expect(parseKey(spelling)).toMatchObject({ bytes, isText: false });
});

test.each([
  [':wq', ':wq'],
  [' a b ', ' a b '],
  ['a+b', 'a+b'],
  ['constructor', 'constructor'],
  ['text:Enter', 'Enter'],
  ['one\r\ntwo', 'one\rtwo'],
])('%j is text', (spelling, bytes) => {
  expect(parseKey(spelling)).toEqual({ bytes, isText: true });
});

test.each(['Ctrl+Banana', 'Ctrl+1', 'Cmd+S', 'Ctrl+Enter', 'Ctrl+Shift+C', 'Ctrl+ß'])(
  '%s is refused',
  (spelling) => {
    expect(() => parseKey(spelling)).toThrow(spelling);
  },
);

test("an editor's indent is erased in the same write as the line", () => {
  const writes = [];
  const device = { modes: () => ({ canonical: false }), write: (bytes) => writes.push(`${bytes}`) };
  new Keyboard(device, {}, () => false, {}).typeText('end', true, true);
  expect(writes).toEqual(['\x15end']);
});
