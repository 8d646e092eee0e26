import { expect, test } from 'vitest';
import { parseRequest } from '../../src/api/parse-request.js';
import { runCall } from '../../src/engine/call/run-call.js';
import { Terminal } from '../../src/engine/terminal/terminal.js';
import { Transcript } from '../../src/engine/transcript/transcript.js';
import { Journal } from '../../src/storage/journal.js';
import { OutputFiles } from '../../src/storage/output-file.js';
import { FakeClock } from '../replay.js';

test('a device with neither modes nor processes is driven by its text', async () => {
  const clock = new FakeClock();
  const replies = ['\r\n1.2\r\n>>> ', '\r\nErase all? [y/n] '];
  const open = ({ onText }) => {
    clock.after(1, () => onText('>>> '));
    const write = (bytes) =>
      clock.after(20, () => onText(`${bytes}` === '\r' ? replies.shift() : `${bytes}`));
    return { traits: { kernelTells: false }, queuedBytes: 0, write, drain() {}, setPaused() {} };
  };
  const terminal = new Terminal(open, { size: { rows: 24, cols: 80 }, command: 'board', args: [] }, clock);
  const transcript = new Transcript(terminal, new Journal(new OutputFiles(), false));
  const { call } = parseRequest('board', [], { input: 'version\nerase' });
  expect(
    await clock.run(runCall({ terminal, transcript, keepOpen: true, isFirst: true }, call)),
  ).toMatchObject({
    stdout: '1.2\nErase all? [y/n] ',
    waiting: { kind: 'question', prompt: 'Erase all? [y/n]' },
  });
});
