import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { Agent, createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fastify } from 'fastify';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect, httpServer, shuck, TOKEN } from '../../../test/support/binary.js';
import { owner } from '../../../test/support/owner.js';
import { visit } from '../../../test/support/page.js';
import { needing } from '../../../test/support/programs.js';
import { certificate, proxyTo } from '../../../test/support/proxy.js';
import { redisOnPort } from '../../../test/support/services.js';
import {
  accessToken,
  authorizeAddress,
  beginSignIn,
  CALLBACK,
  consent,
  register,
} from '../../../test/support/sign-in.js';
import { scratch } from '../../../test/support/system.js';
import { documentFetcher } from '../src/oauth/client-document.js';
import { createOAuth } from '../src/oauth/oauth.js';
import { sealOf } from '../src/oauth/seal.js';

/** The sign-in alone, in this process, so that a test can move its clock. */
async function signInServer(options = {}, port = 0) {
  const log = [];
  const oauth = createOAuth({
    token: TOKEN,
    log: (event, details) => log.push({ event, ...details }),
    ...options,
  });
  const app = fastify({ forceCloseConnections: true }).register(oauth.routes);
  onTestFinished(() => app.close());
  const url = await app.listen({ port, host: '127.0.0.1' });
  const clientOf = (token, host = new URL(url).host) => oauth.clientOf({ headers: { host } }, token);
  return { url, log, clientOf, signIns: oauth.signIns, close: () => app.close() };
}

function passMinutes(minutes) {
  vi.setSystemTime(Date.now() + minutes * 60_000);
  onTestFinished(() => vi.useRealTimers());
}

test('a code is for one client, address, server and minute, and works once', async () => {
  const server = await signInServer();
  const [first, second] = [await beginSignIn(server), await beginSignIn(server)];
  expect(Object.fromEntries(first.back.searchParams)).toEqual({
    code: first.code,
    state: 's',
    iss: server.url,
  });
  const wrong = [
    { client_id: second.client_id },
    { redirect_uri: `${CALLBACK}/other` },
    { code_verifier: 'x'.repeat(43) },
    { resource: 'https://other.example/mcp' },
  ];
  expect((await Promise.all(wrong.map(first.redeem))).map(({ error }) => error)).toEqual([
    ...Array(3).fill('invalid_grant'),
    'invalid_target',
  ]);
  const both = await Promise.all(
    [1, 2].map(() => first.redeem({ resource: `${server.url.toUpperCase()}/mcp/` })),
  );
  expect(both.map(({ error, token_type }) => error ?? token_type).sort()).toEqual([
    'Bearer',
    'invalid_grant',
  ]);
  passMinutes(1.1);
  expect((await second.redeem()).error).toBe('invalid_grant');
});

test('a token has one purpose, one server and its time, and a new SHUCK_TOKEN ends it', async () => {
  const server = await signInServer();
  const { redeem, refresh, code, client_id } = await beginSignIn(server);
  const first = await redeem();
  const other = await signInServer({ token: `${TOKEN}-new` });
  expect(await server.clientOf(first.access_token)).toMatchObject({ name: 'Chat' });
  const refused = [
    ...[first.refresh_token, code, client_id, '', 'a.b.c.d.e'].map((token) => server.clientOf(token)),
    server.clientOf(first.access_token, 'other.example'),
    other.clientOf(first.access_token, new URL(server.url).host),
  ];
  expect((await Promise.all(refused)).filter(Boolean)).toEqual([]);
  expect((await refresh(first.access_token)).error).toBe('invalid_grant');
  passMinutes(61);
  const second = await refresh(first.refresh_token);
  expect([await server.clientOf(first.access_token), await server.clientOf(second.access_token)]).toEqual([
    undefined,
    expect.anything(),
  ]);
  expect((await refresh(first.refresh_token)).error).toBe('invalid_grant');
  passMinutes(31 * 24 * 60);
  expect((await refresh(second.refresh_token)).error).toBe('invalid_grant');
});

test('a refresh token that comes again later ends its sign-in, with its access token', async () => {
  const server = await signInServer();
  const { redeem, refresh } = await beginSignIn(server);
  const first = await redeem();
  const second = await refresh(first.refresh_token);
  await refresh(first.refresh_token);
  const third = await refresh(second.refresh_token);
  passMinutes(2);
  expect([
    third.token_type,
    await refresh(second.refresh_token),
    await refresh(third.refresh_token),
  ]).toMatchObject(['Bearer', { error: 'invalid_grant' }, { error: 'invalid_grant' }]);
  expect(await server.clientOf(third.access_token)).toBeUndefined();
  expect(server.log.filter(({ outcome }) => outcome === 'revoked')).toHaveLength(1);
});

