import type { ServerResponse } from 'node:http';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import type { Transport } from '@modelcontextprotocol/server';
import { serverFor } from '../server.js';
import type { Service } from '../service.js';
import { type Route, refuse } from './respond.js';

const HEARTBEAT_MS = 15_000;
const MAX_STREAMS = 1024;
const MAX_UNREAD_BYTES = 16 * 1024 * 1024;

/** The transport of 2024: one long stream of events for each client, and a route for its messages. */
export function sseRoutes(service: Service): [path: string, route: Route][] {
  const streams = new Map<string, { transport: SSEServerTransport; response: ServerResponse }>();

  const open: Route = async ({ request, response, connection }) => {
    // Clients that are given one URL try it as Streamable HTTP first, and fall back on this status.
    if (request.method !== 'GET')
      return refuse(response.setHeader('allow', 'GET'), 405, 'Open /sse with GET, or post to /mcp');
    if (streams.size >= MAX_STREAMS)
      return refuse(response, 503, `${MAX_STREAMS} streams are open. Use /mcp, or try later`);
    response.setHeader('x-accel-buffering', 'no');
    const transport = new SSEServerTransport('/messages', response);
    const heartbeat = setInterval(() => response.write(': heartbeat\n\n'), HEARTBEAT_MS);
    streams.set(transport.sessionId, { transport, response });
    response.once('close', () => {
      clearInterval(heartbeat);
      streams.delete(transport.sessionId);
    });
    await serverFor(service, connection).connect(transport as Transport);
  };

  const post: Route = async ({ response, query, body }) => {
    const stream = streams.get(query.get('sessionId') ?? '');
    if (!stream)
      return refuse(
        response,
        404,
        'No stream has that sessionId: it closed, or is on another replica. Open /sse again',
      );
    if (stream.response.writableLength > MAX_UNREAD_BYTES)
      return refuse(response, 429, 'Over 16 MiB of replies lie unread on this stream. Read them first');
    try {
      await stream.transport.handleMessage(body);
    } catch {
      return refuse(response, 400, 'The body is not a JSON-RPC message');
    }
    response.writeHead(202).end();
  };

  return [
    ['/sse', open],
    ['/messages', post],
  ];
}
