import { IncomingMessage } from 'node:http';
import type { FastifyInstance } from 'fastify';

/** For a request to arrive. Its answer may take as long as a call does. */
const RECEIVE_LIMIT_MS = 120_000;
const MAX_SOCKET_MESSAGE_BYTES = 1024 * 1024;

/** Some clients offer an upgrade to HTTP/2 with each request. Node would take all of those for the page's socket. */
class Request extends IncomingMessage {
  get upgrade(): boolean {
    return (
      this.url === '/socket' &&
      this.headers.upgrade?.toLowerCase() === 'websocket' &&
      /upgrade/i.test(this.headers.connection ?? '')
    );
  }

  set upgrade(_offered: boolean) {}
}

/** A server that can carry the page's socket, and has no route yet. Closing it cuts every connection. */
export async function createApp(): Promise<FastifyInstance> {
  // Loaded here, since asking for a link imports this package too.
  // package.json holds fastify's light-my-request at 6.6, since later ones do not install cleanly on Node 20.
  const { fastify } = await import('fastify');
  const app = fastify({
    http: { IncomingMessage: Request },
    routerOptions: { ignoreTrailingSlash: true },
    requestTimeout: RECEIVE_LIMIT_MS,
    forceCloseConnections: true,
    // No plugin waits for anything outside, so the limit could only fail a start on a busy machine.
    pluginTimeout: 0,
  });
  // It closes the connection of a refused upgrade only if its hook has run, so it comes before any guard.
  await app.register(import('@fastify/websocket'), {
    options: { maxPayload: MAX_SOCKET_MESSAGE_BYTES },
    // By default it would wait for each page to agree.
    async preClose() {
      for (const socket of app.websocketServer.clients) socket.terminate();
    },
  });
  return app;
}
