// @module-tag long
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect as connectTo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AUTH, bash, connect, httpServer, shuck, TOKEN, untilGo } from '../../../test/support/binary.js';
import { visit } from '../../../test/support/page.js';
import { eventually, isAlive, pidsIn, scratch } from '../../../test/support/system.js';
import { createHostCheck } from '../src/transports/guard.js';
import { serveHttp } from '../src/transports/http.js';

const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

function statusOf(url, headers, body) {
  const json = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  return new Promise((resolve, reject) => {
    const options = { method: body ? 'POST' : 'GET', headers: { ...json, ...headers }, agent: false };
    request(url, options, (response) => resolve(response.destroy().statusCode))
      .on('error', reject)
      .end(body);
  });
}

test('each request gets the status that it deserves', async () => {
  const { url } = await httpServer(['--public-host', 'Shuck.example'], {
    RAILWAY_PUBLIC_DOMAIN: 'app.example',
  });
  for (const [status, path, headers, body] of [
    [200, '/health', { host: 'checker.example', origin: 'https://other.example' }],
    [200, '/mcp', AUTH, PING],
    [
      200,
      '/mcp/',
      { authorization: `bearer  ${TOKEN}`, host: 'SHUCK.example:443', origin: 'https://app.example' },
      PING,
    ],
    [401, '/mcp', {}, PING],
    [401, '/mcp', { authorization: `Bearer ${TOKEN}x` }, PING],
    [401, '/sse', {}],
    [401, '/messages?sessionId=a', {}, PING],
    [403, '/mcp', { ...AUTH, host: 'other.example' }, PING],
    [403, '/sse', { ...AUTH, origin: 'null' }],
    [403, '/mcp', { ...AUTH, origin: 'https://shuck.example.other.example' }, PING],
    [400, '/mcp', AUTH, '{"a"'],
    [400, '/mcp', AUTH, '[1]'],
    [413, '/mcp', { ...AUTH, 'content-length': 17 * 2 ** 20 }, '{'],
    [415, '/mcp', { ...AUTH, 'content-type': 'text/plain' }, PING],
    [404, '/messages?sessionId=a', AUTH, PING],
    [405, '/sse', AUTH, PING],
    [200, '/mcp', AUTH, PING.padEnd(15 * 2 ** 20)],
    [200, '/', {}],
    [403, '/', { host: 'other.example' }],
    [403, '/nowhere', { ...AUTH, host: 'other.example' }],
    [401, '/nowhere', {}],
    [404, '/nowhere', AUTH],
  ]) {
    expect([path, headers, await statusOf(url + path, headers, body)]).toEqual([path, headers, status]);
  }
});

test('a DELETE that has the type of JSON and no body is not taken for a bad message', async () => {
  const { url } = await httpServer();
  const headers = { ...AUTH, 'content-type': 'application/json' };
  expect((await fetch(`${url}/mcp`, { method: 'DELETE', headers })).status).toBe(405);
});

test('an upgrade that is refused loses its connection', async () => {
  const { port } = new URL((await httpServer()).url);
  for (const host of ['other.example', `localhost:${port}`]) {
    const socket = connectTo(port, '127.0.0.1');
    const headers = [
      `host: ${host}`,
      'origin: http://localhost:1',
      'connection: upgrade',
      'upgrade: websocket',
    ];
    socket.write(`GET /socket HTTP/1.1\r\n${headers.join('\r\n')}\r\n\r\n`);
    expect(await text(socket)).toMatch(/^HTTP\/1.1 403/);
  }
});

test('a server on a network may be called by address, and one on loopback may not', () => {
  const ask = (host) => createHostCheck({ host, token: TOKEN, publicHosts: [] })({ host: '192.0.2.1:3000' });
  expect([ask('0.0.0.0'), ask('127.0.0.1')]).toEqual([undefined, expect.stringContaining('Host header')]);
});

test.each([
  [['--host', '0.0.0.0'], {}, /SHUCK_TOKEN.*openssl rand/],
  [['--public-host', 'shuck.example'], {}, /SHUCK_TOKEN/],
  [[], { PORT: 'eighty' }, /: PORT must be/],
  [[], { SHUCK_MAX_SESSIONS: '-1' }, /SHUCK_MAX_SESSIONS must be/],
  [[], { SHUCK_ALLOW_COMMANDS: ' ' }, /SHUCK_ALLOW_COMMANDS is empty/],
  [['--timeout', '0'], {}, /--timeout must be/],
])('with %j and %j it refuses to start', async (flags, env, message) => {
  const result = await shuck(['--mcp-http', ...flags], { env: { SHUCK_TOKEN: ' ', ...env } });
  expect(result).toMatchObject({ status: 125, stderr: expect.stringMatching(message) });
});

