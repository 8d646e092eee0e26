// An MCP client that holds a Python session on a shuck server. Start one with: shuck --mcp-http
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

const { SHUCK_URL = 'http://127.0.0.1:3000/mcp', SHUCK_TOKEN } = process.env;
const headers: Record<string, string> = SHUCK_TOKEN ? { authorization: `Bearer ${SHUCK_TOKEN}` } : {};

const client = new Client({ name: 'example', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
await client.connect(new StreamableHTTPClientTransport(new URL(SHUCK_URL), { requestInit: { headers } }));

async function python(fields: object): Promise<{ stdout: string; session_id?: string }> {
  const result = await client.callTool({ name: 'shuck_run', arguments: { command: 'python3', ...fields } });
  if (result.isError) throw new Error(JSON.stringify(result.content));
  return result.structuredContent as { stdout: string; session_id?: string };
}

const { session_id } = await python({ input: 'x = 6', keep_open: true });
const { stdout } = await python({ input: 'x * 7', session_id, keep_open: false });
process.stdout.write(stdout);
await client.close();
