import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { BIN, MEMORY_CAP } from './stdio-client.mjs';

let lastId = 0;
export const toolCall = (fields) => ({
  id: ++lastId,
  method: 'tools/call',
  params: { name: 'shuck_run', arguments: { timeout_secs: 100, ...fields } },
});

/** Starts the built server on a free loopback port. `options` are those of each request. */
export async function serveHttp(env = {}, options = {}) {
  const child = spawn(
    process.execPath,
    [MEMORY_CAP, BIN, '--mcp-http', '--host', '127.0.0.1', '--port', '0'],
    {
      env: { ...process.env, SHUCK_TOKEN: '', ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  process.once('exit', () => child.kill());
  const url = await new Promise((resolve) =>
    createInterface({ input: child.stderr }).on(
      'line',
      (line) => line.includes('"listening"') && resolve(JSON.parse(line).url),
    ),
  );
  const headers = {
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
    'mcp-session-id': 'bench',
    ...(env.SHUCK_TOKEN && { authorization: `Bearer ${env.SHUCK_TOKEN}` }),
  };
  /** A message that is a string is sent as it is. */
  const post = (message, signal) =>
    new Promise((resolve, reject) => {
      request(`${url}/mcp`, { method: 'POST', headers, signal, ...options }, (response) =>
        resolve({ status: response.statusCode, body: text(response) }),
      )
        .on('error', reject)
        .end(typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message }));
    });
  return {
    url,
    post,
    async call(fields) {
      const { body } = await post(toolCall(fields));
      const { result } = JSON.parse(/^data: (.+)$/m.exec(await body)[1]);
      assert.ok(!result.isError, result.content[0].text);
      return result.structuredContent;
    },
    pid: child.pid,
    close: () => child.kill() && once(child, 'exit'),
  };
}
