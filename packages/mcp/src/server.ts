import { McpServer, type StandardSchemaWithJSON, type Tool } from '@modelcontextprotocol/server';
import manifest from '../package.json' with { type: 'json' };
import { type Connection, callTool, progressReporter } from './call-tool.js';
import { type Quirks, traitsOf } from './client-traits.js';
import { INSTRUCTIONS } from './description.js';
import { withDialogs } from './dialogs.js';
import { INPUT_SCHEMA, OUTPUT_SCHEMA, withDefaultsInWords } from './schema.js';
import { createService, type ServerOptions, type Service } from './service.js';

const NAME = 'shuck_run';

const ANNOTATIONS = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

type Fields = Record<string, unknown>;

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

/** An output schema is a promise of `structuredContent` in every result, which would cost some clients their pictures. */
function toolFor({ description }: Service, { dropsDefaults, dropsContent, cuts }: Quirks): Tool {
  return {
    name: NAME,
    description,
    inputSchema: (dropsDefaults ? withDefaultsInWords(cuts?.cap) : INPUT_SCHEMA) as Tool['inputSchema'],
    annotations: ANNOTATIONS,
    ...(!dropsContent && { outputSchema: OUTPUT_SCHEMA as Tool['outputSchema'] }),
  };
}

function serverWith(
  service: Service,
  connection: Connection,
  traitsIn: typeof traitsOf,
  outputSchema?: StandardSchemaWithJSON<Fields>,
): McpServer {
  const server = new McpServer(
    { name: 'shuck', version: manifest.version },
    { capabilities: { tools: { listChanged: false } }, instructions: INSTRUCTIONS },
  );
  const { description } = service;
  server.registerTool(
    NAME,
    { description, inputSchema: published(INPUT_SCHEMA), outputSchema, annotations: ANNOTATIONS },
    (fields, context) => {
      const tool = {
        ...connection,
        service,
        context,
        onProgress: progressReporter(context),
        traits: traitsIn(server, context, connection.clientName),
      };
      return withDialogs(context, tool.traits.isOlder, (replies) => callTool(tool, fields, replies));
    },
  );
  return server;
}

/** The one factory behind every transport. Each connection or request gets a server of its own, whose list suits its client. */
export function serverFor(service: Service, connection: Connection): McpServer {
  const server = serverWith(service, connection, traitsOf);
  server.server.setRequestHandler('tools/list', (_request, context) => ({
    tools: [toolFor(service, traitsOf(server, context, connection.clientName))],
  }));
  return server;
}

/** A server for one connection, on a transport of your own. Its programs end when it closes. */
export function createServer(options: ServerOptions = {}): McpServer {
  const service = createService(options, { kind: 'server' });
  let page: Promise<{ url: string; close(): Promise<void> }> | undefined;
  const linkTo = async (key: string): Promise<string> => {
    page ??= import('@shuck/web').then(async ({ servePage }) =>
      servePage({ host: await service.runner.host() }),
    );
    return `${(await page).url}/#key=${key}`;
  };
  // Its owner may add tools, so it keeps the SDK's own list, which has the output schema for every client.
  const traitsIn: typeof traitsOf = (...given) => ({ ...traitsOf(...given), dropsContent: false });
  const server = serverWith(service, { linkTo }, traitsIn, published(OUTPUT_SCHEMA));
  server.server.onclose = () => void service.runner.close().then(async () => (await page)?.close());
  return server;
}
