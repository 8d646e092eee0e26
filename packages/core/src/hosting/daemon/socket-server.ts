import { createServer, type Socket } from 'node:net';
import { type Clock, sleep, systemClock } from '../../clock.js';
import { ownershipOf } from './daemon.js';
import { encode } from './protocol.js';
import { type Methods, Responder } from './responder.js';
import { listenAt } from './socket-address.js';

const FLUSH_LIMIT_MS = 1000;

export interface SocketServer {
  /** A call is being served. */
  readonly isBusy: boolean;
  /** Its socket has been neither deleted nor replaced. */
  readonly isReachable: boolean;
  /** Ends the calls under way with what they have, tells each caller that no other was started, and removes the socket. */
  close(): Promise<void>;
}

/** Whoever calls this must be the only process that could be listening on `path`. */
export async function serveSocket(
  path: string,
  methods: Methods,
  onOtherVersion: () => string,
  clock: Clock = systemClock,
): Promise<SocketServer> {
  const callers = new Map<Socket, Responder>();
  let isClosed = false;
  const server = createServer((socket) => {
    const responder = new Responder(
      methods,
      (text) => socket.writable && socket.write(text),
      onOtherVersion,
      clock,
    );
    callers.set(socket, responder);
    socket.setEncoding('utf8').on('error', () => responder.cancelAll());
    socket.on('data', (piece: string) => {
      try {
        if (!isClosed) responder.receive(piece);
      } catch {
        socket.destroy();
      }
    });
    socket.on('end', () => responder.cancelAll());
    socket.on('close', () => {
      callers.delete(socket);
      responder.cancelAll();
    });
  });
  await listenAt(server, path);
  // A caller that cannot be accepted, for want of descriptors, is no reason to end the terminals.
  server.on('error', () => {});
  const isOwn = ownershipOf(path);
  return {
    get isReachable() {
      return isOwn();
    },
    get isBusy() {
      return [...callers.values()].some(({ isBusy }) => isBusy);
    },
    async close() {
      isClosed = true;
      if (isOwn()) server.close();
      else server.unref();
      await Promise.all([...callers.values()].map((responder) => responder.cutAll()));
      const ending = [...callers].map(
        ([socket, { isBusy }]) =>
          new Promise<void>((done) => socket.end(isBusy ? '' : encode({ type: 'bye' }), done).unref()),
      );
      await Promise.race([Promise.all(ending), sleep(clock, FLUSH_LIMIT_MS, { unref: true })]);
    },
  };
}
