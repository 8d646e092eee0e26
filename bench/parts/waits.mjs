import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { folder } from '../folder.mjs';
import { cpuMs, median } from '../measure.mjs';
import { withServer } from '../stdio-client.mjs';
import { row } from '../table.mjs';

const STAMP = 'sleep .3; echo "at $(date +%s%3N)"';

/** From the time that the program prints, as its last act, to the result. */
async function lateness(server, start, until) {
  const times = [];
  for (let round = 0; round < 15; round++) {
    await start();
    const { stdout } = await server.call({ session_id: 'idle,job', until });
    times.push(Date.now() - Number(/at (\d+)/.exec(stdout)[1]));
  }
  return median(times);
}

async function latencies(server) {
  const call = (fields) => () => server.call({ ...fields, until: 'now' });
  await call({ name: 'idle', shell: 'sleep 600' })();
  const exit = await lateness(server, call({ name: 'job', shell: STAMP }), 'exit');
  await server.call({ name: 'job', command: 'bash', args: ['--norc'] });
  const command = await lateness(server, call({ session_id: 'job', input: STAMP }), 'exit');
  const match = await lateness(
    server,
    call({ session_id: 'job', input: `${STAMP}; sleep .1` }),
    String.raw`match:at \d+`,
  );
  row('a wait on two terminals, after an exit', exit, { most: 50 });
  row("the same, after a shell's command", command, { most: 50 });
  row('the same, after a match', match, { most: 50 });
}

async function idleWait(server) {
  const host = Number(
    (await server.call({ session_id: 'job', input: 'ps -o ppid= -p $PPID' })).stdout.match(/\d+\s*$/),
  );
  const names = Array.from({ length: 50 }, (_, at) => `sleeper${at}`);
  for (const name of names) await server.call({ name, command: 'sleep', args: ['600'], until: 'now' });
  const waiting = server.call({ session_id: names.join(), until: ['exit', 'match:error'], timeout_secs: 22 });
  const used = () => cpuMs(host) + cpuMs(server.pid);
  await sleep(11_000);
  const before = used();
  await sleep(10_000);
  row('a wait on 50 idle terminals, server and host', (used() - before) / 100, {
    unit: '% of a core',
    most: 1,
  });
  assert.ok((await waiting).timed_out);
}

const STEPS = ['/line 5000\n', 'j', 'x', '5j', 'A, and more', 'Escape', '12j', 'dw', 'k', 'u'];

async function changes(server) {
  const cwd = folder;
  writeFileSync(
    join(cwd, 'file'),
    Array.from(
      { length: 20_000 },
      (_, at) => `line ${at} of a large file, with words enough for a line of code\n`,
    ).join(''),
  );
  const characters = [];
  for (const view of ['changes', undefined]) {
    const { session_id } = await server.call({
      command: 'vim',
      args: ['-u', 'NONE', '-N', '-n', 'file'],
      cwd,
      keep_open: true,
    });
    let total = 0;
    for (const key of STEPS) total += (await server.call({ session_id, keys: [key], view })).stdout.length;
    characters.push(total);
  }
  row('ten steps in vim with `changes`, one of them a jump', characters[0], {
    unit: 'characters',
    beside: 'whole screens',
    floor: characters[1],
    ratio: 0.2,
  });
}

export const waits = () =>
  withServer(async (server) => {
    await latencies(server);
    await idleWait(server);
    await changes(server);
    const { terminals } = await server.call({ list: true });
    await Promise.all(
      terminals.map(({ session_id }) => server.call({ session_id, keep_open: false, timeout_secs: 1 })),
    );
  });
