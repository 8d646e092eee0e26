import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { expect, onTestFinished, vi } from 'vitest';
import { httpServer, TOKEN } from './support/binary.js';
import { browse, DEVICES } from './support/page.js';
import { needing } from './support/programs.js';
import { proxyTo } from './support/proxy.js';
import { redisOnPort } from './support/services.js';
import { authorizeAddress, beginSignIn, CALLBACK, consent, register } from './support/sign-in.js';
import { freePort } from './support/system.js';

/** What the official library needs of a connector. */
function connector() {
  const kept = {};
  const keeping = (name) => (value) => Object.assign(kept, { [name]: value });
  const provider = {
    redirectUrl: CALLBACK,
    clientMetadata: { client_name: 'Chat', redirect_uris: [CALLBACK], token_endpoint_auth_method: 'none' },
    redirectToAuthorization: keeping('address'),
  };
  for (const name of ['clientInformation', 'tokens', 'codeVerifier', 'discoveryState']) {
    provider[name] = () => kept[name];
    provider[`save${name[0].toUpperCase()}${name.slice(1)}`] = keeping(name);
  }
  return { kept, provider };
}

needing('nginx', 'redis-server')(
  'the official client signs in through TLS, and stays signed in across two replicas and their restart',
  async () => {
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    onTestFinished(() => vi.unstubAllEnvs());
    const redis = await redisOnPort();
    const ports = [await freePort(), await freePort()];
    const startAll = () =>
      Promise.all(
        ports.map((port) =>
          httpServer(['--oauth'], {
            PORT: `${port}`,
            SHUCK_REDIS_URL: redis.url,
            REPLICA: `${port}`,
            NODE_TLS_REJECT_UNAUTHORIZED: undefined,
          }),
        ),
      );
    const replicas = await startAll();
    const proxy = await proxyTo(replicas, { hasTls: true });
    const { kept, provider } = connector();
    const transport = () =>
      new StreamableHTTPClientTransport(new URL(`${proxy.url}/mcp`), { authProvider: provider });
    const newClient = () => new Client({ name: 'test', version: '1' });
    const first = transport();
    await expect(newClient().connect(first)).rejects.toThrow(UnauthorizedError);
    await first.finishAuth(new URL((await consent(kept.address)).headers.get('location')).searchParams);
    const client = newClient();
    await client.connect(transport());
    onTestFinished(() => client.close());
    async function whoAnswers() {
      const call = () => client.callTool({ name: 'shuck_run', arguments: { shell: 'echo $REPLICA' } });
      const results = [await call(), await call(), await call(), await call()];
      return new Set(results.map(({ structuredContent }) => Number(structuredContent.stdout)));
    }
    expect(await whoAnswers()).toEqual(new Set(ports));

    const { refresh_token } = kept.tokens;
    kept.tokens.access_token = 'expired';
    expect(await whoAnswers()).toEqual(new Set(ports));
    await Promise.all(replicas.map(({ child }) => child.kill() && child.exited));
    await startAll();
    expect(await whoAnswers()).toEqual(new Set(ports));
    const { refresh: refreshOld } = await beginSignIn(proxy, kept.clientInformation.client_id);
    expect([await refreshOld(refresh_token), await refreshOld(refresh_token)]).toMatchObject(
      Array(2).fill({ error: 'invalid_grant' }),
    );

    const { redeem, refresh } = await beginSignIn(proxy);
    const fresh = await redeem();
    await redis.stop();
    expect((await refresh(fresh.refresh_token)).error).toBe('server_error');
    await redis.start();
    await expect
      .poll(async () => (await refresh(fresh.refresh_token)).token_type, { timeout: 30_000 })
      .toBe('Bearer');
  },
  120_000,
);

needing('chromium').each(Object.keys(DEVICES))(
  'on a %s, the consent page names the client as text, and sends its code or its refusal back',
  async (device) => {
    const server = await httpServer(['--oauth']);
    const name = '<img src=x onerror=alert(1)>"Chat"';
    // The server's own page stands in for the client.
    const redirect_uri = `${server.url}/`;
    const { client_id } = await register(server, { client_name: name, redirect_uris: [redirect_uri] });
    const address = authorizeAddress(server, client_id, { redirect_uri, state: '"><b>&' });
    const { page, shows, press, signIn, faults } = await browse(address, DEVICES[device]);
    for (const text of [name, redirect_uri, 'This grants a shell']) await shows(text);
    await signIn('wrong');
    await shows('That is not the token');
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      expect(await faults()).toMatchObject({ serious: [], sideways: [] });
      if (process.env.SCREENSHOTS)
        await page.screenshot({
          path: join(process.env.SCREENSHOTS, `${device}-consent-${colorScheme}.png`),
        });
    }
    const returned = async () => {
      await page.waitForURL(({ pathname }) => pathname === '/');
      return Object.fromEntries(new URL(page.url()).searchParams);
    };
    await signIn(TOKEN);
    expect(await returned()).toEqual({ code: expect.any(String), state: '"><b>&', iss: server.url });
    await page.goto(address);
    await press('Deny');
    expect(await returned()).toEqual({ error: 'access_denied', state: '"><b>&', iss: server.url });
  },
);
