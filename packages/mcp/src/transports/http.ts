import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createService, type ServerOptions } from '../service.js';

/** For the last results to leave before their connections are cut. */
const FLUSH_MS = 200;

export interface HttpOptions extends ServerOptions {
  /** Default 3000. 0 picks a free one. */
  port?: number;
  /** Default 127.0.0.1. Any address but loopback needs a token. */
  host?: string;
  /** The bearer token. Default: the variable SHUCK_TOKEN. */
  token?: string;
  /** The names by which clients reach the server, for the Host and Origin checks. */
  publicHosts?: readonly string[];
}

export interface HttpServer {
  /** Without a path, such as `http://127.0.0.1:3000`. */
  readonly url: string;
  /** Takes no more calls, gives running ones `graceMs` to finish, then ends every program. */
  close(graceMs?: number): Promise<void>;
}

/** Serves /mcp, /sse and /health. */
export async function serveHttp(options: HttpOptions = {}): Promise<HttpServer> {
  const {
    port = 3000,
    host = '127.0.0.1',
    token = process.env.SHUCK_TOKEN,
    publicHosts = [],
    ...rest
  } = options;
  // Loaded here, so that a stdio server starts without fastify.
  const [{ createApp }, { createGuard, inUrl }] = await Promise.all([
    import('./app.js'),
    import('./guard.js'),
  ]);
  const guard = createGuard({ host, token: token?.trim(), publicHosts });
  const service = createService({ hideSessionIds: true, ...rest });
  let stopping = false;
  const app = createApp(service, guard, () => stopping);
  await app.listen({ port, host });
  const url = `http://${inUrl(host)}:${(app.server.address() as AddressInfo).port}`;
  service.log('listening', { url });

  async function close(graceMs = 0): Promise<void> {
    if (!stopping) service.log('stopping');
    stopping = true;
    // Refused connections tell a load balancer to use another replica, while the running calls finish.
    app.server.close();
    await service.runner.close(graceMs);
    await sleep(FLUSH_MS);
    await app.close();
  }

  return { url, close };
}
