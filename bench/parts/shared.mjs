import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { cpuMs, inTurns } from '../measure.mjs';
import { BIN, withServer } from '../stdio-client.mjs';
import { row } from '../table.mjs';
import { pythonTurn } from '../work.mjs';

async function closeAll(server) {
  const { terminals } = await server.call({ list: true });
  await Promise.all(terminals.map(({ session_id }) => server.call({ session_id, keep_open: false })));
}

export const named = () =>
  withServer(async (server) => {
    const [hosted, own] = await inTurns(400, await pythonTurn(server, 'py'), await pythonTurn(server));
    row('a turn in a named terminal, through the host', hosted, {
      beside: 'in process',
      floor: own,
      adds: 1,
    });
    const host = Number(
      (await server.call({ session_id: 'py', input: '__import__("os").getppid()' })).stdout,
    );
    for (let count = 1; count < 50; count++) await server.call({ command: 'sh', name: `sh${count}` });
    await sleep(11_000);
    const before = cpuMs(host);
    await sleep(10_000);
    row('an idle host with 50 terminals', (cpuMs(host) - before) / 100, { unit: '% of a core', most: 1 });
    await closeAll(server);
  });

/** Watches a terminal as the page does. */
async function viewerOf(link, id) {
  const { origin, hash } = new URL(link);
  const socket = new WebSocket(`${origin.replace('http', 'ws')}/socket`, { origin });
  const send = (message) => socket.send(JSON.stringify(message));
  let onText = () => {};
  socket.on('message', (data) => {
    const { update, wantsReceipt } = JSON.parse(data);
    if (wantsReceipt) send({ type: 'taken' });
    if (update?.text !== undefined) onText();
  });
  const textAfter = (message) =>
    new Promise((resolve) => {
      onText = resolve;
      send(message);
    });
  await once(socket, 'open');
  send({ type: 'hello', key: hash.replace('#key=', '') });
  await textAfter({ type: 'watch', id });
  return {
    press: (text) => textAfter({ type: 'act', action: { type: 'keys', text } }),
    leave: () => socket.terminate(),
  };
}

export const viewers = () =>
  withServer(async (server) => {
    const [watched, alone] = [await pythonTurn(server, 'watched'), await pythonTurn(server, 'alone')];
    await server.call({ command: 'bash', args: ['--norc'], name: 'typed' });
    const page = spawn(process.execPath, [BIN, '--web'], { stdio: ['ignore', 'pipe', 'ignore'] });
    process.once('exit', () => page.kill());
    const link = String(await once(page.stdout, 'data')).trim();
    const typist = await viewerOf(link, 'typed');
    const [echo] = await inTurns(
      200,
      () => typist.press('x'),
      () => typist.press('\x7f'),
    );
    row("a key's echo, back at the viewer's socket", echo, { most: 5 });
    typist.leave();
    const five = await Promise.all(Array.from({ length: 5 }, () => viewerOf(link, 'watched')));
    const [value, floor] = await inTurns(400, watched, alone);
    row('a turn with five viewers', value, { beside: 'with none', floor, ratio: 1.25 });
    for (const viewer of five) viewer.leave();
    page.kill();
    await closeAll(server);
  });
