import { expect, test, vi } from 'vitest';
import { repeats } from '../../src/engine/detect/asking.js';
import { decide } from '../../src/engine/detect/decide.js';
import { labelFor } from '../../src/engine/input/key-sequences.js';
import { nextMove } from '../../src/engine/input/next-move.js';
import { Echo } from '../../src/engine/transcript/echo.js';
import { EmittedText } from '../../src/engine/transcript/emitted-text.js';
import { weighWaits } from '../../src/os/linux/kernel-probe.js';
import { whyUnsupported } from '../../src/os/native.js';

const LINE_MODE = { canonical: true, echo: true, signals: true, mapsReturn: true };
const EDITOR = { canonical: false, echo: false, signals: true, mapsReturn: false };

/** What a program that has printed `text` is judged to wait for. */
function kindOf(text, { state = 'reading', modes = LINE_MODE, hasInput = false, ...turn } = {}) {
  const split = text.lastIndexOf('\n') + 1;
  const view = {
    above: text.slice(0, split),
    line: text.slice(split),
    beforeCursor: text.slice(split),
    below: '',
  };
  const sight = {
    evidence: { state, running: false },
    reader: {},
    layer: {},
    modes,
    display: {},
    view,
    styledRows: () => [],
  };
  const newlines = text.split('\n').length - 1;
  const before = {
    sent: 'nothing',
    printed: text !== '',
    newlines,
    typed: '',
    prompts: [],
    typedAt: [],
    ...turn,
  };
  const seen = { ...sight, turn: before, intent: { hasInput, keepOpen: false }, now: 0, lastActivityAt: 0 };
  return decide(seen).situation?.kind ?? 'busy';
}

test.each([
  [
    'command',
    [
      '>>> ',
      '$ ',
      'mydb=# ',
      'mydb=> ',
      'host1% ',
      'me@host ~ % ',
      '[root@h ~]# ',
      'root@h:~# ',
      '(gdb) ',
      'In [1]: ',
    ],
  ],
  [
    'command',
    ['MariaDB [(none)]> ', '127.0.0.1:6379> ', 'irb(main):001:0> ', 'PS /home> ', 'Welcome.\n> ', '  DB<1> '],
  ],
  [
    'question',
    [
      'Name: ',
      'Sure? [y/N] ',
      '(y/n) ',
      '(yes) ',
      'Your choice > ',
      'Really? > ',
      'Sure?\n> ',
      'Done 45%',
      'Name ',
    ],
  ],
  ['question', ['Press Enter\n', 'Some text\n', 'Reset the password? [y/N] ', 'Password length: ']],
  ['password', ['Password: ', "Enter passphrase for key '/a': ", '[sudo] password for me: ', 'API token: ']],
  ['password', ['Password [none]: ', 'Enter your password to continue: ', 'AWS Secret Access Key [None]: ']],
  ['password', ['Secret key: ', 'GITHUB_TOKEN: ', 'db_password: ']],
  ['question', ['Spin: ', 'Sort key: ', 'AWS Access Key ID [None]: ']],
  ['filter', ['']],
])('a blocked reader is a %s after each of %j', (kind, texts) => {
  expect(texts.map((text) => kindOf(text))).toEqual(texts.map(() => kind));
});

test.each([
  '... ',
  '   ...> ',
  '    -> ',
  'mydb-# ',
  'mydb(> ',
  'mydb=*# ',
  'mydb=!> ',
  'dquote> ',
  '> ',
  '+ ',
])('%j continues a statement', (prompt) => {
  expect(kindOf(`sql> begin\n${prompt}`, { sent: 'enter', typed: 'begin', prompts: ['sql>'] })).toBe(
    'continuation',
  );
});

