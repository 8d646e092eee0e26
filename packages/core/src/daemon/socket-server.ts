import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { encode } from './protocol.js';
import { type Methods, Responder } from './responder.js';

export interface SocketServer {
  /** A call is being served. */
  readonly isBusy: boolean;
  /** Tells each caller that no call of theirs was started, if that is so, and removes the socket. */
  close(): Promise<void>;
}

/** Whoever calls this must be the only process that could be listening on `path`. */
export async function serveSocket(
  path: string,
  methods: Methods,
  onOtherVersion: () => string,
): Promise<SocketServer> {
  const callers = new Map<Socket, Responder>();
  let isClosed = false;
  const server = createServer((socket) => {
    const responder = new Responder(methods, (text) => socket.writable && socket.write(text), onOtherVersion);
    callers.set(socket, responder);
    socket.setEncoding('utf8').on('error', () => {});
    socket.on('data', (piece: string) => {
      try {
        if (!isClosed) responder.receive(piece);
      } catch {
        socket.destroy();
      }
    });
    socket.on('close', () => {
      callers.delete(socket);
      responder.cancelAll();
    });
  });
  rmSync(path, { force: true });
  await once(server.listen(path), 'listening');
  // A caller that cannot be accepted, for want of descriptors, is no reason to end the terminals.
  server.on('error', () => {});
  return {
    get isBusy() {
      return [...callers.values()].some(({ isBusy }) => isBusy);
    },
    async close() {
      isClosed = true;
      server.close();
      for (const [socket, responder] of callers)
        socket.end(responder.isBusy ? '' : encode({ type: 'bye' })).unref();
      await new Promise(setImmediate);
    },
  };
}
