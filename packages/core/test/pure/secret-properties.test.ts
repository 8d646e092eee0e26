import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { record } from '../../src/engine/records/write-recording.js';
import { Terminal } from '../../src/engine/terminal/terminal.js';
import { Recorder } from '../../src/engine/trace/recorder.js';
import { Transcript } from '../../src/engine/transcript/transcript.js';
import { Screen } from '../../src/screen/screen.js';
import { Journal } from '../../src/storage/journal.js';
import { OutputFiles } from '../../src/storage/output-file.js';
import { eventsIn, scratch } from '../helpers.js';
import { FakeClock } from '../replay.js';

const SECRET = 'Zq7xunvek22Kw9-Jf4_p';
const ANY_FOUR = new RegExp([...SECRET.slice(3)].map((_, at) => SECRET.slice(at, at + 4)).join('|'));
const ROWS = 8;

const drawing = fc.record({
  cols: fc.integer({ min: 12, max: 40 }),
  indent: fc.nat(39),
  isAlternate: fc.boolean(),
  /** Without it, the pieces are drawn from left to right. */
  order: fc.option(fc.array(fc.nat(99), { minLength: 20, maxLength: 20 })),
  pieces: fc.array(
    fc.record({
      length: fc.integer({ min: 1, max: 9 }),
      style: fc.constantFrom('', '\x1b[1m', '\x1b[38;5;9m', '\x1b(B\x1b[m', '\x1b]8;;http://x\x1b\\'),
      move: fc.constantFrom('', 'to', 'away', 'return'),
    }),
    { minLength: 20, maxLength: 20 },
  ),
  wrap: fc.constantFrom('by itself', 'as less', 'as vim', 'by newline'),
  chunks: fc.array(fc.tuple(fc.integer({ min: 1, max: 30 }), fc.constantFrom(0, 0, 20, 700)), {
    minLength: 1,
  }),
});

/** The output that draws the secret from a column of the third row on. */
function outputOf({ cols, indent, isAlternate, order, pieces, wrap }) {
  const start = 2 * cols + (indent % cols);
  const parts = [];
  for (let at = 0, index = 0; at < SECRET.length; index++) {
    const cell = start + at;
    const length = Math.min(pieces[index].length, cols - (cell % cols));
    parts.push({ ...pieces[index], cell, text: SECRET.slice(at, at + length), rank: order?.[index] ?? 0 });
    at += length;
  }
  let cursor = -1;
  const drawn = parts
    .sort((one, other) => one.rank - other.rank)
    .map(({ cell, text, style, move }) => {
      const [row, col] = [Math.floor(cell / cols) + 1, (cell % cols) + 1];
      const to = `\x1b[${row};${col}H`;
      const wraps = { 'by itself': '', 'as less': ' \b', 'as vim': to, 'by newline': '\r\n' }[wrap];
      const moves = { '': '', to, away: '\x1b7\x1b[1;1Hbusy\x1b8', return: `\r\x1b[${col}G` }[move];
      const goingOn = col === 1 ? wraps : moves;
      const way = cell === cursor ? goingOn : to;
      cursor = cell + text.length;
      return way + style + text + (wrap === 'as vim' && cursor % cols === 0 ? text.at(-1) : '');
    });
  return `${isAlternate ? '\x1b[?1049h' : ''}${drawn.join('')}\x1b[${ROWS};1Hdone`;
}

/** What a picture would show, with its rows joined. */
function cellsOf(screen) {
  const all = Array(ROWS * screen.size.cols).fill(' ');
  for (const { row, col, text } of screen.cells(screen.size)) all[row * screen.size.cols + col] = text || ' ';
  return all.join('');
}

/** Every state of the screen of someone who gets these texts. */
function seenBy(texts, size) {
  const screen = new Screen({ size, onFinal() {}, onCleared() {} });
  const seen = texts.map((text) => {
    screen.write(text);
    return cellsOf(screen);
  });
  screen.dispose();
  return [texts.join(''), ...seen];
}

async function waysOut(plan, folder) {
  const clock = new FakeClock();
  const size = { rows: ROWS, cols: plan.cols };
  const recorder = new Recorder();
  const program = {};
  const device = recorder.wrap((events) => {
    Object.assign(program, events);
    return {
      modes: () => ({}),
      probe: async () => {},
      hasUnreadInput: () => false,
      drain() {},
      setPaused() {},
      close() {},
    };
  });
  const terminal = new Terminal(device, { size, command: 'draw', args: [] }, clock);
  const transcript = new Transcript(terminal, new Journal(new OutputFiles(), false));
  const recording = record(terminal, folder, { command: 'draw' }, expect.fail);
  const [live, read] = [[], []];
  terminal.listen(({ type, text }) => type === 'output' && live.push(text));
  terminal.secrets.redactor.add(SECRET);
  const output = outputOf(plan);
  for (let at = 0, index = 0; at < output.length; index++) {
    const [length, pauseMs] = plan.chunks[index % plan.chunks.length];
    program.onText(output.slice(at, at + length));
    at += length;
    if (!pauseMs) continue;
    await clock.run(new Promise((resolve) => clock.after(pauseMs, resolve)));
    transcript.flushScreen();
    read.push(terminal.lastLine, terminal.screen.snapshot(), cellsOf(terminal.screen));
  }
  program.onExit({ code: 0, signal: 0 });
  transcript.flush();
  const journal = transcript.journal.read(0, transcript.journal.end).toString();
  const { events } = recorder.finish(terminal, { command: 'draw', args: [] }, size, {});
  await terminal.close();
  const recorded = await eventsIn(
    folder,
    readdirSync(folder).find((name) => recording.path.endsWith(name)),
  );
  return {
    journal: [journal],
    read,
    viewer: seenBy(live, size),
    recording: seenBy(
      recorded.flatMap(([code, text]) => (code === 'o' ? text : [])),
      size,
    ),
    trace: seenBy(
      events.flatMap(([, kind, text]) => (kind === 'out' ? text : [])),
      size,
    ),
  };
}

test('however a secret is drawn, no four of its letters in a row leave the terminal', async () => {
  const folder = scratch();
  const property = fc.asyncProperty(drawing, async (plan) => {
    const ways = await waysOut(plan, folder);
    expect(ways.journal[0].replaceAll('\n', '')).toContain('[hidden]');
    expect(ways.viewer.at(-1)).toContain('done');
    for (const [way, texts] of Object.entries(ways))
      expect({ way, shown: texts.find((text) => ANY_FOUR.test(text)) }).toEqual({ way });
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.RUNS ?? 150),
  });
});
