// Prints the table of docs/performance.md. Linux only; needs python3, expect and PostgreSQL.
// Arguments name the parts to run: small, bulk, memory, load.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { barePty, cpuMs, inTurns, median, megabytes, timed } from './measure.mjs';
import { BIN, connect } from './stdio-client.mjs';

const folder = mkdtempSync(join(tmpdir(), 'shuck-bench-'));
const shown = (value, unit) => `${value < 10 ? value.toFixed(2) : Math.round(value)} ${unit}`;

function row(work, value, { unit = 'ms', beside = '', floor, target } = {}) {
  const ratio = floor && value / floor;
  const verdict = target ? `${target}${ratio > target ? ' MISSED' : ''}` : '';
  const cells = [
    work,
    shown(value, unit),
    floor ? `${beside}: ${shown(floor, unit)}` : '',
    ratio?.toFixed(2) ?? '',
    verdict,
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

async function withServer(work) {
  const server = await connect();
  try {
    return await work(server);
  } finally {
    await server.close();
  }
}

const bareEcho = () => barePty('echo', ['hi']);
const echo = async (server) =>
  assert.equal((await server.call({ command: 'echo', args: ['hi'] })).stdout, 'hi\n');

async function turns(server, command, args, input, target) {
  const { session_id } = await server.call({
    command,
    args,
    keep_open: true,
    env: { NODE_REPL_HISTORY: '', PSQL_HISTORY: '/dev/null' },
  });
  const turn = async () => assert.match((await server.call({ command, session_id, input })).stdout, /42/);
  const [ours, floor] = await inTurns(400, turn, bareEcho);
  row(`one turn in an open ${command}`, ours, { beside: 'bare `echo hi`', floor, target });
  await server.call({ command, session_id, keep_open: false });
}

async function withPostgres(work) {
  const bin = join('/usr/lib/postgresql', readdirSync('/usr/lib/postgresql').at(-1), 'bin');
  const options = { cwd: folder, stdio: 'ignore', ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) };
  chmodSync(folder, 0o777);
  const control = (...args) => execFileSync(join(bin, 'pg_ctl'), ['-D', 'data', ...args], options);
  control('init', '-o', '-N -A trust -U postgres');
  control('start', '-o', `-k ${folder} -c listen_addresses=`);
  await work(['-h', folder, '-U', 'postgres']).finally(() => control('stop'));
}

function expectTurnMs() {
  const script = 'log_user 0; spawn python3; expect ">>> "; puts [time {send "6*7\\r"; expect ">>> "} 400]';
  return Number.parseFloat(execFileSync('expect', ['-c', script], { encoding: 'utf8' })) / 1000;
}

async function small() {
  await withServer(async (server) => {
    const [ours, floor] = await inTurns(400, () => echo(server), bareEcho);
    row('`echo hi` on a warm server', ours, { beside: 'bare node-pty', floor, target: 2 });
    await turns(server, 'python3', [], '6*7', 1.5);
    await withPostgres((args) => turns(server, 'psql', args, 'select 6*7;'));
    await turns(server, 'node', [], '6*7');
  });
  row('one python3 turn in expect, which is told the prompt (mean)', expectTurnMs());
  const node = (...args) => once(spawn(process.execPath, args, { stdio: 'ignore' }), 'exit');
  const [cold, floor] = await inTurns(
    40,
    () => node(BIN, 'echo', 'hi'),
    () => node('-e', '0'),
  );
  row('the command `shuck echo hi`, cold', cold, { beside: '`node -e 0`', floor, target: 2 });
  const starts = [];
  for (let round = 0; round < 9; round++) {
    const start = performance.now();
    await withServer(() => starts.push(performance.now() - start));
  }
  row('from start to the answer of `initialize`', median(starts));
}

function fileOf(name, size, line) {
  const block = Array.from({ length: 1000 }, (_, index) => line(index)).join('');
  const path = join(folder, name);
  writeFileSync(path, block.repeat(Math.round(size / block.length)));
  return path;
}

const logLine = (index, level = 'INFO') =>
  `2026-01-01T00:00:00Z ${level} worker-${index % 8} served request ${index} for /api/items in 12 ms\n`;

async function bulk() {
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
    for (const [work, path, rounds, target] of [
      ['`cat` of a 25 MB plain log', plain, 9, 1.25],
      ['the same, coloured on every line', coloured, 9, 2],
      ['5 MB of redrawn blocks', redraw, 5],
      ['one line of 100 MB', oneLine, 3],
    ]) {
      const [ours, floor] = await inTurns(rounds, cat(path), () => barePty('cat', [path]));
      row(work, ours, { beside: 'bare node-pty', floor, target });
    }
    const [whole, floor] = await inTurns(7, cat(plain), cat(tenth));
    row('ten times the work: 25 MB', whole, { beside: '2.5 MB', floor });
  });
}

async function memory() {
  const peakAfter = (bytes) =>
    withServer(async (server) => {
      const args = ['-c', `yes "${logLine(1).trim()}" | head -c ${bytes}`];
      assert.equal((await server.call({ command: 'sh', args, timeout_secs: 300 })).exit_code, 0);
      return megabytes(server.pid, 'VmHWM');
    });
  const floor = await peakAfter(1e8);
  row('peak memory after 1 GB of output', await peakAfter(1e9), {
    unit: 'MB',
    beside: 'after 100 MB',
    floor,
    target: 1.25,
  });
}

async function load() {
  await withServer(async (server) => {
    for (const callers of [1, 16, 64]) {
      let left = 1500;
      const caller = async () => {
        while (left-- > 0) await echo(server);
      };
      const time = await timed(() => Promise.all(Array.from({ length: callers }, caller)));
      row(`\`echo hi\`, ${callers} at once`, 1_500_000 / time, { unit: 'calls/s' });
    }
  });
  await withServer(async (server) => {
    for (let count = 0; count < 50; count++) await server.call({ command: 'sh', keep_open: true });
    const sleeping = server.call({ command: 'sleep', args: ['22'] });
    await sleep(11_000);
    const before = cpuMs(server.pid);
    await sleep(10_000);
    row('50 idle terminals and one sleeping program', (cpuMs(server.pid) - before) / 100, {
      unit: '% of a core',
    });
    await sleeping;
  });
}

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}\n`);
console.log('| work | shuck | beside | ratio | target |\n| --- | --- | --- | --- | --- |');
const parts = { small, bulk, memory, load };
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts))
    await parts[name]();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
