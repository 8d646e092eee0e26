/** What is known of the client on the other end: what it has declared, and where it departs from the others. */
import type { McpServer, ServerContext } from '@modelcontextprotocol/server';

export interface Quirks {
  /** It may cut the middle out of a longer result, and `cap` for the output keeps a result within that. */
  cuts?: { pastBytes: number; cap: number };
  /** Where a result has `structuredContent`, its model gets nothing else, and so no picture. */
  dropsContent?: boolean;
  /** Its model is not shown a schema's `default`. */
  dropsDefaults?: boolean;
  /** It refuses an elicited URL without an `elicitationId`, though its revision has dropped that field. */
  needsElicitationId?: boolean;
  /** Its dialog shows no more rows of a message than these, in a window of 80 by 24. */
  dialogRows?: number;
  /** In some of its modes it declines each dialog without showing it, so that is no answer of its user's. */
  declinesUnasked?: boolean;
}

export interface ClientTraits extends Quirks {
  /** It speaks a revision in which a dialog is a request of the server's. */
  isOlder: boolean;
  /** What it can show its user by itself. */
  elicits: { url: boolean; form: boolean };
}

const QUIRKS = new Map<string, Quirks>([
  ['claude-code', { dialogRows: 4 }],
  [
    'codex-mcp-client',
    // Its limit depends on the model and on a setting, and the server is told neither. This is the lowest default.
    {
      cuts: { pastBytes: 11_500, cap: 8000 },
      dropsContent: true,
      dropsDefaults: true,
      needsElicitationId: true,
      dialogRows: 12,
      declinesUnasked: true,
    },
  ],
]);

export function traitsOf({ server }: McpServer, { mcpReq }: ServerContext, knownName = ''): ClientTraits {
  const envelope = Object(mcpReq.envelope);
  const declared = envelope['io.modelcontextprotocol/clientCapabilities'];
  const { elicitation } = declared ?? server.getClientCapabilities() ?? {};
  const { name = knownName } =
    envelope['io.modelcontextprotocol/clientInfo'] ?? server.getClientVersion() ?? {};
  return {
    ...QUIRKS.get(name),
    isOlder: declared === undefined,
    // A client that names no mode has forms.
    elicits: {
      url: Boolean(elicitation?.url),
      form: Boolean(elicitation && (elicitation.form || !elicitation.url)),
    },
  };
}
