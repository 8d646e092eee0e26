import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, type McpServer } from '@modelcontextprotocol/server';
import type { FastifyInstance } from 'fastify';
import { serverFor } from '../server.js';
import type { Service } from '../service.js';

const SESSION_HEADER = 'mcp-session-id';

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown };
}

/**
 * Streamable HTTP, with no state between requests, so that any replica can serve any call.
 * An older client cancels in a second request. To tell whose call it means, each client is given a session
 * id, which is stored nowhere.
 */
export function routeStreamable(app: FastifyInstance, service: Service): void {
  const running = new Map<string, () => void>();

  app.all('/mcp', async (request, reply) => {
    const { id, method, params }: Message = Object(request.body);
    const client = request.headers[SESSION_HEADER];
    const keyOf = (requestId: unknown): string => JSON.stringify([client, requestId]);
    let server: McpServer | undefined;
    const cancel = (): void => void server?.close().catch(() => {});

    const isCall = method === 'tools/call';
    if (method === 'initialize') reply.raw.setHeader(SESSION_HEADER, crypto.randomUUID());
    if (client && method === 'notifications/cancelled') running.get(keyOf(params?.requestId))?.();
    if (client && isCall) running.set(keyOf(id), cancel);
    reply.raw.once('close', () => {
      if (running.get(keyOf(id)) === cancel) running.delete(keyOf(id));
      cancel();
    });

    const factory = (): McpServer => {
      server = serverFor(service);
      return server;
    };
    // A call's answer is a stream, whose keep-alive lines stop a proxy from giving up on a silent program.
    const handler = createMcpHandler(factory, { responseMode: isCall ? 'sse' : 'auto' });
    reply.hijack();
    await toNodeHandler(handler)(request.raw, reply.raw, request.body);
  });
}
