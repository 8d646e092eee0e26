import Fastify, { type FastifyError, type FastifyInstance } from 'fastify';
import type { Service } from '../service.js';
import type { createGuard } from './guard.js';
import { refuse } from './refuse.js';
import { routeSse } from './sse.js';
import { routeStreamable } from './streamable.js';

const MAX_BODY_BYTES = 16 * 1024 * 1024;
/** For a request to arrive. Its answer may take as long as the call does. */
const RECEIVE_LIMIT_MS = 120_000;

/** The routes, behind the guard. */
export function createApp(
  service: Service,
  guard: ReturnType<typeof createGuard>,
  isStopping: () => boolean,
): FastifyInstance {
  const app = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: RECEIVE_LIMIT_MS,
    forceCloseConnections: true,
    routerOptions: { ignoreTrailingSlash: true },
  });
  app.removeContentTypeParser('text/plain');

  app.addHook('onRequest', async (request, reply) => {
    if (isStopping())
      return refuse(reply.header('connection', 'close'), 503, 'shuck is shutting down. Try again');
    const refusal = request.routeOptions.url === '/health' ? undefined : guard(request.headers);
    if (refusal?.status === 401) reply.header('www-authenticate', 'Bearer');
    return refusal && refuse(reply, refusal.status, refusal.message);
  });
  app.setErrorHandler(({ statusCode = 500, message }: FastifyError, _request, reply) =>
    refuse(
      reply,
      statusCode,
      statusCode === 413 ? 'The body is over 16 MiB. Put large data in a file' : message,
    ),
  );
  app.setNotFoundHandler((_request, reply) => refuse(reply, 404, 'The routes are /mcp, /sse and /health'));

  app.get('/health', () => ({ status: 'ok' }));
  routeStreamable(app, service);
  routeSse(app, service);
  return app;
}
