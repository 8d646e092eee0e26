/** Who is at the other end of a connection over loopback. */
import type { Socket } from 'node:net';
import { IS_WINDOWS } from './platform/platform.js';
import { system } from './system.js';

/** `unknown`: the system does not say. */
export type Peer = 'own' | 'other' | 'unknown';

const known = new WeakMap<Socket, Promise<Peer>>();

async function look({ remoteAddress, remotePort, localAddress, localPort }: Socket): Promise<Peer> {
  if (!remoteAddress || !remotePort || !localAddress || !localPort) return 'unknown';
  const ends = [
    { address: remoteAddress, port: remotePort },
    { address: localAddress, port: localPort },
  ] as const;
  if (IS_WINDOWS) return (await import('./windows/connections.js')).peerAt(...ends);
  // A table that changes while it is read may lack a row.
  const user = (await system.userOfConnection(...ends)) ?? (await system.userOfConnection(...ends));
  if (user === undefined) return 'unknown';
  return user === 0 || user === process.geteuid?.() ? 'own' : 'other';
}

/** root counts as this process's own user, since it could become that. */
export function peerOf(socket: Socket): Promise<Peer> {
  const peer = known.get(socket) ?? look(socket);
  known.set(socket, peer);
  return peer;
}
