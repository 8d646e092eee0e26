import { createInterface } from 'node:readline';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AUTH, BIN, connect, httpServer } from '../../../test/support/binary.js';
import { daemon } from '../../../test/support/services.js';
import { eventually } from '../../../test/support/system.js';

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const HEADERS = {
  ...AUTH,
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
};

/** JSON text for a member of a message: fit, of any other kind, nested too deep, or no JSON at all. */
const member = (...fit) =>
  fc.oneof(
    { arbitrary: fc.constantFrom(...fit), weight: 4 },
    fc.json({ maxDepth: 3 }),
    fc.constantFrom(nested(70), nested(5000), '{', 'nul'),
  );
const FIELDS = ['args', 'keys', 'env', 'view', 'rows', 'answers', '__proto__', 'list', 'grep', 'stop_on'];
const callWith = fc
  .tuple(fc.constantFrom(...FIELDS), member('1'))
  .map(([name, value]) => `{"name":"shuck_run","arguments":{"${name}":${value}}}`);
const members = fc.record({
  jsonrpc: member('"2.0"'),
  method: member('"ping"', '"tools/call"', '"tools/list"'),
  params: fc.oneof(
    member('{}'),
    callWith,
    member('{}').map((value) => `{"_meta":${value}}`),
  ),
});
const MESSAGES = fc
  .sample(members, { seed: 4, numRuns: 300 })
  .map(
    ({ jsonrpc, method, params }, id) =>
      `{"id":${id},"jsonrpc":${jsonrpc},"method":${method},"params":${params}}`,
  );

test('on stdio every request with an id is answered, however malformed, and the server lives', async () => {
  const child = daemon(process.execPath, [BIN, '--mcp-stdio'], { stdio: ['pipe', 'pipe', 'ignore'] });
  const replies = new Map();
  createInterface({ input: child.stdout }).on('line', (line) =>
    replies.set(JSON.parse(line).id, JSON.parse(line)),
  );
  const deep = `{"jsonrpc":"2.0","id":"deep","method":"ping","params":{"a":${nested(63)}}}`;
  const last = `{"jsonrpc":"2.0","id":"last","method":"ping","params":{"a":${nested(62)},"b":"${'['.repeat(99)}"}}`;
  child.stdin.write(`${[...MESSAGES, `{"id":${nested(5000)}}`, deep, last].join('\r\n')}\n`);
  await eventually(() => replies.size === MESSAGES.length + 2);
  expect([replies.get('deep').error.message, replies.get('last').result]).toEqual([
    expect.stringContaining('more than 64 deep'),
    {},
  ]);
});

test('over HTTP none is a server error, on either transport, and an open terminal lives', async () => {
  const server = await httpServer();
  const { run } = await connect('current /mcp', server);
  const { session_id } = await run({ command: 'cat', keep_open: true });
  const stream = (await fetch(`${server.url}/sse`, { headers: AUTH })).body.getReader();
  const [, messages] = /data: (.*)/.exec(Buffer.from((await stream.read()).value));
  for (const path of ['/mcp', messages]) {
    const post = async (body) => {
      const response = await fetch(server.url + path, { method: 'POST', headers: HEADERS, body });
      await response.text();
      return response.status;
    };
    for (const body of MESSAGES)
      expect([body, await post(body)]).toEqual([body, expect.toBeOneOf([200, 202, 400, 404])]);
    expect(await post(`{"jsonrpc":"2.0","id":${nested(5000)},"method":"ping"}`)).toBe(400);
  }
  await stream.cancel();
  expect((await run({ session_id, input: 'on\n' })).stdout).toBe('on\n');
});

test('what clients add or fill in with 0 is left out, and a misspelt field is still refused', async () => {
  const { run, call } = await connect('older stdio');
  expect(
    (
      await run({
        command: 'echo',
        wait_for_previous: true,
        rows: 0,
        timeout_secs: 0,
        from_line: 0,
        list: false,
        stop_on: [],
      })
    ).stdout,
  ).toBe('\n');
  expect((await call({ command: 'echo', rwos: 0 })).content[0].text).toContain('"rwos"');
});
