import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import type { Fault } from './malformed.js';

const SERVER_ERROR = -32000;

/** For the errors of fastify's body reader, by their status. */
const BODY_PROBLEMS: Record<number, string> = {
  400: 'The body cannot be read',
  413: 'The body is over 16 MiB. Put large data in a file',
  415: 'The Content-Type must be application/json',
};

export class MalformedMessage extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

/** In the shape of a JSON-RPC error, which is what MCP clients show their users. */
export function refuse(reply: FastifyReply, status: number, why: string | Fault): FastifyReply {
  const { id = null, ...error } =
    typeof why === 'string' ? { id: null, code: SERVER_ERROR, message: why } : why;
  return reply.code(status).send({ jsonrpc: '2.0', id, error });
}

export function handleError(
  error: FastifyError,
  _request: FastifyRequest,
  reply: FastifyReply,
): FastifyReply {
  if (error instanceof MalformedMessage) return refuse(reply, 400, error.fault);
  const { statusCode = 500 } = error;
  return refuse(reply, statusCode, BODY_PROBLEMS[statusCode] ?? 'The request could not be served');
}
