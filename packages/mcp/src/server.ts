import {
  type CallToolResult,
  type InputRequiredResult,
  inputRequired,
  McpServer,
  type ServerContext,
  type StandardSchemaWithJSON,
} from '@modelcontextprotocol/server';
import type { CallResult } from '@shuck/core/internal';
import manifest from '../package.json' with { type: 'json' };
import { dialogFor, joined, resume } from './approval.js';
import { failureOf, outcomeOf, programOf } from './log.js';
import { toolError, toolResult } from './result.js';
import { INPUT_SCHEMA, OUTPUT_SCHEMA, readCall, type ToolCall } from './schema.js';
import { createService, type ServerOptions, type Service } from './service.js';

type Fields = Record<string, unknown>;

/** Gives the link at which a person finds the terminal that this key opens. */
export type LinkTo = (key: string) => Promise<string>;

interface ToolContext {
  service: Service;
  linkTo?: LinkTo;
  /** What the client can show its user by itself. */
  elicits: { url: boolean; form: boolean };
}

const MAX_PROGRESS_LINE = 300;
/** Enough of an id to follow a terminal through the log, and too little to go on with it. */
const LOGGED_ID = 6;
const UNNAMED_ID = /^[a-z2-9]{16}$/;

/** Publishes a schema and leaves the checking to `readCall`, whose errors name the cure and reach the log. */
function published(schema: Fields): StandardSchemaWithJSON<Fields> {
  const jsonSchema = { input: () => schema, output: () => schema };
  return {
    '~standard': {
      version: 1,
      vendor: 'shuck',
      jsonSchema,
      validate: (value) => ({ value: value as Fields }),
    },
  };
}

function progressReporter({ mcpReq }: ServerContext): ((line: string) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (line) => {
    const params = { progressToken, progress: ++progress, message: line.slice(-MAX_PROGRESS_LINE) };
    // A client that has gone is noticed by its transport, which aborts the call.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}

function terminalIn(served: CallResult, { options }: ToolCall): Fields {
  const id = served.sessionId ?? options.sessionId ?? options.name;
  return {
    terminal: id && UNNAMED_ID.test(id) ? id.slice(0, LOGGED_ID) : id,
    recording: served.recordingFile,
  };
}

async function callTool(
  { service, linkTo, elicits }: ToolContext,
  fields: Fields,
  context: ServerContext,
): Promise<CallToolResult | InputRequiredResult> {
  const startedAt = performance.now();
  const { signal, inputResponses } = context.mcpReq;
  const logCall = (outcome: Fields): void => {
    const duration_ms = Math.round(performance.now() - startedAt);
    service.log('call', {
      program: programOf(fields.shell ? 'bash' : fields.command),
      ...(service.logArgs && { args: fields.args }),
      ...outcome,
      duration_ms,
    });
  };
  try {
    const asked = readCall(fields);
    const resumed = resume(asked, context, elicits.form);
    const { call } = resumed;
    // A client that has shown the link repeats the call, which then only waits: not at all, if its user said no.
    const shown = inputResponses?.link === undefined ? undefined : Object(inputResponses.link).action;
    const options = {
      ...call.options,
      ...(shown && shown !== 'accept' && { timeoutMs: 1 }),
      signal,
      onProgress: progressReporter(context),
    };
    const served = joined(
      await service.runner.serve(call.command, call.args, options, resumed.dialog),
      resumed.earlier,
    );
    logCall({ ...outcomeOf(served), ...terminalIn(served, call) });
    const dialog = served.approval && dialogFor(served, served.approval, resumed);
    if (dialog) return dialog;
    const url = served.linkKey && (await linkTo?.(served.linkKey));
    if (url && served.isNewRequest && !shown && elicits.url)
      return inputRequired({
        inputRequests: { link: inputRequired.elicitUrl({ url, message: call.options.askUser ?? '' }) },
      });
    return toolResult(served, asked, url);
  } catch (error) {
    logCall(failureOf(error, signal.aborted));
    return toolError(error);
  }
}

/** The one factory behind every transport. Each connection or request gets a server of its own. */
export function serverFor(service: Service, linkTo?: LinkTo): McpServer {
  const server = new McpServer(
    { name: 'shuck', version: manifest.version },
    { capabilities: { tools: { listChanged: false } } },
  );
  server.registerTool(
    'shuck_run',
    {
      description: service.description,
      inputSchema: published(INPUT_SCHEMA),
      outputSchema: published(OUTPUT_SCHEMA),
      annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
    },
    (fields, context) => {
      const declared = Object(context.mcpReq.envelope)['io.modelcontextprotocol/clientCapabilities'];
      const { elicitation } = declared ?? server.server.getClientCapabilities() ?? {};
      // A client that names no mode has forms.
      const elicits = {
        url: Boolean(elicitation?.url),
        form: Boolean(elicitation && (elicitation.form || !elicitation.url)),
      };
      return callTool({ service, linkTo, elicits }, fields, context);
    },
  );
  return server;
}

/** A server for one connection, on a transport of your own. Its programs end when it closes. */
export function createServer(options: ServerOptions = {}): McpServer {
  const service = createService(options, { kind: 'server' });
  let page: Promise<{ url: string; close(): Promise<void> }> | undefined;
  const server = serverFor(service, async (key) => {
    page ??= import('@shuck/web').then(async ({ servePage }) =>
      servePage({ host: await service.runner.host() }),
    );
    return `${(await page).url}/#key=${key}`;
  });
  server.server.onclose = () => void service.runner.close().then(async () => (await page)?.close());
  return server;
}
