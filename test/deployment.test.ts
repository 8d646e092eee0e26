import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { connect, execute, httpServer, TOKEN } from './support/binary.js';
import { needing } from './support/programs.js';
import { proxyTo } from './support/proxy.js';
import { postgres, redisOnPort } from './support/services.js';
import { lines, ROOT } from './support/system.js';

const SERVER = join(ROOT, 'apps/server/dist/server.js');

needing('nginx')('two replicas behind nginx share the calls, and one goes on alone', async () => {
  const replicas = await Promise.all(
    ['a', 'b'].map((REPLICA) => httpServer([], { REPLICA, SHUCK_HOST: '127.0.0.1' }, [SERVER])),
  );
  const proxy = await proxyTo(replicas);
  const clients = [await connect('current /mcp', proxy), await connect('older /mcp', proxy)];
  async function whoAnswers() {
    const names = new Set();
    for (const { run } of clients.flatMap((client) => [client, client, client])) {
      names.add((await run({ command: 'printenv', args: ['REPLICA'] })).stdout.trim());
    }
    return [...names].sort();
  }
  expect(await whoAnswers()).toEqual(['a', 'b']);
  replicas[0].child.kill();
  await replicas[0].child.exited;
  expect(await whoAnswers()).toEqual(['b']);
});

needing(
  'nginx',
  'redis-server',
  'psql',
  'initdb',
)(
  "three replicas hold 50 conversations while one is killed and Redis restarts, and only that one's are lost",
  { timeout: 180_000 },
  async () => {
    const [redis, database] = [await redisOnPort(), await postgres()];
    const env = (REPLICA) => ({
      ...database.env,
      REPLICA,
      SHUCK_HOST: '127.0.0.1',
      SHUCK_REDIS_URL: redis.url,
    });
    const replicas = await Promise.all(['0', '1', '2'].map((name) => httpServer([], env(name), [SERVER])));
    const { call } = await connect('current /mcp', await proxyTo(replicas));
    const talks = [];
    for (let index = 0; index < 50; index++) {
      const start = { command: 'psql', args: ['-qAtU', 'postgres', 'mydb'], input: '\\! echo $REPLICA' };
      const { stdout, session_id } = (
        await call({ ...start, ...(index % 2 ? { name: `db${index}` } : { keep_open: true }) })
      ).structuredContent;
      talks.push({ index, session_id, replica: Number(stdout), answered: [], unanswered: [], isLost: false });
    }
    let isOver = false;
    async function talk(one) {
      for (let turn = 1; !isOver && !one.isLost; turn++) {
        const mark = one.index * 100_000 + turn;
        const input = `insert into users values (${mark}) returning id;`;
        // A request that was on the killed replica is broken off, whichever replica has its terminal.
        const result = await call({ session_id: one.session_id, input }, { timeout: 20_000 }).catch(
          () => undefined,
        );
        one.isLost = result?.isError === true && /has ended/.test(result.content[0].text);
        if (result?.structuredContent)
          one.answered.push([mark, lines(result.structuredContent.stdout).map(Number)]);
        else one.unanswered.push(mark);
        await sleep(100);
      }
    }
    const talking = Promise.all(talks.map(talk));
    const allHaveGoneOn = () => {
      const counts = talks.map(({ answered }) => answered.length);
      const hasGoneOn = ({ answered, isLost }, at) => isLost || answered.length >= counts[at] + 3;
      return expect.poll(() => talks.every(hasGoneOn), { timeout: 60_000 }).toBe(true);
    };
    await allHaveGoneOn();
    replicas[0].child.kill('SIGKILL');
    await redis.stop();
    await redis.start();
    await allHaveGoneOn();
    isOver = true;
    await talking;
    expect(talks.filter(({ isLost }) => isLost)).toEqual(talks.filter(({ replica }) => replica === 0));
    expect(new Set(talks.map(({ replica }) => replica)).size).toBe(3);
    // A result holds its own line, after that of a call which was broken off, if there was one.
    const wrong = talks.flatMap(({ answered, unanswered }) =>
      answered.filter(([mark, got]) => `${got.filter((line) => !unanswered.includes(line))}` !== `${mark}`),
    );
    expect([wrong, database.query('select count(*) - count(distinct id) from users')]).toEqual([[], '0']);
  },
);

test('the deployable will not start without a token', async () => {
  const result = await execute(process.execPath, [SERVER], {
    env: { PORT: '0', SHUCK_TOKEN: '', SHUCK_HOST: '' },
  });
  expect(result).toMatchObject({ status: 125, stderr: expect.stringContaining('SHUCK_TOKEN') });
});

needing('python3')('the examples run', async () => {
  const example = (name, env) => execute(process.execPath, [join(ROOT, `examples/dist/${name}.js`)], { env });
  expect((await example('agent-loop')).stdout).toBe(
    'Table name: users\nDrop users? [Y/n] n\nkept users\nexit code 0\n',
  );
  const { url } = await httpServer();
  expect((await example('http-client', { SHUCK_URL: `${url}/mcp`, SHUCK_TOKEN: TOKEN })).stdout).toBe('42\n');
});
