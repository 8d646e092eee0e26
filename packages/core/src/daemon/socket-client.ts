import { connect } from 'node:net';
import { ShuckError } from '../errors.js';
import { RemoteHost } from './remote-host.js';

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

export function dial(path: string): Promise<Dialled> {
  return new Promise((resolve, reject) => {
    const socket = connect(path).setEncoding('utf8');
    // An idle connection must not keep a program from ending.
    const host = new RemoteHost(
      (text) => socket.write(text),
      (isBusy) => socket[isBusy ? 'ref' : 'unref'](),
    );
    socket.on('connect', () => resolve({ host, end: () => socket.end() }));
    socket.on('data', (piece: string) => {
      try {
        host.receive(piece);
      } catch {
        socket.destroy();
      }
    });
    socket.on('close', () => host.fail(lost()));
    socket.on('error', ({ code, message }: NodeJS.ErrnoException) => {
      if (code === 'ENOENT') resolve('absent');
      else if (code === 'ECONNREFUSED' || code === 'ECONNRESET' || code === 'ENOTSOCK') resolve('dead');
      else reject(new ShuckError('SPAWN_FAILED', `shuck's host cannot be reached: ${message}`));
    });
  });
}
