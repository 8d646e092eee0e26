import { INVALID_REQUEST, isJSONRPCRequest, PARSE_ERROR } from '@modelcontextprotocol/server';

/** Far more than any MCP message needs, and far less than what overflows a stack. */
const MAX_NESTING = 64;
export const KEPT_END = 200;

const DECODER = new TextDecoder();
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const OPENERS = [0x5b, 0x7b];
const CLOSERS = [0x5d, 0x7d];

export interface Fault {
  /** Absent if the message has none that could be answered. */
  id?: string | number;
  code: number;
  message: string;
}

/** A request's id stands among its first members or its last. */
export function requestIdIn(start: string, end: string): string | number | undefined {
  const id = String.raw`"id"\s*:\s*(\d+|"[\w .:-]*")`;
  const [, found] =
    new RegExp(String.raw`^\s*\{[^{]*?${id}`).exec(start) ??
    new RegExp(String.raw`${id}[^{}]*\}\s*$`).exec(end) ??
    [];
  if (found === undefined) return undefined;
  return found.startsWith('"') ? found.slice(1, -1) : Number(found);
}

function endOfString(json: Buffer, start: number): number {
  let at = start + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}

function isTooDeep(json: Buffer): boolean {
  let depth = 0;
  for (let at = 0; at < json.length && depth <= MAX_NESTING; at++) {
    const byte = json[at] ?? 0;
    if (byte === QUOTE) at = endOfString(json, at);
    else if (OPENERS.includes(byte)) depth++;
    else if (CLOSERS.includes(byte)) depth--;
  }
  return depth > MAX_NESTING;
}

function faultInShape(message: unknown): Fault | undefined {
  const { id, result, error } = Object(message);
  const isRequest = id !== undefined && result === undefined && error === undefined;
  if (!isRequest || isJSONRPCRequest(message)) return undefined;
  const cure =
    'It needs "jsonrpc": "2.0", an id that is a string or a whole number, a method, and params that are an object or left out';
  const answerable = typeof id === 'string' || typeof id === 'number' ? id : undefined;
  return { id: answerable, code: INVALID_REQUEST, message: `This is no JSON-RPC request. ${cure}` };
}

/** Reads a message, or says why it must not reach the SDK, which would drop it in silence or fall over it. */
export function faultIn(json: Buffer): { fault?: Fault; message?: unknown } {
  const refusal = (code: number, message: string): { fault: Fault } => ({
    fault: {
      id: requestIdIn(json.subarray(0, KEPT_END).toString(), json.subarray(-KEPT_END).toString()),
      code,
      message,
    },
  });
  if (isTooDeep(json)) return refusal(INVALID_REQUEST, `The message is nested more than ${MAX_NESTING} deep`);
  try {
    const message: unknown = JSON.parse(DECODER.decode(json));
    return { message, fault: faultInShape(message) };
  } catch {
    return refusal(PARSE_ERROR, 'The message is not JSON');
  }
}
