import {
  type CallToolResult,
  McpServer,
  type ServerContext,
  type StandardSchemaWithJSON,
} from '@modelcontextprotocol/server';
import manifest from '../package.json' with { type: 'json' };
import { describeTool } from './description.js';
import { failureOf, outcomeOf, programOf } from './log.js';
import { toolError, toolResult } from './result.js';
import { INPUT_SCHEMA, OUTPUT_SCHEMA, readCall } from './schema.js';
import { createService, type ServerOptions, type Service } from './service.js';

type Fields = Record<string, unknown>;

const MAX_PROGRESS_LINE = 300;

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

async function callTool(
  { runner, log, logArgs }: Service,
  fields: Fields,
  context: ServerContext,
): Promise<CallToolResult> {
  const startedAt = performance.now();
  const { signal } = context.mcpReq;
  const logCall = (outcome: Fields): void => {
    const duration_ms = Math.round(performance.now() - startedAt);
    log('call', {
      program: programOf(fields.command),
      ...(logArgs && { args: fields.args }),
      ...outcome,
      duration_ms,
    });
  };
  try {
    const call = readCall(fields);
    const result = await runner.run(call.command, call.args, {
      ...call.options,
      signal,
      onProgress: progressReporter(context),
    });
    logCall(outcomeOf(result));
    return toolResult(result, call);
  } catch (error) {
    logCall(failureOf(error, signal.aborted));
    return toolError(error);
  }
}

/** The one factory behind every transport. Each connection or request gets a server of its own. */
export function serverFor(service: Service): McpServer {
  const server = new McpServer(
    { name: 'shuck', version: manifest.version },
    { capabilities: { tools: { listChanged: false } } },
  );
  server.registerTool(
    'shuck_run',
    {
      description: describeTool(service.runner.limits.allowCommands),
      inputSchema: published(INPUT_SCHEMA),
      outputSchema: published(OUTPUT_SCHEMA),
      annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
    },
    (fields, context) => callTool(service, fields, context),
  );
  return server;
}

/** A server for one connection, on a transport of your own. Its programs end when it closes. */
export function createServer(options: ServerOptions = {}): McpServer {
  const service = createService(options);
  const server = serverFor(service);
  server.server.onclose = () => void service.runner.close();
  return server;
}
