import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ViewerHost } from '@shuck/core/internal';
import { createPage } from './routes.js';

interface Options {
  host: ViewerHost;
  /** Opens every terminal. Without it, only links work. */
  key?: string;
  /** Whoever has that key is the owner. */
  isOwners?: boolean;
  port?: number;
  recordDir?: string;
}

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Another name would be one that a web site has pointed at this machine. Any port will do, for a tunnel. */
const isForLoopback = ({ headers }: IncomingMessage): boolean =>
  /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i.test(headers.host ?? '');

/** Serves the page on loopback. */
export async function servePage({
  host,
  key,
  isOwners,
  port = 0,
  recordDir,
}: Options): Promise<{ url: string; isViewed(): boolean; close(): Promise<void> }> {
  const opensAll =
    key === undefined ? undefined : (given: string): boolean => timingSafeEqual(digest(given), digest(key));
  const page = createPage({ host, opensAll, isOwners, recordDir });
  const server = createServer((request, response) => {
    if (isForLoopback(request)) page.handle(request, response);
    else response.writeHead(403).end('The Host header is not allowed\n');
  });
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => {});
    if (isForLoopback(request)) page.upgrade(request, socket, head);
    else socket.end('HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n', () => socket.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    isViewed: page.isViewed,
    async close() {
      page.close();
      server.close().closeAllConnections();
    },
  };
}
