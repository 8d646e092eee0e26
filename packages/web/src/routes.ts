import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import assets from 'page-assets';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Access } from './access.js';
import { ViewerConnection } from './viewer-connection.js';

const MAX_VIEWERS = 256;
/** Sockets that have shown no key yet. The oldest makes room, so that silent ones cannot keep anyone out. */
const MAX_UNKNOWN = 256;
const MAX_MESSAGE_BYTES = 1024 * 1024;

const FILES: Record<string, { type: string; body: string }> = {
  '/': { type: 'text/html', body: assets.html },
  '/page.js': { type: 'text/javascript', body: assets.script },
  '/worker.js': { type: 'text/javascript', body: assets.worker },
  '/page.css': { type: 'text/css', body: assets.styles },
};

export interface Page {
  handle(request: IncomingMessage, response: ServerResponse): void;
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  /** Some page is open, and has shown a key. */
  isViewed(): boolean;
  close(): void;
}

/** xterm.js makes style elements, which get the nonce, and colours single cells with a style attribute. */
const policyWith = (nonce: string): string =>
  `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; style-src-attr 'unsafe-inline'; ` +
  "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** A proxy may drop the port from the Host header. Otherwise the page must come from this very server. */
function isSameOrigin({ origin = '', host = '' }: IncomingMessage['headers']): boolean {
  const from = URL.canParse(origin) ? new URL(origin) : undefined;
  return (
    from !== undefined && [from.host, from.hostname].includes(host.toLowerCase().replace(/:(?:80|443)$/, ''))
  );
}

/** The page's files and its socket, for a server that has checked the Host header. */
export function createPage(access: Access): Page {
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  const [unknown, viewers] = [new Set<WebSocket>(), new Set<WebSocket>()];
  function accept(socket: WebSocket): void {
    const [oldest] = unknown;
    if (oldest && unknown.size >= MAX_UNKNOWN && unknown.delete(oldest)) oldest.terminate();
    unknown.add(socket.on('close', () => unknown.delete(socket)));
    new ViewerConnection(socket, access, () => {
      if (!unknown.delete(socket) || viewers.size >= MAX_VIEWERS)
        throw new Error(`This server shows at most ${MAX_VIEWERS} pages at once. Close one`);
      viewers.add(socket.on('close', () => viewers.delete(socket)));
    });
  }
  return {
    handle(request, response) {
      const path = request.url?.replace(/\?.*/s, '') ?? '';
      const file = Object.hasOwn(FILES, path) && request.method === 'GET' ? FILES[path] : undefined;
      const nonce = crypto.randomUUID();
      response.writeHead(file ? 200 : 404, {
        'content-type': `${file?.type ?? 'text/plain'}; charset=utf-8`,
        'content-security-policy': policyWith(nonce),
        'referrer-policy': 'no-referrer',
        'x-content-type-options': 'nosniff',
        'cross-origin-opener-policy': 'same-origin',
        'cache-control': 'no-store',
      });
      response.end(path === '/' ? file?.body.replace('NONCE', nonce) : (file?.body ?? 'Not found\n'));
    },
    upgrade(request, socket, head) {
      if (request.url !== '/socket' || !isSameOrigin(request.headers))
        socket.end('HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n', () => socket.destroy());
      else sockets.handleUpgrade(request, socket, head, accept);
    },
    isViewed: () => viewers.size > 0,
    close() {
      for (const socket of sockets.clients) socket.terminate();
    },
  };
}