const revoke = ({ url }, client_id, token) =>
  fetch(`${url}/revoke`, { method: 'POST', body: new URLSearchParams({ client_id, token }) });

test("a client ends its own sign-in and no other's, and a new start revives nothing", async () => {
  vi.stubEnv('SHUCK_HOME', scratch());
  onTestFinished(() => vi.unstubAllEnvs());
  const server = await signInServer();
  const [ended, kept] = [await beginSignIn(server), await beginSignIn(server)];
  const [gone, spent] = [await ended.redeem(), await kept.redeem()];
  const fresh = await kept.refresh(spent.refresh_token);
  for (const { access_token } of [gone, fresh])
    expect((await revoke(server, ended.client_id, access_token)).status).toBe(200);
  await server.close();
  const later = await signInServer({}, Number(new URL(server.url).port));
  const found = await Promise.all([gone, fresh].map(({ access_token }) => later.clientOf(access_token)));
  expect([found, await later.signIns.list()]).toMatchObject([
    [undefined, { name: 'Chat' }],
    [{ id: found[1].id }],
  ]);
  for (const [client, { refresh_token }] of [
    [ended, gone],
    [kept, spent],
  ])
    expect((await client.refresh(refresh_token).catch(() => client.refresh(refresh_token))).error).toBe(
      'invalid_grant',
    );
});

test('the first format of ids and tokens opens, and so does that of a stored sign-in', async () => {
  const fixtures = join(import.meta.dirname, 'fixtures');
  const { issuedAt, host, client_id, access_token, refresh_token } = JSON.parse(
    readFileSync(join(fixtures, 'tokens-1.json')),
  );
  const home = scratch();
  cpSync(join(fixtures, 'sign-ins-1'), join(home, 'sign-ins', sealOf(TOKEN).id), { recursive: true });
  vi.stubEnv('SHUCK_HOME', home);
  onTestFinished(() => vi.unstubAllEnvs());
  passMinutes((Date.parse(issuedAt) - Date.now()) / 60_000 + 1);
  const server = await signInServer();
  const headers = { host, 'content-type': 'application/x-www-form-urlencoded' };
  const asked = request(`${server.url}/token`, { method: 'POST', headers });
  asked.end(String(new URLSearchParams({ grant_type: 'refresh_token', client_id, refresh_token })));
  const renewed = await json((await once(asked, 'response'))[0]);
  for (const token of [access_token, renewed.access_token])
    expect(await server.clientOf(token, host)).toMatchObject({ name: 'Chat' });
  expect((await server.signIns.list()).map(({ name }) => name)).toEqual(['Chat', 'Stored']);
});

needing('redis-server', 'nginx')('what one replica has spent or ended, another knows', async () => {
  const redis = await redisOnPort();
  const replicas = await Promise.all(
    [1, 2].map(() => httpServer(['--oauth'], { SHUCK_REDIS_URL: redis.url, SHUCK_HOME: scratch() })),
  );
  const [a, b] = await Promise.all(replicas.map((one) => proxyTo([one], { host: 'localhost' })));
  const { redeem, client_id } = await beginSignIn(a);
  const first = await redeem();
  const refreshAt = async ({ url }, { refresh_token }) => {
    const body = new URLSearchParams({ grant_type: 'refresh_token', client_id, refresh_token });
    return (await fetch(`${url}/token`, { method: 'POST', body })).json();
  };
  const second = await refreshAt(a, first);
  const statusAt = async ({ url }) =>
    (await fetch(`${url}/none`, { headers: { authorization: `Bearer ${second.access_token}` } })).status;
  const page = await visit(`${replicas[1].url}/#key=${TOKEN}`);
  page.send({ type: 'query', number: 1, name: 'signIns', given: {} });
  expect([
    (await refreshAt(b, first)).error,
    await statusAt(b),
    (await page.next('result')).result,
  ]).toMatchObject(['invalid_grant', 404, [{ name: 'Chat' }]]);
  await revoke(a, client_id, second.refresh_token);
  expect([await statusAt(b), (await refreshAt(b, second)).error]).toEqual([401, 'invalid_grant']);
});

