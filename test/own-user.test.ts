import { once } from 'node:events';
import { connect as connectTo, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { userOfConnection as byLsof } from '../packages/core/src/os/darwin/tools.js';
import { system } from '../packages/core/src/os/system.js';
import { connect, execute, httpServer } from './support/binary.js';
import { visit } from './support/page.js';
import { needing, pathOf } from './support/programs.js';

const NOBODY = 65_534;
const asRoot = process.getuid() === 0 ? needing('python3') : test.skip;

/** It sends this text as another user, and prints the answer up to `end`. */
const SEND = `
import os, socket, sys
os.setuid(${NOBODY})
link = socket.socket()
link.connect(("127.0.0.1", int(sys.argv[1])))
link.sendall(sys.stdin.buffer.read())
got = b""
while sys.argv[2].encode() not in got: got += link.recv(9999) or sys.argv[2].encode()
print(got.decode("latin1"))`;
const asNobody = async ({ url }, input, end) =>
  (await execute('python3', ['-c', SEND, new URL(url).port, end], { input })).stdout;

asRoot('with no token, another user can neither call nor open a link', async () => {
  const server = await httpServer([], { SHUCK_TOKEN: '' });
  const { run } = await connect('current /mcp', server);
  await run({ command: 'cat', name: 'a' });
  const { user_url } = await run({ session_id: 'a', ask_user: 'Look' });
  const { host, hash } = new URL(user_url);
  expect(await asNobody(server, `GET /sse HTTP/1.1\r\nHost: ${host}\r\n\r\n`, '}}')).toMatch(
    /^HTTP\S+ 403.*only its own user/s,
  );
  const hello = Buffer.from(JSON.stringify({ type: 'hello', key: hash.replace('#key=', '') }));
  const upgrade = `GET /socket HTTP/1.1\r\nHost: ${host}\r\nOrigin: http://${host}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${'A'.repeat(22)}==\r\n\r\n`;
  const frame = Buffer.concat([
    Buffer.from(upgrade),
    Buffer.of(0x81, 0x80 | hello.length, 0, 0, 0, 0),
    hello,
  ]);
  expect(await asNobody(server, frame, '}')).toContain('"isOtherUser":true');
  expect((await (await visit(user_url)).next('welcome')).scope).toBe('one');
});

needing('lsof')('both systems name the user of a connection, and none for one that is closed', async () => {
  const server = createServer({ allowHalfOpen: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connectTo(server.address().port, '127.0.0.1');
  const [accepted] = await once(server, 'connection');
  onTestFinished(() => server.close() && accepted.destroy());
  const ends = [{ address: accepted.remoteAddress, port: accepted.remotePort }, server.address()];
  const users = () => Promise.all([system.userOfConnection(...ends), byLsof(...ends, pathOf('lsof'))]);
  await expect.poll(users, { timeout: 60_000 }).toEqual([process.getuid(), process.getuid()]);
  await once(client.destroy(), 'close');
  expect(await users()).toEqual([undefined, undefined]);
});
