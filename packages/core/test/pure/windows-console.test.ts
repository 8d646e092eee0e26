// Wine's console is not Microsoft's. These traces are written after the source of that one, in both of its manners.

import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseRequest } from '../../src/api/parse-request.js';
import { runCall } from '../../src/engine/call/run-call.js';
import { EndOfFiles } from '../../src/engine/input/end-of-files.js';
import { Terminal } from '../../src/engine/terminal/terminal.js';
import { Transcript } from '../../src/engine/transcript/transcript.js';
import { accessIn } from '../../src/os/platform/windows-access.js';
import { evidenceIn } from '../../src/os/windows/console-evidence.js';
import { ConsoleInput } from '../../src/os/windows/console-input.js';
import { ConsoleOutput } from '../../src/os/windows/console-output.js';
import { forLineMode, keyEvents, textIn } from '../../src/os/windows/key-events.js';
import { FIRST_MODE, modesOf } from '../../src/os/windows/modes.js';
import { linesFrom } from '../../src/os/windows/protocol.js';
import { Journal } from '../../src/storage/journal.js';
import { OutputFiles } from '../../src/storage/output-file.js';
import { FakeClock } from '../replay.js';

const title = (text, end = '\x1b\\') => `\x1b]0;${text}${end}`;
const at = (row, column) => `\x1b[${row};${column}H`;
const frame = (text) => `\x1b[?25l${text}\x1b[?25h`;
const ROWS = 6;
const OPENING = {
  passing: '\x1b[1t\x1b[c\x1b[?1004h\x1b[?9001h',
  repainting: `\x1b[?9001h\x1b[?1004h${frame(`\x1b[2J\x1b[m\x1b[H${'\r\n'.repeat(ROWS - 1)}\x1b[H${title('C:\\a.exe', '\x07')}`)}`,
};
const lookAt = (mode, isRead, ...names) => ({
  ...{ mode, isRead, unread: '' },
  processes: names.map((name, index) => ({ pid: index + 1, file: `C:\\bin\\${name}`, startedAt: index })),
});

/** The console shows the first text at once, and each further one after a write. After the last, the program ends or reads. */
async function played(manner, texts, { input, program = 'python.exe', mode = FIRST_MODE, ends = true } = {}) {
  const [clock, rest] = [new FakeClock(), [OPENING[manner] + texts[0], ...texts.slice(1)]];
  const open = ({ onText, onExit }) => {
    const output = new ConsoleOutput(manner === 'passing', { onSync() {}, reply() {} });
    const next = () =>
      clock.after(0, () => {
        onText(output.read(rest.shift() ?? ''));
        if (ends && rest.length === 0) onExit({ code: 0, signal: 0 });
      });
    next();
    return {
      ...{
        traits: { kernelTells: false, pieceBytes: 512 },
        queuedBytes: 0,
        write: (bytes) => (!modesOf(mode).canonical || bytes.includes('\n')) && next(),
        drain() {},
        setPaused() {},
      },
      modes: () => modesOf(mode),
      probe: async (_canonical, quietMs) => evidenceIn(lookAt(mode, true, program), quietMs),
    };
  };
  const launch = { size: { rows: ROWS, cols: 20 }, command: program, args: [], hooks: { nonce: 'own' } };
  const terminal = new Terminal(open, launch, clock);
  const transcript = new Transcript(terminal, new Journal(new OutputFiles(), false));
  const { call } = parseRequest(program, [], { input });
  return clock.run(runCall({ terminal, transcript, keepOpen: !ends, isFirst: true }, call));
}

test.each([
  ['empty rows that are jumped over', [frame(`one${at(4, 1)}two\r\n`)], 'one\n\n\ntwo\n'],
  ['blanks that are erased and passed', [frame('a.txt\x1b[5X\x1b[5C12\x1b[K\r\n')], 'a.txt     12\n'],
  [
    'a line that wraps',
    [`${'x'.repeat(20)}${'y'.repeat(20)}z\r`, '\n'].join(''),
    `${'x'.repeat(20)}${'y'.repeat(20)}z\n`,
  ],
  [
    'a screen that is painted anew',
    [
      frame('one\r\ntwo\r\n') +
        frame(`\x1b[Hone\x1b[K\r\ntwo\x1b[K${'\r\n\x1b[K'.repeat(ROWS - 2)}${at(3, 1)}`) +
        'three\r\n',
    ],
    'one\ntwo\nthree\n',
  ],
  ['a gauge', [frame('10%') + frame('\b\b\b55%') + frame('\rdone\x1b[K\r\n')], 'done\n'],
])('repainting adds nothing to the text: %s', async (_name, texts, stdout) => {
  expect(await played('repainting', [texts].flat())).toMatchObject({ stdout, exitCode: 0 });
});

test('the echo of a line, which the console places by row and column, is left out even where it wraps', async () => {
  const long = `len("${'a'.repeat(30)}")`;
  const texts = [
    '>>> ',
    `${at(1, 5)}6*7${at(1, 8)}\r\n42\r\n>>> `,
    `${at(3, 5)}${long}${at(5, 2)}\r\n30\r\n>>> `,
  ];
  expect(await played('passing', texts, { input: `6*7\n${long}`, ends: false })).toMatchObject({
    stdout: '42\n30\n',
    waiting: { kind: 'prompt', prompt: '>>>' },
  });
});

test.each(['passing', 'repainting'])(
  "PowerShell's status comes in a title, and its editor's drawing is no output: %s",
  async (manner) => {
    const prompt = (count, status) => `${title(`shuck:133;A;nonce=own;${count};${status};;;C:\\`)}PS C:\\> `;
    const drawing = [...'abc'].map((_, index) =>
      frame(`${at(1, 9)}\x1b[93m${'abc'.slice(0, index + 1)}\x1b[m${at(1, 10 + index)}`),
    );
    const texts = [prompt(1, 0), drawing.join(''), `\r\n\x1b[91mno such\x1b[m\r\n${prompt(2, 1)}`];
    expect(
      await played(manner, texts, { input: 'abc', program: 'pwsh.exe', mode: 0x1e4, ends: false }),
    ).toMatchObject({
      stdout: 'no such\n',
      lastExitCode: 1,
      waiting: { kind: 'prompt', prompt: 'PS C:\\>' },
    });
  },
);

test('however the output is cut, the marks, titles and line ends of unechoed data are taken out, and nothing else', () => {
  const fed = `${title('shuck:unechoed')}\r\n`;
  const stream = `\x1b[c${title('shuck:sync 1')}${fed}A\r\n${fed}\r\n${title('mine', '\x07')}\x1b[1mB\x1b[c${title('shuck:sync 2')}`;
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 3, max: stream.length })), (cuts) => {
      const heard = [];
      const output = new ConsoleOutput(true, {
        onSync: (number) => heard.push(number),
        reply: (text) => heard.push(text),
      });
      const ends = [...cuts.sort((one, other) => one - other), stream.length];
      const text = ends.map((end, index) => output.read(stream.slice(ends[index - 1] ?? 0, end))).join('');
      expect([text, heard]).toEqual(['A\r\n\r\n\x1b[1mB\x1b[c', ['\x1b[?62c', 1, 2]]);
    }),
    { seed: 34 },
  );
});

