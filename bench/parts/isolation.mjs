import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveHttp } from '../http-server.mjs';
import { inTurns, median, timed } from '../measure.mjs';
import { withServer } from '../stdio-client.mjs';
import { row } from '../table.mjs';
import { pythonTurn } from '../work.mjs';

const FLOOD_SECS = 3;
const FLOODS = [
  'y',
  '\x1b[2J\x1b[Hframe',
  '\x1b[?1049h\x1b[44m\x1b[2J\x1b[?1049l',
  '\x1b[H\x1b[199Lx\x1b[199M',
  '\x1b#8\x1b[199S',
  '\x1bcx',
  '\x1b[2A\x1b[2Kredrawn\n',
];

async function timesUntil(ended, work) {
  let isOver = false;
  ended.finally(() => {
    isOver = true;
  });
  const times = [];
  while (!isOver) times.push(await timed(work));
  return times;
}

async function floods(server) {
  const turn = await pythonTurn(server);
  const [floor] = await inTurns(400, turn);
  const [turns, overruns] = [[], []];
  for (const text of FLOODS) {
    const flood = { command: 'yes', args: [text], rows: 200, cols: 500, timeout_secs: FLOOD_SECS };
    const flooding = timed(async () => assert.ok((await server.call(flood)).timed_out));
    turns.push(median(await timesUntil(flooding, turn)));
    overruns.push((await flooding) - FLOOD_SECS * 1000);
  }
  row(`a turn beside the worst of ${FLOODS.length} floods`, Math.max(...turns), {
    beside: 'alone',
    floor,
    ratio: 10,
  });
  row('the longest that one of those floods overran its timeout', Math.max(...overruns), { most: 1000 });
}

export async function isolation() {
  await withServer(floods);
  const server = await serveHttp();
  const many = (fields) => Promise.all(Array.from({ length: 64 }, () => server.call(fields)));
  const health = async () => (await fetch(`${server.url}/health`)).text();
  // Node loads its HTTP client on the first fetch.
  await health();
  const timeouts = many({ command: 'sh', args: ['-c', 'sleep 60 & sleep 60'], timeout_secs: 4 });
  await sleep(3000);
  const waits = await timesUntil(timeouts, health);
  row('the slowest `/health` while 64 calls time out', Math.max(...waits), { most: 200 });
  await many({ command: 'bash', args: ['--norc'], keep_open: true });
  row('from SIGTERM to the exit, with 64 shells open', await timed(server.close), { most: 2000 });
}