test('a form that cannot be used says which is the cause', async () => {
  const [server, other] = [await signInServer(), await signInServer({ token: `${TOKEN}-new` })];
  const address = authorizeAddress(server, (await register(server)).client_id);
  expect(await (await consent(address, TOKEN, other.url)).text()).toContain('a change of SHUCK_TOKEN');
  const [, request] = /name="request" value="([^"]+)"/.exec(await (await fetch(address)).text());
  passMinutes(11);
  const late = await fetch(`${server.url}/consent`, {
    method: 'POST',
    body: new URLSearchParams({ request, token: TOKEN }),
  });
  expect(await late.text()).toContain('over ten minutes');
});

test('percent signs in the state and the redirect address come back as they were sent', async () => {
  const server = await signInServer();
  const [redirect_uri, state] = [`${CALLBACK}/a%20b`, '%41 é%'];
  const { client_id } = await register(server, { redirect_uris: [redirect_uri] });
  const { headers } = await consent(authorizeAddress(server, client_id, { redirect_uri, state }));
  const { origin, pathname, searchParams } = new URL(headers.get('location'));
  expect([origin + pathname, searchParams.get('state')]).toEqual([redirect_uri, state]);
});

test('signing in needs no token, but an allowed Origin', async () => {
  const { url } = await httpServer(['--oauth']);
  const statusOf = async (path, init) => (await fetch(url + path, init)).status;
  const foreign = { method: 'POST', headers: { origin: 'https://other.example' } };
  expect([
    await statusOf('/.well-known/openid-configuration'),
    await statusOf('/token'),
    await statusOf('/consent', { method: 'POST', body: new URLSearchParams({ a: 'x'.repeat(200_000) }) }),
    ...(await Promise.all(
      ['/register', '/authorize', '/consent', '/token'].map((path) => statusOf(path, foreign)),
    )),
  ]).toEqual([404, 405, 413, 403, 403, 403, 403]);
});

test('a client with a secret has to show it', async () => {
  const server = await signInServer();
  const { client_id, client_secret } = await register(server, { token_endpoint_auth_method: undefined });
  const { redeem } = await beginSignIn(server, client_id);
  expect([await redeem(), await redeem({ client_secret })]).toMatchObject([
    { error: 'invalid_client' },
    { token_type: 'Bearer' },
  ]);
});

test('a registration is bounded, and keeps only addresses that are safe', async () => {
  const server = await signInServer();
  const long = Array.from({ length: 40 }, (_, at) => `https://chat.example/${'x'.repeat(40)}${at}`);
  for (const redirect_uris of [
    [],
    ['http://chat.example/'],
    ['javascript:alert(1)'],
    [`${CALLBACK}#x`],
    ['https://a@chat.example/'],
    long,
  ])
    expect((await register(server, { redirect_uris })).error).toBe('invalid_client_metadata');
  expect(await register(server, { client_name: 'x'.repeat(200_000) })).toMatchObject({
    error_description: 'The body is over 100 kB',
  });
  const kept = await register(server, {
    client_name: `a\n\u202e${'é'.repeat(9000)}`,
    redirect_uris: ['app://x', CALLBACK],
  });
  expect(kept).toMatchObject({
    client_name: expect.stringMatching(/^a <U\+202E>é{70}$/),
    redirect_uris: [CALLBACK],
  });
  expect(kept.client_id.length).toBeLessThan(600);
});

test('a bad request gets a page that says why, and no redirect that the person has not chosen', async () => {
  const server = await signInServer();
  const { client_id } = await register(server);
  const pageFor = async (more) => {
    const response = await fetch(authorizeAddress(server, client_id, more), { redirect: 'manual' });
    return `${response.status} ${await response.text()}`;
  };
  expect(await pageFor({ redirect_uri: 'http://127.0.0.1:4711/callback' })).toMatch(/^200 /);
  for (const [more, why] of [
    [{ client_id: 'unknown' }, /Remove the connector/],
    [{ redirect_uri: 'http://127.0.0.1:9/other' }, /Unregistered redirect_uri/],
    [
      { code_challenge: undefined },
      /S256.*href="http:\/\/127.0.0.1:9\/callback\?error=invalid_request.*state=s.*iss=/s,
    ],
    [{ code_challenge_method: 'plain' }, /S256/],
    [{ resource: 'https://other.example/mcp' }, /resource must be/],
  ]) {
    const page = await pageFor(more);
    expect([page.slice(0, 3), page.includes('<form'), why.test(page)]).toEqual(['400', false, true]);
  }
});

