// Numbered lines go to named terminals while their host is stalled, and while their replica's Redis is silent.
// Each line must be typed once if its call returned, and at most once if that failed.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { serveHttp } from './http-server.mjs';
import { silentProxy } from './silent-proxy.mjs';
import { connect } from './stdio-client.mjs';

const TERMINALS = 3;
const ERROR_LIMIT_MS = 20_000;

/** `trouble` settles once its cause is gone. The calls go on until each terminal has answered after that. */
async function typeThrough(trouble, { name, cwd, opener, caller }) {
  const names = Array.from({ length: TERMINALS }, (_, at) => `${name}-${at}`);
  for (const one of names) await opener.call({ command: 'bash', args: ['--norc'], name: one, cwd });
  let isOver = false;
  const troubled = sleep(300)
    .then(trouble)
    .finally(() => {
      isOver = true;
    });
  const counts = names.map(async (session_id) => {
    const [returned, failed] = [[], []];
    for (let line = 0, isDone = false; !isDone; line++) {
      const [startedAt, wasOver] = [performance.now(), isOver];
      const result = await caller.call({ session_id, input: `echo ${line} >>${session_id}` }).catch(() => {});
      assert.ok(performance.now() - startedAt < ERROR_LIMIT_MS, `a call on ${session_id} hung`);
      (result ? returned : failed).push(line);
      isDone = wasOver && result !== undefined;
      await sleep(50);
    }
    const typed = readFileSync(join(cwd, session_id), 'utf8').trim().split('\n').map(Number);
    assert.deepEqual(
      typed.filter((line) => !failed.includes(line)),
      returned,
    );
    assert.equal(new Set(typed).size, typed.length);
    await opener.call({ session_id, keep_open: false });
    return [returned.length, failed.length, typed.length - returned.length];
  });
  const all = await Promise.all(counts);
  await troubled;
  const [returned, failed, typed] = [0, 1, 2].map((at) => all.reduce((sum, one) => sum + one[at], 0));
  return `${returned} calls returned and ${failed} failed, of which ${typed} had been typed`;
}

export async function stalledHost(cwd) {
  const SHUCK_HOME = join(cwd, 'home');
  const server = await connect([], { SHUCK_HOME });
  const host = () => Number(readFileSync(join(SHUCK_HOME, 'run/host.lock'), 'utf8'));
  async function stall() {
    process.kill(host(), 'SIGSTOP');
    await sleep(10_000);
    process.kill(host(), 'SIGCONT');
  }
  try {
    return await typeThrough(stall, { name: 'stalled', cwd, opener: server, caller: server });
  } finally {
    await server.close();
    process.kill(host());
  }
}

export async function silentRedis(cwd) {
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  const { port } = free.address();
  await once(free.close(), 'close');
  const redis = spawn('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''], {
    stdio: 'ignore',
  });
  process.once('exit', () => redis.kill());
  const proxy = await silentProxy(port);
  const replica = () =>
    serveHttp({ SHUCK_TOKEN: 'the-token-of-the-soak', SHUCK_REDIS_URL: `redis://127.0.0.1:${proxy.port}` });
  const [opener, caller] = await Promise.all([replica(), replica()]);
  try {
    return await typeThrough(() => sleep(10_000, proxy.silence()), { name: 'silent', cwd, opener, caller });
  } finally {
    await Promise.all([opener.close(), caller.close()]);
    proxy.close();
    redis.kill();
  }
}
