/** The process that keeps a user's named terminals. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isRunAs, startDaemon, takeLock } from './daemon.js';
import { writeLog } from './host-log.js';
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
  writeLog('started', { afterKill: existsSync(path) || undefined });
  const { LocalHost, loadAll } = await import('../sessions/local-host.js');
  await loadAll();
  const host = new LocalHost({ log: writeLog });
  const isEmpty = (): boolean => host.registry.all.length === 0 && !server.isBusy;
  let isLeaving = false;

  async function leave(reason: string): Promise<void> {
    if (isLeaving) return;
    isLeaving = true;
    clearInterval(timer);
    // A home that was made anew has another host's log in it.
    if (server.isReachable) writeLog('leaving', { reason });
    else host.registry.log = undefined;
    try {
      await server.close();
      // Output files stay for their callers, until they expire.
      await host.registry.removeAll();
    } finally {
      process.exit(0);
    }
  }

  const server = await serveSocket(path, allMethods(host), () => {
    if (isEmpty()) setImmediate(leave, 'another version called');
    const names = host.registry.all.map(({ id }) => id).join(', ');
    return names
      ? `The host (process ${process.pid}) belongs to another version of shuck, and still holds: ${names}. Go on with that version, or close them with it. To use this version meanwhile, set SHUCK_HOME to another folder`
      : 'The host belonged to another version of shuck. It held no terminal, and has left. Try again';
  });
  let neededAt = performance.now();
  const timer = setInterval(() => {
    if (!isEmpty() || host.registry.kept.length > 0) neededAt = performance.now();
    // With its socket gone, nobody could ever reach or close its terminals.
    if (performance.now() - neededAt >= EMPTY_MS || !server.isReachable) void leave('it was not needed');
  }, CHECK_MS);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => leave(signal));
  // This fault is no one terminal's, and ending them all would be the greater harm.
  process.on('uncaughtException', (error) => writeLog('fault', { error }));
}

if (isRunAs(import.meta.url, ROLE))
  serveAsHost().catch((error) => {
    writeLog('failed to start', { error });
    process.exit(1);
  });
