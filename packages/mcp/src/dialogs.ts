import type { CallToolResult, InputRequiredResult, ServerContext } from '@modelcontextprotocol/server';
import { isInputRequiredResult } from '@modelcontextprotocol/server';

const ANSWER_LIMIT_MS = 10 * 60 * 1000;

/** What a client brings when it repeats a call after a dialog. */
export interface Replies {
  responses?: Record<string, unknown>;
  state?: unknown;
}

type Round = (replies: Replies) => Promise<CallToolResult | InputRequiredResult>;

/**
 * Makes the call. A current client shows each dialog and then repeats the call, and an older one is asked from here.
 * The SDK would do that too, but it fails the call if the client does, and the model would get no link or note.
 */
export async function withDialogs(
  { mcpReq }: ServerContext,
  isOlder: boolean,
  round: Round,
): ReturnType<Round> {
  let result = await round({ responses: mcpReq.inputResponses, state: mcpReq.requestState() });
  while (isOlder && isInputRequiredResult(result)) {
    const responses: Record<string, unknown> = {};
    for (const [name, request] of Object.entries(result.inputRequests ?? {}))
      responses[name] = await mcpReq
        .send(request, { signal: mcpReq.signal, timeout: ANSWER_LIMIT_MS })
        .catch(() => ({ action: 'cancel' }));
    result = await round({ responses, state: result.requestState });
  }
  return result;
}
