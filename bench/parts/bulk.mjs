import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, statSync, writeFileSync } from 'node:fs';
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
  const frames = (name, frame) =>
    fileOf(name, 5e6, (index) => `\x1b[2A${frame(`layer a: ${index} kB`, `layer b: ${index} kB`)}`);
  const erased = frames('erased', (one, other) => `\x1b[2K${one}\n\x1b[2K${other}\n`);
  const cleared = frames('cleared', (one, other) => `\x1b[J${one}\n${other}\n`);
  const overwritten = frames('overwritten', (one, other) => `${one}\n${other}\n`);
  const placed = fileOf('placed', 5e6, (index) => `\x1b[${(index % 20) + 1};5Hlayer: ${index} kB`);
  const oneLine = fileOf('line', 100e6, () => 'x'.repeat(100));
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
      ['the same, coloured on every line', coloured, 9, 1.4],
      ['5 MB of frames, each erased line by line', erased, 9, 2],
      ['the same, each erased at once', cleared, 5, 5],
      ['the same, each written over the last', overwritten, 5, 5],
      ['5 MB of text, placed all over the screen', placed, 5, 6],
      ['one line of 100 MB', oneLine, 3],
    ]) {
      const [ours, floor] = await inTurns(rounds, cat(path), () => barePty('cat', [path]));
      row(work, ours, { beside: 'bare node-pty', floor, ratio });
    }
  });
}

export const search = () =>
  withServer(async (server) => {
    const log = fileOf('log', 100e6, logLine);
    appendFileSync(log, logLine(1, 'ERROR'));
    const { session_id } = await server.call({ command: 'bash', args: ['--norc'], keep_open: true });
    await server.call({ session_id, input: `cat ${log}`, timeout_secs: 120 });
    const [ours, floor] = await inTurns(
      9,
      async () =>
        assert.match((await server.call({ session_id, view: 'all', grep: 'ERROR' })).stdout, /ERROR/),
      () => assert.match(execFileSync('grep', ['-n', '-C2', 'ERROR', log], { encoding: 'utf8' }), /ERROR/),
    );
    row('searching a journal of 100 MB', ours, { beside: '`grep -n -C2`', floor, ratio: 5 });
  });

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
    beside: 'its size',
    floor: 128,
    ratio: 3,
  });
}
