// @module-tag long
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { expect, onTestFinished } from 'vitest';
import { silentProxy } from '../../../bench/silent-proxy.mjs';
import { httpServer, shuck } from '../../../test/support/binary.js';
import { needing, pathOf } from '../../../test/support/programs.js';
import { daemon, redisOnPort } from '../../../test/support/services.js';
import { eventually, freePort, scratch } from '../../../test/support/system.js';
import { refusal, replica } from './helpers.js';

const check = needing('redis-server');
const hasWarned = ({ log }, pattern) => eventually(() => log.some(({ message }) => pattern.test(message)));

async function redisWith(args, host = '127.0.0.1') {
  const port = String(await freePort());
  daemon(pathOf('redis-server'), ['--bind', host, '--port', port, '--save', '', ...args], { cwd: scratch() });
  await eventually(() => spawnSync('redis-cli', ['-h', host, '-p', port, 'ping']).status === 0);
  return port;
}

check('a connection that goes silent is replaced', async () => {
  const redis = await redisOnPort();
  const proxy = await silentProxy(new URL(redis.url).port);
  onTestFinished(proxy.close);
  const [a, b] = await Promise.all([replica({ url: `redis://127.0.0.1:${proxy.port}` }), replica(redis)]);
  await Promise.all([a.run({ command: 'cat', name: 'at-a' }), b.run({ command: 'cat', name: 'at-b' })]);
  proxy.silence();
  expect((await a.run({ session_id: 'at-a', input: 'own\n' })).stdout).toBe('own\n');
  await hasWarned(a, /reached again/);
  await eventually(async () => (await a.run({ session_id: 'at-b' }))?.session_id);
  expect((await b.run({ session_id: 'at-a', input: 'far\n' })).stdout).toBe('far\n');
});

check('a subscription that is refused is tried again', async () => {
  const port = await redisWith([]);
  const allow = (rule) => execFileSync('redis-cli', ['-p', port, 'acl', 'setuser', 'default', rule]);
  allow('resetchannels');
  const a = await replica({ url: `redis://127.0.0.1:${port}` });
  await hasWarned(a, /NOPERM/);
  allow('allchannels');
  await hasWarned(a, /reached again/);
  expect((await a.run({ command: 'cat', name: 'mine' })).session_id).toBe('mine');
});

check('an IPv6 address works', async () => {
  const a = await replica({ url: `redis://[::1]:${await redisWith([], '::1')}` });
  expect((await a.run({ command: 'cat', name: 'mine' })).session_id).toBe('mine');
});

check("rediss:// sends the host's name", async () => {
  const names = [];
  const SNICallback = (name, done) => done(new Error(`${names.push(name)}`));
  const server = createServer({ SNICallback }).listen(0, 'localhost');
  await once(server, 'listening');
  onTestFinished(() => server.close());
  await httpServer([], { SHUCK_REDIS_URL: `rediss://localhost:${server.address().port}` });
  expect(new Set(names)).toEqual(new Set(['localhost']));
});

check('a cluster is refused at the start', async () => {
  const port = await redisWith(['--cluster-enabled', 'yes', '--cluster-port', String(await freePort())]);
  expect(
    await shuck(['--mcp-http', '--port', '0', '--redis-url', `redis://127.0.0.1:${port}`]),
  ).toMatchObject({
    status: 125,
    stderr: expect.stringContaining('cluster mode'),
  });
});

check(
  'a paused replica is missed in a list, runs no abandoned call, and gives up a name that it has lost',
  async () => {
    const [redis, cwd] = [await redisOnPort(), scratch()];
    const [a, b] = await Promise.all([replica(redis), replica(redis)]);
    await a.run({ command: 'bash', args: ['--norc'], name: 'db', cwd, input: 'which=old' });
    a.child.kill('SIGSTOP');
    try {
      const [list, refused] = await Promise.all([
        b.run({ list: true }),
        refusal(b.call({ session_id: 'db', input: 'touch ran' })),
      ]);
      expect([list.stdout, list.note, refused]).toEqual([
        'No terminal could be listed.\n',
        expect.stringContaining('A replica has not answered'),
        expect.stringContaining('stopped answering'),
      ]);
      await b.run({ command: 'bash', args: ['--norc'], name: 'db', input: 'which=new' });
    } finally {
      a.child.kill('SIGCONT');
    }
    expect((await a.run({ session_id: 'db', input: 'echo $which' })).stdout).toBe('new\n');
    const ids = (await b.run({ list: true })).terminals.map(({ session_id }) => session_id);
    expect(ids).toEqual(['db', expect.stringMatching(/^db-\w{6}$/)]);
    expect(await b.run({ session_id: ids[1], input: 'echo $which' })).toMatchObject({
      stdout: 'old\n',
      note: expect.stringContaining('was called "db"'),
    });
    expect(existsSync(join(cwd, 'ran'))).toBe(false);
  },
);
