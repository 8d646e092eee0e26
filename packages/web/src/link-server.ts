/**
 * A link has to work for as long as its terminal lives, which may be longer than the command or the server
 * that gave it out. So links are served by a process of their own, which leaves when no terminal or page is open.
 */
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { ShuckError } from '@shuck/core';
import {
  connectTo,
  isRunAs,
  listenAt,
  ownershipOf,
  socketFolder,
  startDaemon,
  takeLock,
  UserTerminals,
} from '@shuck/core/sharing';
import { servePage } from './serve.js';

const ROLE = 'shuck-links';
const START_LIMIT_MS = 10_000;
const RESTART_MS = 2500;
const CHECK_MS = 1000;
const CHECKS_PER_LIST = 5;
const EMPTY_MS = 15_000;

/** The address is asked for on a private socket, since a port that was noted down may have passed to someone else. */
const socketIn = (folder: string): string => join(folder, 'links.sock');

/** The link that opens the terminal with this key. */
export async function linkTo(key: string): Promise<string> {
  const path = socketIn(socketFolder(true));
  const deadline = performance.now() + START_LIMIT_MS;
  for (let restartAt = 0; performance.now() < deadline; await sleep(20)) {
    const url = await text(connectTo(path)).catch(() => '');
    if (url) return `${url}/#key=${key}`;
    if (performance.now() < restartAt) continue;
    startDaemon(import.meta.url, ROLE);
    restartAt = performance.now() + RESTART_MS;
  }
  throw new ShuckError(
    'SPAWN_FAILED',
    'The page for the link could not be started. The user can still run: shuck --attach NAME',
  );
}

async function serveLinks(): Promise<void> {
  const folder = socketFolder(true);
  if (!takeLock(join(folder, 'links.lock'))) return;
  const host = new UserTerminals();
  const { url, isViewed } = await servePage({ host });
  const path = socketIn(folder);
  let neededAt = performance.now();
  const server = createServer((socket) => {
    neededAt = performance.now();
    socket.on('error', () => {}).end(url);
  });
  await listenAt(server, path);
  const isOwn = ownershipOf(path);
  const noteNeeded = (): void => {
    neededAt = performance.now();
  };
  for (let checks = 1; isOwn() && performance.now() - neededAt < EMPTY_MS; checks++) {
    await sleep(CHECK_MS);
    if (isViewed()) noteNeeded();
    if (
      checks % CHECKS_PER_LIST === 0 &&
      (await host.list({ onMissing: noteNeeded }).catch(() => [])).length > 0
    )
      noteNeeded();
  }
  if (isOwn()) server.close();
  process.exit(0);
}

if (isRunAs(import.meta.url, ROLE)) void serveLinks();
