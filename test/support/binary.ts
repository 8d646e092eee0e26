import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import {
  Client,
  SSEClientTransport as NewSse,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldStreamable } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { daemon, oncePerFile } from './services.js';
import { eventually, ROOT, scratch } from './system.js';

export const BIN = join(ROOT, 'apps/cli/dist/shuck.js');
export const TOKEN = 'test-token-0123456789';
export const AUTH = { authorization: `Bearer ${TOKEN}` };

/** Runs a program to its end, with `input` piped to it. */
export function execute(file, args, { input = '', env, ...options } = {}) {
  return new Promise((resolve) => {
    const settings = { env: { ...process.env, ...env }, maxBuffer: 2 ** 26, ...options };
    const child = execFile(file, args, settings, (_error, stdout, stderr) =>
      resolve({ stdout, stderr, status: child.exitCode }),
    );
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
  });
}

export const shuck = (args, options) => execute(process.execPath, [BIN, ...args], options);

/** A user with a host of their own, which leaves when the test's folder goes. */
export function userHome() {
  const env = { SHUCK_HOME: join(scratch(), 'home') };
  return {
    env,
    folder: env.SHUCK_HOME,
    shuck: (args, options) => shuck(args, { ...options, env: { ...env, ...options?.env } }),
  };
}

/** A shell's parent is its keeper, and the keeper's is the host. */
export async function hostOf(shuck, name) {
  return Number((await shuck(['--session', name, '--input', 'ps -o ppid= -p $PPID'])).stdout);
}

/** Starts an HTTP server on a free port. `log` grows as it writes. */
export async function httpServer(flags = [], env = {}, entry = [BIN, '--mcp-http'], atEnd = onTestFinished) {
  const options = {
    env: { ...process.env, SHUCK_TOKEN: TOKEN, PORT: '0', ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  };
  const child = daemon(process.execPath, [...entry, ...flags], options, atEnd);
  const log = [];
  createInterface({ input: child.stderr }).on('line', (line) => log.push(JSON.parse(line)));
  await eventually(() => log.some(({ url }) => url));
  return { child, log, url: log.find(({ url }) => url).url };
}

/** For the top of a file whose tests need no flags, read no log, and give their terminals different names. */
export const sharedHttpServer = () => oncePerFile((atEnd) => httpServer([], {}, undefined, atEnd));

const info = ({ name = 'test' }) => ({ name, version: '1' });
const current = (where) => new Client(info(where), { versionNegotiation: { mode: { pin: '2026-07-28' } } });
const stdio = ({ flags = [], env, bin = BIN, cwd }) => ({
  command: process.execPath,
  cwd,
  args: [bin, '--mcp-stdio', ...flags],
  env: { ...process.env, ...env },
  stderr: 'ignore',
});
const over = (Transport, path, { url, token = TOKEN }) =>
  new Transport(new URL(url + path), { requestInit: { headers: { authorization: `Bearer ${token}` } } });

const CLIENTS = {
  'current stdio': (where) => [current(where), new StdioClientTransport(stdio(where))],
  'older stdio': (where) => [new OldClient(info(where)), new OldStdio(stdio(where))],
  'current /mcp': (where) => [current(where), over(StreamableHTTPClientTransport, '/mcp', where)],
  'older /mcp': (where) => [new OldClient(info(where)), over(OldStreamable, '/mcp', where)],
  // This transport is older than the current revision, so the current client speaks an older one on it.
  'current /sse': (where) => [new Client(info(where)), over(NewSse, '/sse', where)],
  'older /sse': (where) => [new OldClient(info(where)), over(SSEClientTransport, '/sse', where)],
};

export const CLIENT_KINDS = Object.keys(CLIENTS);

/** An official client. It has listed the tools, so it checks each result against the output schema. */
export async function connect(kind, where = {}) {
  const [client, transport] = CLIENTS[kind](where);
  if (where.onElicit) {
    client.registerCapabilities({ elicitation: { url: {}, form: {} } });
    client.setRequestHandler(
      client instanceof OldClient ? ElicitRequestSchema : 'elicitation/create',
      where.onElicit,
    );
  }
  await client.connect(transport);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const call = (fields, options) =>
    client.callTool(
      { name: 'shuck_run', arguments: fields },
      ...(client instanceof OldClient ? [undefined, options] : [options]),
    );
  return {
    client,
    tools,
    call,
    run: async (fields, options) => (await call(fields, options)).structuredContent,
  };
}

export const bash = (script, more) => ({ command: 'bash', args: ['-c', script], ...more });

/** Runs until a file named `go` appears in its folder. */
export const untilGo = (cwd) =>
  bash('echo $$ >>pids; echo working; until [ -e go ]; do sleep .05; done', { cwd, timeout_secs: 50 });
