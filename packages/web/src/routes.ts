import type { WebSocket } from '@fastify/websocket';
import { peerOf } from '@shuck/core/sharing';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import assets from 'page-assets';
import type { Access } from './access.js';
import { ViewerConnection } from './viewer-connection.js';

const MAX_VIEWERS = 256;
/** Sockets that have shown no key yet. The oldest makes room, so that silent ones cannot keep anyone out. */
const MAX_UNKNOWN = 256;

interface Options {
  access: Access;
  /** It is kept filled with the sockets of the pages that are open, and have shown a key. */
  viewers?: Set<unknown>;
}

function sendFile(
  reply: FastifyReply,
  type: string,
  body: string,
  nonce = crypto.randomUUID(),
): FastifyReply {
  return reply
    .headers({
      'content-type': `${type}; charset=utf-8`,
      // xterm.js makes style elements, which get the nonce, and colours single cells with a style attribute.
      'content-security-policy':
        `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; style-src-attr 'unsafe-inline'; ` +
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
      'cross-origin-opener-policy': 'same-origin',
      'cache-control': 'no-store',
    })
    .send(body);
}

/** A proxy may drop the port from the Host header. Otherwise the page must come from this very server. */
async function requireSameOrigin({ headers, host }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
  const { origin = '' } = headers;
  const from = URL.canParse(origin) ? new URL(origin) : undefined;
  if (from && [from.host, from.hostname].includes(host.toLowerCase().replace(/:(?:80|443)$/, ''))) return;
  return reply.code(403).send('The Origin header is not allowed\n');
}

/** The page's files and its socket, for an app from `createApp` that checks the Host header. */
export async function pageRoutes(
  app: FastifyInstance,
  { access, viewers = new Set() }: Options,
): Promise<void> {
  app.get('/', (_request, reply) => {
    const nonce = crypto.randomUUID();
    return sendFile(reply, 'text/html', assets.html.replace('NONCE', nonce), nonce);
  });
  app.get('/page.js', (_request, reply) => sendFile(reply, 'text/javascript', assets.script));
  app.get('/worker.js', (_request, reply) => sendFile(reply, 'text/javascript', assets.worker));
  app.get('/page.css', (_request, reply) => sendFile(reply, 'text/css', assets.styles));

  const unknown = new Set<WebSocket>();
  app.get('/socket', { websocket: true, onRequest: requireSameOrigin }, (socket, request) => {
    const [oldest] = unknown;
    if (oldest && unknown.size >= MAX_UNKNOWN && unknown.delete(oldest)) oldest.terminate();
    unknown.add(socket.on('close', () => unknown.delete(socket)));
    new ViewerConnection(
      socket,
      access,
      () => peerOf(request.socket),
      () => {
        if (!unknown.delete(socket) || viewers.size >= MAX_VIEWERS)
          throw new Error(`This server shows at most ${MAX_VIEWERS} pages at once. Close one`);
        viewers.add(socket.on('close', () => viewers.delete(socket)));
      },
    );
  });
}
