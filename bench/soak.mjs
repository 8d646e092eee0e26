// Mixed calls over HTTP on loopback, 32 at once, while every core is kept busy. Linux only.
// The argument is the number of calls.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveHttp, toolCall } from './http-server.mjs';
import { median, megabytes } from './measure.mjs';
import { CASES } from './soak-cases.mjs';
import { silentRedis, stalledHost } from './soak-troubles.mjs';

const TOTAL = Number(process.argv[2] ?? 10_000);
const AT_ONCE = 32;
const LIMIT_MS = 120_000 + TOTAL * 200;

const folder = mkdtempSync(join(tmpdir(), 'shuck-soak-'));
const server = await serveHttp({ TMPDIR: folder }, { agent: false });
const spin = `for (const end = Date.now() + ${LIMIT_MS}; Date.now() < end; );`;
const spinners = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ['-e', spin]));
process.once('exit', () => {
  for (const spinner of spinners) spinner.kill();
  rmSync(folder, { recursive: true, force: true });
});
setTimeout(() => assert.fail('the soak ran out of time'), LIMIT_MS).unref();

const { post, call } = server;
const client = {
  post,
  call,
  async abandon(fields, how, afterMs) {
    const message = toolCall(fields);
    const connection = new AbortController();
    const { body } = await post(message, connection.signal);
    await sleep(afterMs);
    const ended = body.catch(() => '');
    if (how === 'drop') connection.abort();
    else await post({ method: 'notifications/cancelled', params: { requestId: message.id } });
    assert.doesNotMatch(await ended, /"result"/);
  },
};

const orNone = (read) => {
  try {
    return read();
  } catch {
    return '';
  }
};
const descriptors = () =>
  readdirSync(`/proc/${server.pid}/fd`).map((fd) =>
    orNone(() => readlinkSync(`/proc/${server.pid}/fd/${fd}`)),
  );
const programs = () =>
  readdirSync('/proc').filter(
    (pid) =>
      pid !== `${server.pid}` &&
      orNone(() => readFileSync(`/proc/${pid}/environ`, 'latin1')).includes(folder),
  );

await client.call({ command: 'true' });
await sleep(500);
const descriptorsBefore = descriptors().length;
const deck = Object.entries(CASES).flatMap(([name, [weight, play]]) => Array(weight).fill({ name, play }));
const failures = [];
const memory = [];
const startedAt = Date.now();
let next = 0;
async function caller() {
  for (let n = next++; n < TOTAL; n = next++) {
    // 37 shares no factor with the size of the deck, so this deals every card, well shuffled.
    const { name, play } = deck[(n * 37) % deck.length];
    await play(client, n).catch((error) => failures.push(`${name} ${n}: ${error.message}`));
    memory.push(megabytes(server.pid, 'VmRSS'));
  }
}
const callers = Array.from({ length: AT_ONCE }, caller);
const [withHost, withRedis] = await Promise.all([stalledHost(folder), silentRedis(folder), ...callers]);
const seconds = Math.round((Date.now() - startedAt) / 1000);
for (const spinner of spinners) spinner.kill();
await sleep(3000);

const left = {
  processes: programs().length,
  descriptors: descriptors().length - descriptorsBefore,
  terminals: descriptors().filter((target) => /ptmx|pts/.test(target)).length,
};
await server.close();
left.files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.txt')).length;
const [earlier, later] = [1, 3].map((quarter) =>
  median(memory.slice((TOTAL * quarter) / 4, (TOTAL * (quarter + 1)) / 4)),
);

for (const failure of failures.slice(0, 10)) console.log(failure);
console.log(`${TOTAL} cases in ${seconds} s; left behind: ${JSON.stringify(left)}`);
console.log(
  `median resident memory: ${Math.round(earlier)} MB in the second quarter, ${Math.round(later)} MB in the last`,
);
console.log(`with a stalled host: ${withHost}`);
console.log(`with a silent Redis: ${withRedis}`);
console.log(`soak: ${TOTAL - failures.length} passed, ${failures.length} failed`);
assert.equal(failures.length, 0);
assert.deepEqual(left, { processes: 0, descriptors: 0, terminals: 0, files: 0 });
// A short run ends while the heap is still growing to its working size.
assert.ok(later <= earlier * (TOTAL >= 10_000 ? 1.15 : 1.5), 'memory grew');