test('data waits for a reader in whole lines, can be taken back, and ends with Ctrl+Z', async () => {
  const read = [];
  let wanted = 3;
  const ask = async (name, lines) => {
    if (name === 'isRead') return read.length < wanted;
    const taken = lines.slice(0, wanted - read.length);
    return read.push(...taken) && taken.length;
  };
  const input = new ConsoleInput({ ask }, () => {});
  const write = (...pieces) => pieces.map((piece) => input.write(Buffer.from(piece)));
  input.isMuted = true;
  write('a\x16\r\nb', '\x04', 'c\n\x16\x04\nleft\n');
  await vi.waitUntil(() => read.length === wanted);
  expect(String(input.retract())).toBe('left\n');
  wanted = 5;
  write('no end', '\x04', '\x04');
  await vi.waitUntil(() => !input.hasUnread);
  expect(read).toEqual(['a', 'bc', '\x04', 'no end', '\x1a']);
});

test('a filter gets one end-of-file, and another only if that was taken back unread', () => {
  const farSide = { isLeftByClosingAt: () => false };
  const ends = new EndOfFiles({ traits: { endIsText: true }, line: { typists: {} }, farSide });
  const mayGo = () => ends.mayGo({ kind: 'filter' }, { evidence: { reader: 7 }, turn: {}, reader: {} });
  expect(mayGo()).toBe(true);
  ends.noteSent();
  expect(mayGo()).toBe(false);
  ends.noteWithdrawn();
  expect(mayGo()).toBe(true);
});

test("a write that fails after the leader's pipe has ended is no fault", async () => {
  const pipe = new PassThrough();
  const closed = once(linesFrom(pipe), 'close');
  pipe.end();
  await closed;
  expect(() => pipe.emit('error', new Error('EPIPE'))).not.toThrow();
});

test("a line has the console's own keys, and none that would hand it over in pieces", () => {
  expect(forLineMode('\x15a\x04b\x16\x04\n')).toBe('\x1bab\x04\r');
});

test('any text is pressed and released as it is', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => textIn(keyEvents(text, true)) === text),
    { seed: 34 },
  );
});

const RAW_WITH_SEQUENCES = 0x208;

test.each([
  ['silent work', lookAt(FIRST_MODE, false, 'python.exe'), { state: 'busy' }],
  [
    "a shell's child",
    lookAt(FIRST_MODE, true, 'pwsh.exe', 'py.exe', 'Python.EXE'),
    { state: 'reading', group: 2, readerName: 'python' },
  ],
  ['a batch file', lookAt(FIRST_MODE, true, 'cmd.exe'), { state: 'reading', isScript: true }],
  ["ssh's own password", lookAt(0, true, 'ssh.exe'), { state: 'reading', hasClient: true }],
  ['a session of ssh', lookAt(RAW_WITH_SEQUENCES, true, 'ssh.exe'), { state: 'watching', relay: 'remote' }],
  [
    "WSL's bash",
    lookAt(RAW_WITH_SEQUENCES, true, 'System32\\bash.exe'),
    { readerName: 'wsl', relay: 'remote' },
  ],
])('a look knows %s', (_name, look, evidence) => {
  expect(evidenceIn(look, 0)).toMatchObject(evidence);
});

const ME = 'S-1-5-21-1-2-3-1001';

test.each([
  [`O:${ME}D:P(A;OICI;FA;;;${ME})(A;OICI;FA;;;SY)`, [true, false, false]],
  ['O:BAD:AI(A;OICIID;0x1200a9;;;BU)(A;OICIID;FA;;;BA)', [true, false, true]],
  [`O:${ME}D:AI(A;ID;0x1301bf;;;AU)`, [true, true, true]],
  [`O:${ME}2D:(A;;FA;;;${ME})`, [false, false, false]],
  [`O:${ME}D:NO_ACCESS_CONTROL`, [true, true, true]],
])('the access list %s is own, writable and open to others: %j', (sddl, expected) => {
  expect(Object.values(accessIn(sddl, ME))).toEqual(expected);
});