test.each([
  ['has shown nothing', '', {}, 'busy'],
  ['has shown nothing, with input for it', '', { hasInput: true }, 'filter'],
  ['has asked before, with input for it', '', { hasInput: true, loopHasPrompted: true }, 'busy'],
  ['shows only the old prompt', '> ', { modes: EDITOR, sent: 'enter', typed: '1', printed: false }, 'busy'],
  ['shows only the echo', '> a >', { modes: EDITOR, sent: 'enter', typed: 'a >' }, 'busy'],
  ['shows a new prompt', '> 1\n1\n> ', { modes: EDITOR, sent: 'enter', typed: '1' }, 'command'],
  ['reports progress', 'Building the index ... ', { modes: EDITOR }, 'busy'],
  ['says how to stop it', 'Press Ctrl+C to stop\n', {}, 'busy'],
])('an event loop that %s', (_name, text, facts, kind) => {
  expect(kindOf(text, { state: 'watching', ...facts })).toBe(kind);
});

test('what is blocked on something else is busy, whatever it shows', () => {
  expect(kindOf('Continue? ', { state: 'busy' })).toBe('busy');
});

test.each([
  [[['terminal', 'idle']], 'reading'],
  [[['terminal'], ['other-input']], 'reading'],
  [[['terminal', 'other-input']], 'watching'],
  [[['idle'], ['terminal-too']], 'watching'],
  [[['idle'], ['other-input']], 'busy'],
  [[['idle'], ['unknown']], 'unknown'],
])('processes whose threads wait on %j are %s', (processes, state) => {
  expect(weighWaits(processes.map((threads, pid) => ({ pid, threads }))).state).toBe(state);
});

test.each([
  ['filter', 'end-of-file', 'rest'],
  ['command', 'end-of-file', 'rest'],
  ['continuation', 'enter', 'stop'],
  ['question', 'stop', 'stop'],
  ['password', 'stop', 'stop'],
  ['menu', 'stop', 'stop'],
  ['screen', 'stop', 'stop'],
])('when input runs out at a %s: %s, and in an open terminal: %s', (kind, closing, open) => {
  const move = (keepOpen) =>
    nextMove({ kind, prompt: '>' }, false, { keepOpen, enter: true, endOfFile: true }, { typed: '' });
  expect([move(false), move(true)]).toEqual([closing, open]);
});

test.each([
  ['the echo', 'a\tb', 'a    b\nout\n', 'out\n'],
  ['a redrawn echo with a hint', 'get', 'db> get key\nout\n', 'out\n'],
  ['an echo that the editor wrapped', 'abcdef', 'abc\n   ...: def\nout\n', 'out\n'],
  ['an echo that spells out a joiner', '👩‍💻 ✔️', '👩<200d>💻 ✔<fe0f>\nout\n', 'out\n'],
  ['nothing, where there was no echo', 'ls', 'out\n', 'out\n'],
])('after a typed line, %s is left out', (_name, typed, text, kept) => {
  expect(new Echo('db>', typed).removeFrom(text)).toBe(kept);
});

test('a prompt that loses its right-hand part is not handed on again', () => {
  const emitted = new EmittedText();
  emitted.ofVisible('~> ls        me@host');
  expect(emitted.ofVisible('~> ls\nout\n')).toBe('\nout\n');
});

test.each([
  ['react', 'React'],
  ['van', 'Vanilla'],
  ['v', undefined],
  ['svelte', undefined],
])('the reply %j means the item %s', (name, label) => {
  expect(labelFor(name, ['Vanilla', 'Vue', 'React', 'React Router', 'Preact'])).toBe(label);
});

test.each([
  [{}, undefined],
  [{ os: 'darwin', arch: 'arm64' }, undefined],
  [{ musl: true }, expect.stringContaining('musl')],
  [{ arch: 's390x' }, expect.stringContaining('s390x')],
  [{ mainThread: false }, expect.stringContaining('worker')],
])('the platform %j', (changes, why) => {
  expect(whyUnsupported({ os: 'linux', arch: 'x64', musl: false, mainThread: true, ...changes })).toEqual(
    why,
  );
});

test('whether words repeat a large input is told without splitting all of it', () => {
  const input = `${'some line:\n'.repeat(700_000)}last one:\n`;
  const split = vi.spyOn(String.prototype, 'split');
  const found = ['  12 last one:', 'some line:', 'Name:'].map((words) => repeats(words, input));
  const longest = Math.max(...split.mock.contexts.map(({ length }) => length));
  split.mockRestore();
  expect(found).toEqual([true, true, false]);
  expect(longest).toBeLessThan(100_000);
});
