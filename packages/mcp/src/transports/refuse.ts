import type { FastifyReply } from 'fastify';

const SERVER_ERROR = -32000;

/** In the shape of a JSON-RPC error, which is what MCP clients show their users. */
export function refuse(reply: FastifyReply, status: number, message: string): FastifyReply {
  return reply.code(status).send({ jsonrpc: '2.0', id: null, error: { code: SERVER_ERROR, message } });
}
