import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folder } from '../folder.mjs';
import { barePty, cpuMs, inTurns, median, timed } from '../measure.mjs';
import { withServer } from '../stdio-client.mjs';
import { row } from '../table.mjs';
import { echo } from '../work.mjs';

const bareEcho = () => barePty('echo', ['hi']);

async function turns(server, command, args, input, ratio) {
  const { session_id } = await server.call({ command, args, keep_open: true });
  const turn = async () => assert.match((await server.call({ command, session_id, input })).stdout, /42/);
  const [ours, floor] = await inTurns(400, turn, bareEcho);
  row(`one turn in an open ${command}`, ours, { beside: 'bare `echo hi`', floor, ratio });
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

export async function small() {
  await withServer(async (server) => {
    const [ours, floor] = await inTurns(400, () => echo(server), bareEcho);
    row('`echo hi` on a warm server', ours, { beside: 'bare node-pty', floor, ratio: 1.5 });
    const [least, bare] = await inTurns(400, () => server.call({ list: true }), bareEcho);
    row('a call that only lists no terminals', least, { beside: 'bare `echo hi`', floor: bare });
    await turns(server, 'python3', [], '6*7', 0.7);
    await withPostgres((args) => turns(server, 'psql', args, 'select 6*7;'));
    await turns(server, 'node', [], '6*7');
  });
  row('one python3 turn in expect, which is told the prompt (mean)', expectTurnMs());
  const starts = [];
  for (let round = 0; round < 9; round++) {
    const start = performance.now();
    await withServer(() => starts.push(performance.now() - start));
  }
  row('from start to the answer of `initialize`', median(starts));
}

export async function load() {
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
