import type { Access } from './access.js';
import { createApp } from './app.js';
import { pageRoutes } from './routes.js';

/** Another name would be one that a web site has pointed at this machine. Any port will do, for a tunnel. */
const LOOPBACK_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

/** Serves the page on loopback. */
export async function servePage({
  port = 0,
  ...access
}: Access & { port?: number }): Promise<{ url: string; isViewed(): boolean; close(): Promise<void> }> {
  const app = await createApp();
  const viewers = new Set();
  app.addHook('onRequest', async ({ host }, reply) =>
    LOOPBACK_HOST.test(host) ? undefined : reply.code(403).send('The Host header is not allowed\n'),
  );
  app.register(pageRoutes, { access, viewers });
  const url = await app.listen({ port, host: '127.0.0.1' });
  return { url, isViewed: () => viewers.size > 0, close: () => app.close() };
}