test('a flood of wrong tokens does not keep the right one out, and none is logged', async () => {
  const server = await signInServer();
  const address = authorizeAddress(server, (await register(server)).client_id);
  const tries = Array.from({ length: 60 }, (_, at) =>
    consent(address, at === 40 ? ` ${TOKEN}\n` : 'a-guess'),
  );
  expect((await Promise.all(tries)).map(({ status }) => status)).toEqual(
    tries.map((_, at) => (at === 40 ? 303 : 403)),
  );
  expect(JSON.stringify(server.log)).not.toMatch(/a-guess|test-token/);
});

/** A client's own web server, on loopback. */
async function documentServer() {
  const tls = certificate();
  const server = createTlsServer(tls, ({ url: path }, response) => {
    const document = { client_id: url + path, client_name: 'Chat', redirect_uris: [CALLBACK] };
    if (path === '/moved') response.writeHead(302, { location: '/client.json' }).end();
    else if (path === '/large') response.end(JSON.stringify(document).padEnd(20_000));
    else if (path === '/slow') response.write('{');
    else
      response.end(
        JSON.stringify(path === '/other' ? { ...document, client_id: `${url}/client.json` } : document),
      );
  });
  const seen = { connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `https://127.0.0.1:${server.address().port}`;
  return { url, seen, agent: new Agent({ ca: tls.cert }) };
}

test('a client signs in with a metadata document, if that is small, quick, unmoved and its own', async () => {
  const { url, agent } = await documentServer();
  const server = await signInServer({ fetchDocument: documentFetcher(() => {}, agent) });
  const { access_token } = await (await beginSignIn(server, `${url}/client.json`)).redeem();
  expect(await server.clientOf(access_token)).toMatchObject({ name: 'Chat' });
  const ids = ['/moved', '/large', '/slow', '/other', '/', '/a/../client.json'].map((path) => url + path);
  const responses = await Promise.all(ids.map((id) => fetch(authorizeAddress(server, id))));
  expect(responses.map(({ status }) => status)).toEqual(ids.map(() => 400));
});

test('no metadata document is fetched from a private address', async () => {
  const { url, seen } = await documentServer();
  const server = await httpServer(['--oauth']);
  for (const start of [
    'https://127.0.0.1',
    'https://localhost',
    'https://[::ffff:7f00:1]',
    'https://2130706433',
    'http://127.0.0.1',
  ])
    expect((await fetch(authorizeAddress(server, `${start}:${new URL(url).port}/client.json`))).status).toBe(
      400,
    );
  expect(seen.connections).toBe(0);
  await expect.poll(() => server.log.filter(({ message }) => /private IP/.test(message)).length).toBe(3);
});

test('an access token calls the tool under its own name, and can neither open the page nor approve', async () => {
  const { env, cwd, files, history, shuck } = owner();
  const server = await httpServer(['--oauth'], env);
  const token = await accessToken(server);
  const onElicit = () => ({ action: 'accept', content: { approve: true } });
  for (const kind of ['current /mcp', 'older /sse']) {
    const { run } = await connect(kind, { ...server, token, onElicit });
    expect((await run({ command: 'echo', args: ['hi'] })).stdout).toBe('hi\n');
    expect((await run({ command: 'touch', args: ['asked'], cwd, timeout_secs: 1 })).note).toContain(
      `${server.url}/#approvals`,
    );
  }
  const { run } = await connect('older /mcp', { ...server, token });
  await run({ command: 'cat', name: 'a' });
  expect((await run({ session_id: 'a', ask_user: 'Look' })).user_url).toBe(`${server.url}/#terminal=a`);
  expect(files()).toEqual(['keep']);
  expect((await (await visit(`${server.url}/#key=${token}`)).next('refused')).takesToken).toBe(true);
  expect((await history()).map(({ caller }) => caller)).toEqual(Array(3).fill('oauth:Chat'));
  expect((await shuck(['--history', '--grep', 'Chat'])).stdout).toMatch(/ by Chat\n.* echo hi\n/);
  expect(server.log.filter(({ event }) => event === 'call').map(({ client }) => client)).toEqual(
    Array(6).fill('Chat'),
  );
});

test('it is off unless asked for, and needs a token that cannot be guessed', async () => {
  const { url } = await httpServer();
  const response = await fetch(`${url}/.well-known/oauth-authorization-server`);
  expect([response.status, response.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
  expect(
    (await shuck(['--mcp-http', '--port', '0', '--oauth'], { env: { SHUCK_TOKEN: 'short' } })).stderr,
  ).toContain('at least 16 characters');
});
