/** The process that keeps a user's named terminals. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isRunAs, startDaemon, takeLock } from './daemon.js';
import { allMethods } from './responder.js';
import { hostSocket, socketFolder } from './socket-folder.js';
import { serveSocket } from './socket-server.js';

const ROLE = 'shuck-host';
const EMPTY_MS = 60_000;
const CHECK_MS = 1000;

export const startHost = (): void => startDaemon(import.meta.url, ROLE);

async function serveAsHost(): Promise<void> {
  const folder = socketFolder(true);
  if (!takeLock(join(folder, 'host.lock'))) return;
  const path = hostSocket(folder);
  const host = new (await import('../sessions/local-host.js')).LocalHost();
  const isEmpty = (): boolean => host.registry.all.length === 0 && !server.isBusy;

  async function leave(): Promise<void> {
    clearInterval(timer);
    await server.close();
    // Output files stay for their callers, until they expire.
    await host.registry.removeAll();
    process.exit(0);
  }

  const server = await serveSocket(path, allMethods(host), () => {
    if (isEmpty()) setImmediate(leave);
    const names = host.registry.all.map(({ id }) => id).join(', ');
    return names
      ? `The host (process ${process.pid}) belongs to another version of shuck, and still holds: ${names}. Go on with that version, or close them with it. To use this version meanwhile, set SHUCK_HOME to another folder`
      : 'The host belonged to another version of shuck. It held no terminal, and has left. Try again';
  });
  let neededAt = performance.now();
  const timer = setInterval(() => {
    if (!isEmpty() || host.registry.kept.length > 0) neededAt = performance.now();
    // With its socket gone, nobody could ever reach or close its terminals.
    if (performance.now() - neededAt >= EMPTY_MS || !existsSync(path)) void leave();
  }, CHECK_MS);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.once(signal, leave);
}

if (isRunAs(import.meta.url, ROLE)) void serveAsHost();
