import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { connect, TOKEN } from '../support/binary.js';
import { proxyTo } from '../support/proxy.js';
import { daemon, postgres } from '../support/services.js';
import { accessToken } from '../support/sign-in.js';
import { freePort, ROOT } from '../support/system.js';

const { deploy } = parse(readFileSync(join(ROOT, 'railway.toml'), 'utf8'));
const DOMAIN = 'shuck.example';
/** A volume there is root's, and RAILWAY_RUN_UID starts the container as root. */
const ON_VOLUME =
  '--user 0 --tmpfs /data:mode=755 --env RAILWAY_RUN_UID=0 --env RAILWAY_VOLUME_MOUNT_PATH=/data'.split(' ');
/** podman keeps a user's images in their real home. */
const OWN_HOME = { env: { ...process.env, HOME: userInfo().homedir } };

const healthAt = (port) =>
  new Promise((resolve) => {
    const headers = { host: 'healthcheck.railway.app' };
    const request = get({ host: '127.0.0.1', port, path: deploy.healthcheckPath, headers });
    request.on('response', ({ statusCode }) => resolve(statusCode)).on('error', resolve);
  });

test.each([
  ["the image's own command", []],
  ["Railway's start command", ['--entrypoint', JSON.stringify(deploy.startCommand.split(' ')), ...ON_VOLUME]],
])(
  'with %s, a connector drives psql as the user shuck, and SIGTERM ends it in good order',
  async (_, start) => {
    const [database, PORT] = [await postgres(), await freePort()];
    const { PGHOST } = database.env;
    const name = `shuck-test-${PORT}`;
    const env = { PORT, PGHOST, SHUCK_TOKEN: TOKEN, SHUCK_OAUTH: 'true', RAILWAY_PUBLIC_DOMAIN: DOMAIN };
    const settings = Object.entries(env).flatMap(([variable, value]) => ['--env', `${variable}=${value}`]);
    const places = ['--network', 'host', '--volume', `${PGHOST}:${PGHOST}`];
    const run = ['run', '--rm', '--name', name, ...places, ...settings, ...start, process.env.IMAGE];
    const container = daemon('podman', run, { ...OWN_HOME, stdio: ['ignore', 'ignore', 'inherit'] });
    onTestFinished(() => spawnSync('podman', ['rm', '--force', '--time', '0', name], OWN_HOME));
    await expect.poll(() => healthAt(PORT), { timeout: 100_000, interval: 200 }).toBe(200);

    // Railway's edge ends TLS, and passes the public name on.
    const edge = await proxyTo([{ url: `http://127.0.0.1:${PORT}` }], { host: DOMAIN, scheme: 'https' });
    const metadata = await (await fetch(`${edge.url}/.well-known/oauth-protected-resource/mcp`)).json();
    expect(metadata.resource).toBe(`https://${DOMAIN}/mcp`);
    for (const [kind, token] of [
      ['current /mcp', await accessToken(edge)],
      ['older /sse', TOKEN],
    ]) {
      const { run: call } = await connect(kind, { ...edge, token });
      expect((await call({ shell: 'id -un; pwd; touch /app/x 2>&- || echo fixed' })).stdout).toBe(
        'shuck\n/workspace\nfixed\n',
      );
      expect((await call({ shell: 'cat /proc/[0-9]*/environ' })).stdout).not.toContain(TOKEN);
      await call({
        command: 'psql',
        args: ['-At', '-U', 'postgres', 'mydb'],
        name: 'db',
        input: 'insert into users values (7);',
      });
      expect(
        (await call({ session_id: 'db', input: 'select max(id) * 6 from users;', keep_open: false })).stdout,
      ).toBe('42\n');
      expect((await call({ command: 'python3', input: '6 * 7', view: 'image' })).image_file).toMatch(
        /\.png$/,
      );
    }
    expect(database.query('select count(*) from users')).toBe('2');
    spawnSync('podman', ['stop', '--time', `${deploy.drainingSeconds}`, name], OWN_HOME);
    expect(await container.exited).toEqual([0, null]);
  },
  240_000,
);
