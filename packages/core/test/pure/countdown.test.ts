import { expect, test } from 'vitest';
import { Terminal } from '../../src/engine/terminal/terminal.js';
import { FakeClock } from '../replay.js';

test.each([
  ['Code (99s): ', 'Code (98s): ', 'waiting'],
  ['Code for db1: ', 'Code for db2: ', 'running'],
])('when %j is redrawn as %j beside a busy child, the program is %s', async (first, second, state) => {
  const clock = new FakeClock();
  const evidence = { state: 'reading', running: false, group: 1 };
  let print = () => {};
  const open = ({ onText }) => {
    print = onText;
    const modes = () => ({ canonical: true, echo: true, signals: true, mapsReturn: true });
    return { traits: { kernelTells: true }, queuedBytes: 0, modes, probe: async () => evidence, drain() {} };
  };
  const terminal = new Terminal(open, { command: 'ask', args: [], size: { rows: 24, cols: 80 } }, clock);
  print(first);
  await clock.advance(2000);
  expect(terminal.monitor.state.type).toBe('waiting');
  evidence.running = true;
  print(`\r${second}`);
  await terminal.monitor.refresh();
  expect(terminal.monitor.state.type).toBe(state);
});
