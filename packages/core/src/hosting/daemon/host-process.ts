/** The process that keeps a user's named terminals. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Clock, every, systemClock } from '../../clock.js';
import { isRunAs, startDaemon, takeLock } from './daemon.js';
import { writeLog } from './host-log.js';
import { allMethods } from './responder.js';
import { hostSocket, socketFolder } from './socket-folder.js';
import { serveSocket } from './socket-server.js';

const ROLE = 'shuck-host';
const EMPTY_MS = 60_000;
const CHECK_MS = 1000;

export const startHost = (): void => startDaemon(import.meta.url, ROLE);

type Leave = (reason: string) => Promise<void>;

/** Gives the way to make it leave early, or nothing if another process is the host. */
export async function serveAsHost(clock: Clock, onLeft: () => void): Promise<Leave | undefined> {
  const folder = socketFolder(true);
  if (!takeLock(join(folder, 'host.lock'))) return undefined;
  const path = hostSocket(folder);
  writeLog('started', { afterKill: existsSync(path) || undefined });
  const { LocalHost, loadAll } = await import('../sessions/local-host.js');
  await loadAll(clock);
  const host = new LocalHost({ log: writeLog, clock });
  const isEmpty = (): boolean => host.registry.all.length === 0 && !server.isBusy;
  let isLeaving = false;

  async function leave(reason: string): Promise<void> {
    if (isLeaving) return;
    isLeaving = true;
    stopChecks();
    // A home that was made anew has another host's log in it.
    if (server.isReachable) writeLog('leaving', { reason });
    else host.registry.log = undefined;
    try {
      await server.close();
      // Output files stay for their callers, until they expire.
      await host.registry.removeAll();
    } finally {
      onLeft();
    }
  }

  function onOtherVersion(): string {
    if (isEmpty()) setImmediate(leave, 'another version called');
    const names = host.registry.all.map(({ id }) => id).join(', ');
    return names
      ? `The host (process ${process.pid}) belongs to another version of shuck, and still holds: ${names}. Go on with that version, or close them with it. To use this version meanwhile, set SHUCK_HOME to another folder`
      : 'The host belonged to another version of shuck. It held no terminal, and has left. Try again';
  }

  const server = await serveSocket(path, allMethods(host), onOtherVersion, clock);
  let neededAt = clock.now();
  const stopChecks = every(clock, CHECK_MS, () => {
    if (!isEmpty() || host.registry.kept.length > 0) neededAt = clock.now();
    // With its socket gone, nobody could ever reach or close its terminals.
    if (clock.now() - neededAt >= EMPTY_MS || !server.isReachable) void leave('it was not needed');
  });
  return leave;
}

async function main(): Promise<void> {
  const leave = await serveAsHost(systemClock, () => process.exit(0));
  if (!leave) return;
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => leave(signal));
  // This fault is no one terminal's, and ending them all would be the greater harm.
  process.on('uncaughtException', (error) => writeLog('fault', { error }));
}

if (isRunAs(import.meta.url, ROLE))
  main().catch((error) => {
    writeLog('failed to start', { error });
    process.exit(1);
  });
