/**
 * The HTTP server's routes. Each scope adds a guard to those around it: /health has none, the page and signing in
 * need an allowed Host and Origin, and MCP needs a token as well.
 */

import { isInsideShuck } from '@shuck/core/sharing';
import { createApp, pageRoutes } from '@shuck/web';
import type { FastifyInstance } from 'fastify';
import type { OAuth } from '../oauth/oauth.js';
import type { Service } from '../service.js';
import { requireToken } from './authenticate.js';
import type { HostCheck } from './guard.js';
import { faultIn } from './malformed.js';
import { handleError, MalformedMessage, refuse } from './refuse.js';
import { sseRoutes } from './sse.js';
import { type Cancellations, streamableRoutes } from './streamable.js';

const MAX_BODY_BYTES = 16 * 1024 * 1024;

interface Parts {
  service: Service;
  checkHost: HostCheck;
  token?: string;
  oauth?: OAuth;
  cancellations: Cancellations;
  recordDir?: string;
}

async function parseMessage(_request: unknown, json: Buffer): Promise<unknown> {
  const { fault, message } = faultIn(json);
  if (fault) throw new MalformedMessage(fault);
  return message;
}

async function mcpRoutes(
  app: FastifyInstance,
  { service, token, oauth, cancellations }: Parts,
): Promise<void> {
  requireToken(app, token, oauth);
  app.addHook('onRoute', (route) => {
    route.bodyLimit = MAX_BODY_BYTES;
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('application/json', { parseAs: 'buffer' }, parseMessage);
  app.register(streamableRoutes, { service, cancellations });
  app.register(sseRoutes, { service });
  app.setNotFoundHandler((_request, reply) =>
    refuse(reply, 404, 'The routes are /mcp, /sse, /health, and / for the page'),
  );
}

async function guardedRoutes(app: FastifyInstance, parts: Parts): Promise<void> {
  const { service, checkHost, token, oauth, recordDir } = parts;
  app.addHook('onRequest', async ({ headers }, reply) => {
    const problem = checkHost(headers);
    return problem && refuse(reply, 403, problem);
  });
  const host = await service.runner.host();
  // The page itself holds nothing. Its socket asks for the token.
  app.register(pageRoutes, {
    access: {
      host,
      key: token,
      asksForToken: true,
      isOwners: !isInsideShuck(),
      namedOnly: true,
      recordDir,
      signIns: oauth?.signIns,
    },
  });
  if (oauth) app.register(oauth.routes);
  app.register(mcpRoutes, parts);
}

export async function createHttpApp(parts: Parts): Promise<FastifyInstance> {
  const app = await createApp();
  // Some clients end a session with a DELETE that has the Content-Type of JSON, and no body.
  app.addHttpMethod('DELETE', { hasBody: false, overrideExisting: true });
  app.setErrorHandler(handleError);
  // While the running calls finish, a request can still come on a connection that was open.
  app.addHook('onRequest', async (_request, reply) =>
    app.server.listening
      ? undefined
      : refuse(reply.header('connection', 'close'), 503, 'shuck is shutting down. Try again'),
  );
  app.all('/health', async () => ({ status: 'ok' }));
  app.register(guardedRoutes, parts);
  return app;
}
