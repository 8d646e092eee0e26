import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Connection } from '../call-tool.js';
import type { Fault } from './malformed.js';

const SERVER_ERROR = -32000;

/** A request that has passed the guard, with its body read. */
export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  query: URLSearchParams;
  body: unknown;
  connection: Connection;
}

export type Route = (exchange: Exchange) => unknown;

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  response
    .writeHead(status, { 'content-type': 'application/json; charset=utf-8' })
    .end(JSON.stringify(value));
}

/** In the shape of a JSON-RPC error, which is what MCP clients show their users. */
export function refuse(response: ServerResponse, status: number, why: string | Fault): void {
  const { id = null, ...error } =
    typeof why === 'string' ? { id: null, code: SERVER_ERROR, message: why } : why;
  sendJson(response, status, { jsonrpc: '2.0', id, error });
}
