import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInternalRunner } from '../../packages/core/dist/internal.js';
import { folder } from '../folder.mjs';
import { median } from '../measure.mjs';
import { PROGRAMS } from '../programs.mjs';
import { row } from '../table.mjs';

/** For each call, the time from the program's last output or exit to the return. A call's start counts as output. */
async function deadTimesOf({ name, command, args, calls, cwd }) {
  let lastSignAt;
  // What a program prints as shuck ends it is no sign that there was something to wait for. The time that it takes over that is its own.
  let isEnding = false;
  const noting = (handle) => (event) => {
    if (!isEnding) lastSignAt = performance.now();
    handle(event);
  };
  const wrapDevice = (open) => (events) => {
    const device = open({ ...events, onText: noting(events.onText), onExit: noting(events.onExit) });
    const end = device.end.bind(device);
    device.end = async (noHandlerMayRun) => {
      const since = performance.now();
      isEnding = true;
      await end(noHandlerMayRun);
      lastSignAt += performance.now() - since;
    };
    return device;
  };
  const runner = createInternalRunner({}, { debugHooks: { wrapDevice } });
  const home = join(folder, `home-${name}`);
  mkdirSync(home);
  for (const file of ['list', 'spare']) writeFileSync(join(home, file), 'apple\nbanana\ncherry\n');
  const times = [];
  let terminal = { cwd: cwd ?? home, env: { HOME: home }, keepOpen: true };
  for (const { ends, ...options } of calls) {
    lastSignAt = performance.now();
    const result = await runner.run(command, terminal.sessionId ? [] : args, { ...terminal, ...options });
    times.push(performance.now() - lastSignAt);
    assert.match(result.waiting?.kind ?? (result.timedOut ? 'timeout' : 'exit'), new RegExp(ends), name);
    terminal = { sessionId: result.sessionId };
  }
  await runner.close();
  return times;
}

export async function deadTime() {
  const calls = [];
  for (const program of PROGRAMS)
    for (const time of await deadTimesOf(program)) calls.push({ name: program.name, time });
  if (process.env.VERBOSE) for (const { name, time } of calls) console.error(name, time.toFixed(1));
  const [longest] = calls.toSorted((one, other) => other.time - one.time);
  const work = `dead time: the median of ${calls.length} calls to ${PROGRAMS.length} programs`;
  row(work, median(calls.map(({ time }) => time)), { most: 20 });
  row(`dead time: the longest of those (${longest.name})`, longest.time, { most: 1500 });
}
