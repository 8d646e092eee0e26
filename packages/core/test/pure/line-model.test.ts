import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineModel } from '../../src/engine/commands/line-model.js';
import { parseKey } from '../../src/engine/keyboard/keys.js';
import { strokesOf } from '../../src/engine/keyboard/typing.js';
import { Screen } from '../../src/screen/screen.js';

const PROMPT = { kind: 'command', prompt: '$', outputBefore: '', trust: 'sure' };
const GOES_ON = { kind: 'continuation', prompt: '>', outputBefore: '' };
const PASSWORD = { kind: 'password', prompt: 'Password:', question: 'Password:' };

const key = (spelling, at = PROMPT) => ({ type: 'key', key: parseKey(spelling), at });
const line = (text, at = PROMPT) => ({ type: 'line', text, at });

/** Each step is a typing, or what the reader prints. Gives the statements that were entered. */
function entered(steps) {
  const screen = new Screen({ size: { rows: 10, cols: 80 }, onFinal() {}, onCleared() {} });
  const turn = { newlines: 0 };
  const model = new LineModel({ screen, modes: () => ({ canonical: false }), turn: () => turn });
  screen.write('\x1b[?2004h$ ');
  return steps.flatMap((step) => {
    if (typeof step === 'string') {
      screen.write(step);
      turn.newlines += step.split('\n').length - 1;
      return [];
    }
    const [preview, done] = [model.preview(strokesOf(step)), model.commit(step)];
    turn.newlines = 0;
    // What the policy has judged is what runs.
    if (done) expect(done.text).toBe(preview.text);
    return done?.statement.text ?? [];
  });
}

test.each([
  ['keys that edit', [key('lx'), key('Backspace'), key('s'), key('Enter')], ['ls']],
  ['keys and then a line', [key('ls '), line('-l')], ['ls -l']],
  [
    'a continuation',
    [line('a \\'), key('b', GOES_ON), key('Enter', GOES_ON), line('c')],
    ['a \\', 'a \\\nb', 'c'],
  ],
  ['a paste', [key('paste:a\nb'), key('Enter')], ['a\nb']],
  ["a person's paste", [key('text:\x1b[200~a\nb\x1b[201~'), key('Enter')], ['a\nb']],
  ['a recalled line', [key('Up'), 'make all', key('Enter')], ['make all']],
  ['a line that was cancelled', [key('rm x'), key('Ctrl+C'), line('ls')], ['ls']],
  ['a key that the reader took by itself', [key('?'), '\r\nhelp\r\n$ ', line('ls')], ['ls']],
  ["a pager's key", [key('q', { kind: 'screen' }), key('ls'), key('Enter')], ['ls']],
  ['a password', [key('sudo'), key('secret', PASSWORD), key('Enter', PASSWORD)], []],
  [
    'a screen that a key has opened',
    [key('Ctrl+R'), '\x1b[?1049h\x1b[H\x1b[2J', key('Enter', { kind: 'screen' })],
    [],
  ],
])('%s', (_, steps, statements) => expect(entered(steps)).toEqual(statements));

test('a line is the same wherever its keys are parted', () => {
  const pieces = fc.array(fc.stringMatching(/^[a-z ;"é]{1,5}$/), { minLength: 1 });
  fc.assert(
    fc.property(pieces, (texts) => {
      const keys = texts.map((text) => key(`text:${text}`));
      expect(entered([...keys, key('Enter')])).toEqual([texts.join('')]);
    }),
    { seed: 29 },
  );
});
