import { hash } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Setup } from '@shuck/core/internal';
import type { ReplicaHost } from '@shuck/replicas';
import { logTo } from '../log.js';
import { createService, type ServerOptions } from '../service.js';
import type { Cancellations } from './streamable.js';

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
  /** Share open terminals with the other replicas that have this Redis or Valkey, and the same token. */
  redisUrl?: string;
  /** Let a connector that knows only the URL sign in by OAuth, with the token as its password. */
  oauth?: boolean;
}

export interface HttpServer {
  /** Without a path, such as `http://127.0.0.1:3000`. */
  readonly url: string;
  /** Takes no more calls, gives running ones `graceMs` to finish, then ends every program. */
  close(graceMs?: number): Promise<void>;
}

/** Serves /mcp, /sse, /health and the page. */
export async function serveHttp(options: HttpOptions = {}): Promise<HttpServer> {
  const {
    port = 3000,
    host = '127.0.0.1',
    token: given = process.env.SHUCK_TOKEN,
    publicHosts = [],
    redisUrl,
    oauth: signsIn,
    ...rest
  } = options;
  const token = given?.trim();
  // Loaded here, so that a stdio server starts without them.
  const [{ createHttpApp }, { createHostCheck, inUrl }] = await Promise.all([
    import('./app.js'),
    import('./guard.js'),
  ]);
  const checkHost = createHostCheck({ host, token, publicHosts });
  const running: Cancellations['running'] = new Map();
  const onCancel = (key: string): void => running.get(key)?.();
  const warn = (message: string): void => logTo(rest.log)('warning', { message });
  const shared = redisUrl ? { url: redisUrl, ...(await import('@shuck/replicas')) } : undefined;
  let replicas: ReplicaHost | undefined;
  const route: Setup['route'] =
    shared &&
    ((local) => {
      replicas = new shared.ReplicaHost(local, { url: shared.url, token: token ?? '', warn, onCancel });
      return replicas;
    });
  const oauth = signsIn
    ? (await import('../oauth/oauth.js')).createOAuth({
        token,
        log: logTo(rest.log),
        shared:
          shared &&
          (await import('../oauth/shared-sign-ins.js')).sharedSignIns(
            () => (replicas as ReplicaHost).records,
          ),
      })
    : undefined;
  const service = createService(
    { hideSessionIds: true, ...rest },
    { route, caller: 'http', kind: 'http' },
    token ? hash('sha256', `shuck dialogs ${token}`, 'buffer') : undefined,
  );
  const cancellations: Cancellations = { running, cancelElsewhere: (key) => replicas?.cancelElsewhere(key) };
  const app = await createHttpApp({
    service,
    checkHost,
    token,
    oauth,
    cancellations,
    recordDir: rest.recordDir,
  });
  await replicas?.join();
  try {
    // Given `localhost`, fastify would open a server for each address, and only the first could be drained.
    await app.listen({ port, host: (await lookup(host)).address });
  } catch (error) {
    await service.runner.close();
    throw error;
  }
  const { server } = app;
  // A connection that cannot be accepted, for want of descriptors, is no reason to end the others.
  server.on('error', ({ message }) => warn(message));
  const url = `http://${inUrl(host)}:${(server.address() as AddressInfo).port}`;
  service.log('listening', { url });

  async function close(graceMs = 0): Promise<void> {
    if (server.listening) service.log('stopping');
    // Refused connections tell a load balancer to use another replica, while the running calls finish.
    server.close();
    await service.runner.close(graceMs);
    await sleep(FLUSH_MS);
    await app.close();
  }

  return { url, close };
}
