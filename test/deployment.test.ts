import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, execute, httpServer, TOKEN } from './support/binary.js';
import { needing, pathOf } from './support/programs.js';
import { daemon } from './support/services.js';
import { eventually, freePort, ROOT, scratch } from './support/system.js';

const SERVER = join(ROOT, 'apps/server/dist/server.js');

async function roundRobin(replicas) {
  const folder = scratch();
  const port = await freePort();
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${folder}/${kind};`,
  );
  const servers = replicas.map(({ url }) => `server ${new URL(url).host};`);
  const config = `daemon off; master_process off; pid ${folder}/pid; events {}
    http {
      access_log off; ${paths.join(' ')}
      upstream shuck { ${servers.join(' ')} }
      server {
        listen 127.0.0.1:${port};
        location / { proxy_pass http://shuck; proxy_http_version 1.1; proxy_set_header Host $host; proxy_buffering off; }
      }
    }`;
  writeFileSync(join(folder, 'nginx.conf'), config);
  daemon(pathOf('nginx'), ['-e', 'stderr', '-p', folder, '-c', 'nginx.conf']);
  const url = `http://127.0.0.1:${port}`;
  await eventually(() =>
    fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return { url };
}

needing('nginx')('two replicas behind nginx share the calls, and one goes on alone', async () => {
  const replicas = await Promise.all(
    ['a', 'b'].map((REPLICA) => httpServer([], { REPLICA, SHUCK_HOST: '127.0.0.1' }, [SERVER])),
  );
  const proxy = await roundRobin(replicas);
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
