import assert from 'node:assert/strict';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folder } from '../folder.mjs';
import { barePty, inTurns, megabytes } from '../measure.mjs';
import { withServer } from '../stdio-client.mjs';
import { row } from '../table.mjs';

function fileOf(name, size, line) {
  const block = Array.from({ length: 1000 }, (_, index) => line(index)).join('');
  const path = join(folder, name);
  writeFileSync(path, block.repeat(Math.round(size / block.length)));
  return path;
}

const logLine = (index, level = 'INFO') =>
  `2026-01-01T00:00:00Z ${level} worker-${index % 8} served request ${index} for /api/items in 12 ms\n`;

export async function bulk() {
  const plain = fileOf('plain', 25e6, logLine);
  const coloured = fileOf(
    'coloured',
    25e6,
    (index) => `\x1b[2m${logLine(index, '\x1b[0m\x1b[1;32mINFO\x1b[0m')}`,
  );
  const redraw = fileOf(
    'redraw',
    5e6,
    (index) => `\x1b[2A\x1b[2Klayer a: ${index} kB\n\x1b[2Klayer b: ${index} kB\n`,
  );
  const oneLine = fileOf('line', 100e6, () => 'x'.repeat(100));
  const tenth = fileOf('tenth', 2.5e6, logLine);
  await withServer(async (server) => {
    const cat = (path) => async () => {
      const { exit_code, output_file } = await server.call({
        command: 'cat',
        args: [path],
        timeout_secs: 120,
      });
      assert.equal(exit_code, 0);
      if (path === plain || path === oneLine) assert.equal(statSync(output_file).size, statSync(path).size);
    };
    for (const [work, path, rounds, ratio] of [
      ['`cat` of a 25 MB plain log', plain, 9, 1.25],
      ['the same, coloured on every line', coloured, 9, 1.25],
      ['5 MB of redrawn blocks', redraw, 9, 2],
      ['one line of 100 MB', oneLine, 3],
    ]) {
      const [ours, floor] = await inTurns(rounds, cat(path), () => barePty('cat', [path]));
      row(work, ours, { beside: 'bare node-pty', floor, ratio });
    }
    const [whole, floor] = await inTurns(7, cat(plain), cat(tenth));
    row('ten times the work: 25 MB', whole, { beside: '2.5 MB', floor });
  });
}

export async function memory() {
  const peakAfter = (bytes, more) =>
    withServer(async (server) => {
      const args = ['-c', `yes "${logLine(1).trim()}" | head -c ${bytes}`];
      assert.equal((await server.call({ command: 'sh', args, timeout_secs: 300, ...more })).exit_code, 0);
      return megabytes(server.pid, 'VmHWM');
    });
  const floor = await peakAfter(1e8);
  row('peak memory after 1 GB of output', await peakAfter(1e9), {
    unit: 'MB',
    beside: 'after 100 MB',
    floor,
    ratio: 1.25,
  });
  const openPeakAfter = (bytes) =>
    withServer(async (server) => {
      const { session_id } = await server.call({ command: 'bash', args: ['--norc'], keep_open: true });
      const input = `yes "${logLine(1).trim()}" | head -c ${bytes / 100}`;
      for (let turn = 0; turn < 100; turn++)
        assert.equal((await server.call({ session_id, input, timeout_secs: 300 })).last_exit_code, 0);
      return megabytes(server.pid, 'VmHWM');
    });
  row('peak memory of an open shell after 1 GB, in 100 calls', await openPeakAfter(1e9), {
    unit: 'MB',
    beside: 'after 100 MB',
    floor: await openPeakAfter(1e8),
    ratio: 1.25,
  });
  row('peak memory for a result of 128 MiB', await peakAfter(2e8, { max_output_bytes: 128 * 2 ** 20 }), {
    unit: 'MB',
  });
}
