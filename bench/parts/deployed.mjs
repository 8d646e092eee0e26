import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { folder } from '../folder.mjs';
import { serveHttp } from '../http-server.mjs';
import { inTurns } from '../measure.mjs';
import { connect } from '../stdio-client.mjs';
import { row } from '../table.mjs';
import { echo, pythonTurn } from '../work.mjs';

export async function sandbox() {
  const [confined, free] = [await connect(['--sandbox']), await connect()];
  const calls = await inTurns(
    100,
    () => echo(confined),
    () => echo(free),
  );
  row('`echo hi` in the sandbox', calls[0], { beside: 'outside', floor: calls[1], adds: 25 });
  const turns = await inTurns(400, await pythonTurn(confined), await pythonTurn(free));
  row('a turn in the sandbox', turns[0], { beside: 'outside', floor: turns[1], ratio: 1.05 });
  await Promise.all([confined.close(), free.close()]);
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `${port}`;
}

export async function replicas() {
  const port = await freePort();
  const redis = spawn('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', ''], { cwd: folder });
  process.once('exit', () => redis.kill());
  await once(redis.stdout, 'data');
  const env = { SHUCK_REDIS_URL: `redis://127.0.0.1:${port}`, SHUCK_TOKEN: crypto.randomUUID() };
  const [owner, other] = [await serveHttp(env), await serveHttp(env)];
  const turn = await pythonTurn(owner, 'py');
  const [value, floor] = await inTurns(400, () => turn(other), turn);
  row('a turn over HTTP, forwarded by another replica', value, {
    beside: 'on its own replica',
    floor,
    ratio: 2,
  });
  await Promise.all([owner.close(), other.close()]);
  redis.kill();
}
