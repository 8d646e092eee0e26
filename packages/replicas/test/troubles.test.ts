import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:tls';
import { expect, onTestFinished } from 'vitest';
import { httpServer, shuck } from '../../../test/support/binary.js';
import { needing, pathOf } from '../../../test/support/programs.js';
import { daemon } from '../../../test/support/services.js';
import { eventually, freePort, scratch } from '../../../test/support/system.js';
import { replica } from './helpers.js';

const check = needing('redis-server');
const hasWarned = ({ log }, pattern) => eventually(() => log.some(({ message }) => pattern.test(message)));

async function redisWith(args, host = '127.0.0.1') {
  const port = String(await freePort());
  daemon(pathOf('redis-server'), ['--bind', host, '--port', port, '--save', '', ...args], { cwd: scratch() });
  await eventually(() => spawnSync('redis-cli', ['-h', host, '-p', port, 'ping']).status === 0);
  return port;
}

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
