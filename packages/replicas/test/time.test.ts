// Replicas in this process, with a real Redis. Their terminals run in real time, and all else only as a test lets it pass.
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createInternalRunner } from '@shuck/core/internal';
import { expect, onTestFinished } from 'vitest';
import { silentProxy } from '../../../bench/silent-proxy.mjs';
import { needing } from '../../../test/support/programs.js';
import { redisOnPort } from '../../../test/support/services.js';
import { eventually, scratch } from '../../../test/support/system.js';
import { FakeClock } from '../../core/test/replay.js';
import { ReplicaHost } from '../src/index.js';

const check = needing('redis-server');
const STEP_MS = 250;
/** For what a ping does not cover: messages on the other connection, and a connection that is being made. */
const REAL_STEP_MS = 40;

async function replica(url) {
  const [clock, warnings] = [new FakeClock(), []];
  // Each replica's time passes apart, but they have to agree on the date.
  clock.date = Date.now;
  const options = { url, token: 'token', warn: (message) => warnings.push(message), onCancel() {} };
  const runner = createInternalRunner({}, { route: (local) => new ReplicaHost(local, options, clock) });
  const host = await runner.host();
  const joining = host.join();
  await eventually(() => host.bus.isUp);
  await clock.run(joining);
  onTestFinished(() => passing([{ clock }], runner.close()));
  return {
    clock,
    bus: host.bus,
    run: runner.run,
    on: (sessionId, input) => runner.run('', [], { sessionId, input }),
    list: () => runner.run('', [], { list: true }),
    hasWarned: (pattern) => warnings.some((message) => pattern.test(message)),
  };
}

/** Lets time pass until `work` has settled. Each step waits for Redis, so that none of its answers is ever late. */
async function passing(replicas, work) {
  const settled = Promise.allSettled([work]).then(() => true);
  while (!(await Promise.race([settled, sleep(REAL_STEP_MS, false)]))) {
    for (const { clock, bus } of replicas) {
      await clock.advance(STEP_MS);
      if (bus?.isUp) await bus.command('PING').catch(() => {});
    }
  }
  return work;
}

const refusal = (calling) => calling.catch(({ message }) => message);

/** A way to Redis that can hold back what it sends, as the kernel does for a process that is stopped. */
async function holdingProxy(url) {
  const pairs = [];
  const server = createServer((near) => {
    const far = connect(new URL(url).port, '127.0.0.1');
    for (const socket of [near, far]) socket.on('error', () => near.destroy());
    near.pipe(far).pipe(near);
    pairs.push([near, far]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of pairs.flat()) socket.destroy();
  });
  return {
    url: `redis://127.0.0.1:${server.address().port}`,
    hold: () => pairs.map(([near]) => near.cork()),
    release: () => pairs.map(([near]) => near.uncork()),
  };
}

check('a connection that goes silent is replaced', async () => {
  const { url } = await redisOnPort();
  const proxy = await silentProxy(new URL(url).port);
  onTestFinished(proxy.close);
  const [a, b] = [await replica(`redis://127.0.0.1:${proxy.port}`), await replica(url)];
  await Promise.all([a.run('cat', [], { name: 'at-a' }), b.run('cat', [], { name: 'at-b' })]);
  proxy.silence();
  expect((await a.on('at-a', 'own\n')).stdout).toBe('own\n');
  await a.clock.advance(5000);
  expect(a.hasWarned(/does not answer/)).toBe(true);
  await eventually(() => a.hasWarned(/reached again/));
  expect((await passing([a, b], a.on('at-b', 'near\n'))).stdout).toBe('near\n');
  expect((await passing([a, b], b.on('at-a', 'far\n'))).stdout).toBe('far\n');
});

check(
  'while Redis is down its own terminals go on, and a call under way is neither lost nor repeated',
  async () => {
    const [redis, cwd] = [await redisOnPort(), scratch()];
    const [a, b] = [await replica(redis.url), await replica(redis.url)];
    await a.run('bash', ['--norc'], { name: 'far', cwd });
    await b.run('cat', [], { name: 'near' });
    const underWay = b.on('far', 'echo x >>typed; until [ -e go ]; do sleep .05; done; echo done');
    await eventually(() => existsSync(join(cwd, 'typed')));
    await redis.stop();
    await eventually(() => !a.bus.isUp && !b.bus.isUp);
    writeFileSync(join(cwd, 'go'), '');
    expect([(await b.on('near', 'a\n')).stdout, (await b.run('echo')).stdout]).toEqual(['a\n', '\n']);
    expect(await passing([a, b], refusal(b.on('far', 'echo x >>typed')))).toContain(
      'Nothing was run or typed',
    );
    await redis.start();
    await eventually(() => a.bus.isUp && b.bus.isUp);
    expect((await passing([a, b], underWay)).stdout).toBe('done\n');
    expect(readFileSync(join(cwd, 'typed'), 'utf8')).toBe('x\n');
    expect(await passing([a, b], refusal(b.run('cat', [], { name: 'far' })))).toContain('in use');
    expect((await passing([a, b], a.on('near', 'b\n'))).stdout).toBe('b\n');
  },
);

check('a call under way gives up when Redis stays down', async () => {
  const [redis, cwd] = [await redisOnPort(), scratch()];
  const [a, b] = [await replica(redis.url), await replica(redis.url)];
  await a.run('bash', ['--norc'], { name: 'far', cwd });
  const underWay = refusal(b.on('far', 'touch typed; sleep 60'));
  await eventually(() => existsSync(join(cwd, 'typed')));
  await redis.stop();
  await eventually(() => !b.bus.isUp);
  await b.clock.advance(14_000);
  expect(await Promise.race([underWay, 'waiting'])).toBe('waiting');
  await b.clock.advance(2000);
  expect(await underWay).toContain('Redis went down during this call');
});

check(
  'a paused replica is missed in a list, runs no abandoned call, and gives up a name that it has lost',
  async () => {
    const [{ url }, cwd] = [await redisOnPort(), scratch()];
    const proxy = await holdingProxy(url);
    const [a, b] = [await replica(proxy.url), await replica(url)];
    await a.run('bash', ['--norc'], { name: 'db', cwd, input: 'which=old' });
    proxy.hold();
    const [list, refused] = await passing([b], Promise.all([b.list(), refusal(b.on('db', 'touch ran'))]));
    expect([list.stdout, list.note, refused]).toEqual([
      'No terminal could be listed.\n',
      expect.stringContaining('A replica has not answered'),
      expect.stringContaining('stopped answering'),
    ]);
    await passing([b], b.run('bash', ['--norc'], { name: 'db', input: 'which=new' }));
    // It wakes to a later time, and gets a call before any of its timers has fired.
    a.clock.time = b.clock.time;
    proxy.release();
    expect((await a.on('db', 'echo $which')).stdout).toBe('new\n');
    const ids = (await b.list()).terminals.map(({ sessionId }) => sessionId);
    expect(ids).toEqual(['db', expect.stringMatching(/^db-\w{6}$/)]);
    expect(await b.on(ids[1], 'echo $which')).toMatchObject({
      stdout: 'old\n',
      note: expect.stringContaining('was called "db"'),
    });
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
  },
);
