import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, type McpServer } from '@modelcontextprotocol/server';
import type { FastifyInstance } from 'fastify';
import { serverFor } from '../server.js';
import type { Service } from '../service.js';
import { connectionOf } from './authenticate.js';

const SESSION_HEADER = 'mcp-session-id';

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { requestId?: unknown; clientInfo?: { name?: unknown } };
}

export interface Cancellations {
  /** The calls of older clients that run here, each with the way to cancel it. */
  running: Map<string, () => void>;
  /** For a call that another replica may have taken. */
  cancelElsewhere?(key: string): void;
}

const MAX_NAME = 64;

const sessionIdFor = (name: unknown): string =>
  `${crypto.randomUUID()}.${Buffer.from(typeof name === 'string' ? name.slice(0, MAX_NAME) : '').toString('base64url')}`;

const nameIn = (sessionId: string): string =>
  Buffer.from(sessionId.split('.')[1] ?? '', 'base64url').toString();

/**
 * Streamable HTTP, with no state between requests, so that any replica can serve any call.
 * An older client cancels in a second request. To tell whose call it means, each client is given a session
 * id, which is stored nowhere. Such a client gives its name only once, so the id holds that too.
 */
export async function streamableRoutes(
  app: FastifyInstance,
  {
    service,
    cancellations: { running, cancelElsewhere },
  }: { service: Service; cancellations: Cancellations },
): Promise<void> {
  app.all('/mcp', async (request, reply) => {
    const { id, method, params }: Message = Object(request.body);
    const client = request.headers[SESSION_HEADER];
    const keyOf = (requestId: unknown): string => JSON.stringify([client, requestId]);
    let server: McpServer | undefined;
    const cancel = (): void => void server?.close().catch(() => {});

    const isCall = method === 'tools/call';
    if (method === 'initialize') reply.raw.setHeader(SESSION_HEADER, sessionIdFor(params?.clientInfo?.name));
    if (client && method === 'notifications/cancelled') {
      const key = keyOf(params?.requestId);
      (running.get(key) ?? cancelElsewhere)?.(key);
    }
    if (client && isCall) running.set(keyOf(id), cancel);
    reply.raw.once('close', () => {
      if (running.get(keyOf(id)) === cancel) running.delete(keyOf(id));
      cancel();
    });

    const factory = (): McpServer => {
      server = serverFor(service, { ...connectionOf(request), clientName: nameIn(String(client)) });
      return server;
    };
    // A call's answer is a stream, whose keep-alive lines stop a proxy from giving up on a silent program.
    const handler = createMcpHandler(factory, { responseMode: isCall ? 'sse' : 'auto' });
    await toNodeHandler(handler)(request.raw, reply.hijack().raw, request.body);
  });
}