test('the log has a line for each call, and no secret', async () => {
  const server = await httpServer([], { SHUCK_ALLOW_COMMANDS: 'bash, nope', SHUCK_ALLOW_ENV: 'A' });
  const { run, call } = await connect('current /mcp', server);
  const { stdout } = await run(
    bash('env; cat # secret', { input: 'secret\n', env: { A: 'secret' }, answers: { a: 'secret' } }),
  );
  await call({ command: 'mysql -psecret\n{"forged": 1}' });
  await eventually(() => server.log.length === 5);
  expect(server.log).toMatchObject([
    { event: 'warning', message: expect.stringContaining('nope') },
    { event: 'warning', message: expect.stringContaining('no sandbox') },
    { event: 'listening' },
    { event: 'call', program: 'bash', outcome: 'exited', exit_code: 0, duration_ms: expect.any(Number) },
    { event: 'call', program: 'mysql', outcome: 'refused', code: 'NOT_ALLOWED' },
  ]);
  expect(JSON.stringify(server.log)).not.toContain('secret');
  expect(JSON.stringify(server.log) + stdout).not.toContain(TOKEN);
});

test('arguments are logged on request', async () => {
  const server = await httpServer([], { SHUCK_LOG_ARGS: 'True' });
  await (await connect('older /mcp', server)).run({ command: 'echo', args: ['hi'] });
  await eventually(() => server.log.at(-1).args?.[0] === 'hi');
});

test("the refusal at the limit keeps other clients' ids to itself", async () => {
  const { run, call } = await connect('current /mcp', await httpServer(['--max-sessions', '1']));
  const { session_id } = await run({ command: 'cat', keep_open: true });
  const [{ text }] = (await call({ command: 'cat', keep_open: true })).content;
  expect(text).toContain('limit of 1');
  expect(text).not.toContain(session_id);
});

test('SIGTERM takes no more calls, lets one finish, and ends the rest', async () => {
  const server = await httpServer(['--grace', '3']);
  const [quick, slow] = [scratch(), scratch()];
  const { run, call } = await connect('older /mcp', server);
  await run(bash('echo $$ >>pids; cat', { cwd: slow, keep_open: true }));
  const [finishing, endless] = [run(untilGo(quick)), call(untilGo(slow))];
  const pids = [...(await pidsIn(quick)), ...(await pidsIn(slow, 2))];
  server.child.kill('SIGTERM');
  await eventually(() => server.log.some(({ event }) => event === 'stopping'));
  writeFileSync(join(quick, 'go'), '');
  await expect(run({ command: 'true' })).rejects.toThrow();
  expect((await finishing).exit_code).toBe(0);
  expect(await endless).toMatchObject({
    isError: true,
    content: [{ text: 'working\n' }, { text: expect.stringMatching(/^(?!.*Try again).*shutting down/s) }],
  });
  expect([await server.child.exited, pids.filter(isAlive)]).toEqual([[0, null], []]);
});

test('while calls finish, a page stays open and a request that was on its way gets 503', async () => {
  const server = await httpServer(['--grace', '60']);
  const cwd = scratch();
  const late = connectTo(new URL(server.url).port, '127.0.0.1');
  late.write('GET /health HTTP/1.1\r\n');
  const page = await visit(`${server.url}/#key=${TOKEN}`);
  const running = (await connect('older /mcp', server)).call(untilGo(cwd));
  await pidsIn(cwd);
  server.child.kill('SIGTERM');
  await eventually(() => server.log.some(({ event }) => event === 'stopping'));
  late.write('host: localhost\r\n\r\n');
  expect(await text(late)).toMatch(/^HTTP\/1.1 503.*shutting down/s);
  page.messages.length = 0;
  await page.next('heartbeat');
  server.child.kill('SIGTERM');
  expect([(await running).isError, await server.child.exited]).toEqual([true, [0, null]]);
});

test('a silent /sse stream gets a heartbeat', async () => {
  const { url, close } = await serveHttp({ port: 0, token: TOKEN });
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => close().finally(() => vi.useRealTimers()));
  let seen = '';
  for await (const chunk of (await fetch(`${url}/sse`, { headers: AUTH })).body) {
    seen += Buffer.from(chunk);
    if (seen.includes(': heartbeat')) break;
    if (seen.endsWith('\n\n')) vi.advanceTimersByTime(15_000);
  }
  expect(seen).toMatch(/^event: endpoint\n.*\n\n: heartbeat\n\n$/);
});

test('a client that does not read its /sse stream is refused more calls', async () => {
  const { url, log } = await httpServer();
  const [stream] = await once(request(`${url}/sse`, { headers: AUTH }).end(), 'response');
  onTestFinished(() => stream.destroy());
  const [opening] = await once(stream, 'data');
  stream.pause();
  const post = (body) => statusOf(url + /data: (.*)/.exec(opening)[1], AUTH, body);
  const large = { command: 'seq', args: ['2500000'], max_output_bytes: 2 ** 25 };
  const params = { name: 'shuck_run', arguments: large };
  expect(await post(JSON.stringify({ jsonrpc: '2.0', id: 2, method: 'tools/call', params }))).toBe(202);
  await expect.poll(() => log.at(-1).event, { timeout: 40_000 }).toBe('call');
  await eventually(async () => (await post(PING)) === 429);
});

test('a request that offers an upgrade to HTTP/2 is served as any other', async () => {
  const { url } = await httpServer();
  const headers = {
    connection: 'Upgrade',
    upgrade: 'h2c',
    authorization: `Bearer ${TOKEN}`,
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const status = await new Promise((done) =>
    request(`${url}/mcp`, { method: 'POST', headers }, ({ statusCode }) => done(statusCode)).end(
      '{"jsonrpc":"2.0","id":1,"method":"ping"}',
    ),
  );
  expect(status).toBe(200);
});
