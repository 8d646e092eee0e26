import { createServer, IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { SignedInClient } from '@shuck/core/internal';
import type { Page } from '@shuck/web';
import type { OAuth } from '../oauth/oauth.js';
import type { Service } from '../service.js';
import { bearerIn, type createGuard, originOf } from './guard.js';
import { faultIn } from './malformed.js';
import { type Route, refuse, sendJson } from './respond.js';
import { sseRoutes } from './sse.js';
import { type Cancellations, streamableRoute } from './streamable.js';

const MAX_BODY_BYTES = 16 * 1024 * 1024;
/** For a request to arrive. Its answer may take as long as the call does. */
const RECEIVE_LIMIT_MS = 120_000;
/** Longer than a proxy keeps an idle connection, so that it is never the server that closes one in use. */
const KEEP_ALIVE_MS = 72_000;
const PAGE_PATHS = ['', '/page.js', '/worker.js', '/page.css'];

type Target = [path: string, query?: string];

interface Parts {
  service: Service;
  guard: ReturnType<typeof createGuard>;
  hasToken: boolean;
  oauth?: OAuth;
  cancellations: Cancellations;
  page(): Promise<Page>;
  isStopping(): boolean;
}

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

/** Nothing if it is too large. */
function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    if (Number(request.headers['content-length']) > MAX_BODY_BYTES) resolve(undefined);
    request.on('error', reject).on('end', () => resolve(Buffer.concat(chunks)));
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) resolve(undefined);
      else chunks.push(chunk);
    });
  });
}

/** Gives the message, or nothing once it has refused the request. */
async function messageOf(
  request: IncomingMessage,
  response: ServerResponse,
): Promise<{ body: unknown } | undefined> {
  if (request.method !== 'POST') return { body: undefined };
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    return void refuse(response, 415, 'The Content-Type must be application/json');
  const json = await readBody(request);
  if (!json)
    return void refuse(
      response.setHeader('connection', 'close'),
      413,
      'The body is over 16 MiB. Put large data in a file',
    );
  const { fault, message } = faultIn(json);
  return fault ? void refuse(response, 400, fault) : { body: message };
}

/** The routes, behind the guard. */
export function createApp({
  service,
  guard,
  hasToken,
  oauth,
  cancellations,
  page,
  isStopping,
}: Parts): Server {
  const routes = new Map<string, Route>([
    ['/mcp', streamableRoute(service, cancellations)],
    ...sseRoutes(service),
  ]);

  async function call(
    request: IncomingMessage,
    response: ServerResponse,
    [path, query]: Target,
    client?: SignedInClient,
  ): Promise<unknown> {
    const route = routes.get(path);
    if (!route) return refuse(response, 404, 'The routes are /mcp, /sse, /health, and / for the page');
    const message = await messageOf(request, response);
    const address = `${originOf(request)}/`;
    const linkTo = async (key: string): Promise<string> => `${address}#key=${key}`;
    const connection = { linkTo, client, ownersPage: hasToken ? address : undefined };
    return message && route({ request, response, query: new URLSearchParams(query), connection, ...message });
  }

  /** For a request without the owner's token. */
  async function callAsClient(
    request: IncomingMessage,
    response: ServerResponse,
    target: Target,
    whyNot: string,
  ): Promise<unknown> {
    const client = await oauth?.clientOf(request, bearerIn(request.headers));
    if (client) return call(request, response, target, client);
    const challenge = oauth?.challenge(request, target[0]) ?? 'Bearer';
    const why = oauth
      ? whyNot
      : `${whyNot}. A client can sign in by OAuth only if the server was started with --oauth`;
    return refuse(response.setHeader('www-authenticate', challenge), 401, why);
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const [, path = '', query] = /^([^?]*?)\/?(?:\?(.*))?$/s.exec(request.url ?? '') ?? [];
    if (isStopping())
      return refuse(response.setHeader('connection', 'close'), 503, 'shuck is shutting down. Try again');
    if (path === '/health') return sendJson(response, 200, { status: 'ok' });
    const refusal = guard(request.headers);
    if (refusal?.status === 403) return refuse(response, 403, refusal.message);
    // The page itself holds nothing. Its socket asks for the token.
    if (PAGE_PATHS.includes(path) && request.method === 'GET')
      return (await page()).handle(request, response);
    if (oauth?.serves(path)) return oauth.handle(request, response);
    return refusal
      ? callAsClient(request, response, [path, query], refusal.message)
      : call(request, response, [path, query]);
  }

  const server = createServer(
    { IncomingMessage: Request, requestTimeout: RECEIVE_LIMIT_MS, keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => {
      handle(request, response).catch(() =>
        response.headersSent ? response.destroy() : refuse(response, 500, 'The request could not be served'),
      );
    },
  );
  server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => {});
    if (isStopping() || guard(request.headers)?.status === 403)
      socket.end('HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n', () => socket.destroy());
    else
      page().then(
        ({ upgrade }) => upgrade(request, socket, head),
        () => socket.destroy(),
      );
  });
  return server;
}
