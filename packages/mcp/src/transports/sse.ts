import type { ServerResponse } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import type { Transport } from '@modelcontextprotocol/server';
import type { FastifyInstance } from 'fastify';
import { serverFor } from '../server.js';
import type { Service } from '../service.js';
import { connectionOf } from './authenticate.js';
import { refuse } from './refuse.js';

const HEARTBEAT_MS = 15_000;
const MAX_STREAMS = 1024;
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;

/** The transport of 2024: one long stream of events for each client, and a route for its messages. */
export async function sseRoutes(app: FastifyInstance, { service }: { service: Service }): Promise<void> {
  const streams = new Map<string, { transport: SSEServerTransport; response: ServerResponse }>();

  app.all('/sse', async (request, reply) => {
    // Clients that are given one URL try it as Streamable HTTP first, and fall back on this status.
    if (request.method !== 'GET')
      return refuse(reply.header('allow', 'GET'), 405, 'Open /sse with GET, or post to /mcp');
    if (streams.size >= MAX_STREAMS)
      return refuse(reply, 503, `${MAX_STREAMS} streams are open. Use /mcp, or try later`);
    const response = reply.hijack().raw.setHeader('x-accel-buffering', 'no');
    const transport = new SSEServerTransport('/messages', response);
    const heartbeat = setInterval(() => response.write(': heartbeat\n\n'), HEARTBEAT_MS);
    streams.set(transport.sessionId, { transport, response });
    response.once('close', () => {
      clearInterval(heartbeat);
      streams.delete(transport.sessionId);
    });
    await serverFor(service, connectionOf(request)).connect(transport as Transport);
  });

  app.post<{ Querystring: { sessionId?: string } }>('/messages', async ({ query, body }, reply) => {
    const stream = streams.get(query.sessionId ?? '');
    if (!stream)
      return refuse(
        reply,
        404,
        'No stream has that sessionId: it closed, or is on another replica. Open /sse again',
      );
    if (stream.response.writableLength > MAX_UNREAD_BYTES)
      return refuse(reply, 429, 'Over 16 MiB of replies lie unread on this stream. Read them first');
    try {
      await stream.transport.handleMessage(body);
    } catch {
      return refuse(reply, 400, 'The body is not a JSON-RPC message');
    }
    return reply.code(202).send();
  });
}
