import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { BIN, MEMORY_CAP } from './stdio-client.mjs';

/** Starts the built server on a free loopback port, with no token. */
export async function serveHttp(env = {}) {
  const child = spawn(
    process.execPath,
    [MEMORY_CAP, BIN, '--mcp-http', '--host', '127.0.0.1', '--port', '0'],
    {
      env: { ...process.env, SHUCK_TOKEN: '', ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  process.once('exit', () => child.kill());
  const [line] = await once(createInterface({ input: child.stderr }), 'line');
  return {
    url: JSON.parse(line).url,
    pid: child.pid,
    close: () => child.kill() && once(child, 'exit'),
  };
}
