import type { ServerResponse } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import type { Transport } from '@modelcontextprotocol/server';
import type { FastifyInstance } from 'fastify';
import { serverFor } from '../server.js';
import type { Service } from '../service.js';
import { refuse } from './refuse.js';

const HEARTBEAT_MS = 15_000;
const MAX_STREAMS = 1024;
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;

/** The transport of 2024: one long stream of events for each client, and a route for its messages. */
export function routeSse(app: FastifyInstance, service: Service): void {
  const streams = new Map<string, { transport: SSEServerTransport; response: ServerResponse }>();

  app.get('/sse', { exposeHeadRoute: false }, async (_request, reply) => {
    if (streams.size >= MAX_STREAMS)
      return refuse(reply, 503, `${MAX_STREAMS} streams are open. Use /mcp, or try later`);
    reply.hijack();
    reply.raw.setHeader('x-accel-buffering', 'no');
    const transport = new SSEServerTransport('/messages', reply.raw);
    const heartbeat = setInterval(() => reply.raw.write(': heartbeat\n\n'), HEARTBEAT_MS);
    streams.set(transport.sessionId, { transport, response: reply.raw });
    reply.raw.once('close', () => {
      clearInterval(heartbeat);
      streams.delete(transport.sessionId);
    });
    await serverFor(service).connect(transport as Transport);
  });

  // Clients that are given one URL try it as Streamable HTTP first, and fall back on this status.
  app.post('/sse', (_request, reply) =>
    refuse(reply.header('allow', 'GET'), 405, 'Open /sse with GET, or post to /mcp'),
  );

  app.post<{ Querystring: { sessionId?: string } }>('/messages', async (request, reply) => {
    const stream = streams.get(String(request.query.sessionId));
    if (!stream)
      return refuse(
        reply,
        404,
        'No stream has that sessionId: it closed, or is on another replica. Open /sse again',
      );
    if (stream.response.writableLength > MAX_UNREAD_BYTES)
      return refuse(reply, 429, 'Over 16 MiB of replies lie unread on this stream. Read them first');
    try {
      await stream.transport.handleMessage(request.body);
    } catch {
      return refuse(reply, 400, 'The body is not a JSON-RPC message');
    }
    return reply.code(202).send();
  });
}
