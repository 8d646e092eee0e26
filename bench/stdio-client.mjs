import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const BIN = fileURLToPath(new URL('../apps/cli/dist/shuck.js', import.meta.url));
/** A leak or an unbounded buffer must end the run, and not the machine. */
export const MEMORY_CAP = '--max-old-space-size=512';

/** A bare JSON-RPC client, so that what is measured is the server. */
export async function connect(flags = [], env = {}) {
  const child = spawn(process.execPath, [MEMORY_CAP, BIN, '--mcp-stdio', ...flags], {
    env: { ...process.env, ...env },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const waiting = new Map();
  let lastId = 0;
  child.on('exit', (code, signal) => {
    if (waiting.size > 0) throw new Error(`The server has ended during a call (${signal ?? code})`);
  });
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { id, result } = JSON.parse(line);
    waiting.get(id)?.(result);
    waiting.delete(id);
  });
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: lastId, method, params })}\n`);
    });
  await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  return {
    pid: child.pid,
    async call(fields) {
      const result = await request('tools/call', { name: 'shuck_run', arguments: fields });
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    async close() {
      child.stdin.end();
      await once(child, 'exit');
    },
  };
}

export async function withServer(work) {
  const server = await connect();
  try {
    return await work(server);
  } finally {
    await server.close();
  }
}
