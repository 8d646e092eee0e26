import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { every, systemClock } from '../../clock.js';
import { tryRead } from '../../descriptors.js';
import { ShuckError } from '../../errors.js';
import { encode } from './protocol.js';
import { RemoteHost } from './remote-host.js';
import { connectTo } from './socket-address.js';

const CHECK_MS = 1000;
const SILENT_CHECKS = 4;
/** A named pipe is busy while other callers have taken all that its server has made ready. */
const MOST_TRIES = 100;
const BUSY_MS = 20;

export interface HostSocket {
  host: RemoteHost;
  end(): void;
}

/** `absent`: there is no socket. `dead`: there is one, and nobody listens on it. */
export type Dialled = HostSocket | 'absent' | 'dead';

const lost = (): ShuckError =>
  new ShuckError(
    'NO_SESSION',
    'The process that held this terminal has ended, and the terminal with it. Some of the input may have been typed',
  );

/** A stdio server's socket has its process in its name, and the host has written its own into its lock. */
function stalled(path: string): ShuckError {
  const server = /server-(\d+)\.sock$/.exec(path)?.[1];
  const pid = server ?? tryRead(() => readFileSync(join(dirname(path), 'host.lock'), 'utf8').trim());
  const who = `${server ? 'A stdio server of shuck' : "shuck's host"}${pid ? ` (process ${Number(pid)})` : ''}`;
  return new ShuckError(
    'SPAWN_FAILED',
    `${who} has not answered for ${(SILENT_CHECKS * CHECK_MS) / 1000} seconds. If it is stopped, kill -CONT wakes it. ` +
      'It will not begin this call later, but it may have begun before: read the terminal before you send input again',
  );
}

export function dial(path: string, triesLeft: number = MOST_TRIES): Promise<Dialled> {
  return new Promise((resolve, reject) => {
    const socket = connectTo(path).setEncoding('utf8');
    // Checks are counted, and not time, since this process may have been the one that stood still.
    let silentChecks = 0;
    let stopChecks: (() => void) | undefined;
    const check = (): void => {
      if (++silentChecks < SILENT_CHECKS) socket.write(encode({ type: 'ping' }));
      else {
        host.giveUp(stalled(path));
        socket.destroy();
      }
    };
    const onBusy = (isBusy: boolean): void => {
      // An idle connection must not keep a program from ending.
      socket[isBusy ? 'ref' : 'unref']();
      if (!isBusy) stopChecks?.();
      if (!stopChecks) silentChecks = 0;
      stopChecks = isBusy ? (stopChecks ?? every(systemClock, CHECK_MS, check)) : undefined;
    };
    const host: RemoteHost = new RemoteHost((text) => socket.write(text), onBusy);
    socket.on('connect', () => resolve({ host, end: () => socket.end() }));
    socket.on('data', (piece: string) => {
      silentChecks = 0;
      try {
        host.receive(piece);
      } catch {
        socket.destroy();
      }
    });
    socket.on('close', () => host.fail(lost()));
    socket.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      if (code === 'EBUSY' && triesLeft > 1) setTimeout(() => resolve(dial(path, triesLeft - 1)), BUSY_MS);
      else if (code === 'ENOENT') resolve('absent');
      else if (code === 'ECONNREFUSED' || code === 'ECONNRESET' || code === 'ENOTSOCK') resolve('dead');
      else reject(new ShuckError('SPAWN_FAILED', `shuck's host cannot be reached: ${message}`));
    });
  });
}
