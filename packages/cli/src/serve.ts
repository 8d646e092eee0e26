import { type LogEntry, type ServerOptions, serveHttp, serveStdio } from '@shuck/mcp';
import type { Given } from './flags.js';
import { sharedLimits, takeVariable } from './limits.js';
import { stderr } from './own-streams.js';
import { Settings } from './settings.js';
import { onTermination } from './termination.js';

/** Standard output belongs to the protocol. JSON keeps a caller's text from forging a line. */
function log(entry: LogEntry): void {
  // A client that never reads the log must not make it pile up.
  if (stderr.writableLength < 1024 * 1024) stderr.write(`${JSON.stringify(entry)}\n`);
}

function serverOptions(settings: Settings): ServerOptions {
  return {
    ...sharedLimits(settings),
    allowEnv: settings.list('allow-env'),
    maxTimeoutMs: settings.milliseconds('timeout', 1),
    maxSessions: settings.whole('max-sessions', 0),
    maxRunning: settings.whole('max-running', 1),
    maxQueued: settings.whole('max-queued', 0),
    logArgs: settings.isOn('log-args'),
    log,
  };
}

/** Settles when the server has shut down. A second signal cuts the grace short. */
export async function serve(mode: 'stdio' | 'http', given: Given): Promise<number> {
  const settings = new Settings(given, process.env);
  const options = serverOptions(settings);
  const redisUrl = settings.text('redis-url');
  const token = takeVariable('SHUCK_TOKEN');
  takeVariable('SHUCK_REDIS_URL');
  // Any program can read this process's command line, and the URL may hold a password.
  if (given['redis-url']) process.title = 'shuck --mcp-http';
  let graceMs = settings.milliseconds('grace', 0) ?? (mode === 'http' ? 5000 : 0);
  const railway = process.env.RAILWAY_PUBLIC_DOMAIN?.trim();
  const server =
    mode === 'stdio'
      ? serveStdio(options)
      : await serveHttp({
          ...options,
          token,
          redisUrl,
          oauth: settings.isOn('oauth'),
          port: settings.whole('port', 0, 65_535),
          host: settings.text('host'),
          publicHosts: [...(settings.list('public-host') ?? []), ...(railway ? [railway] : [])],
        });
  await new Promise<void>((resolve, reject) => {
    if ('closed' in server) server.closed.then(resolve);
    onTermination(() => {
      server.close(graceMs).then(resolve, reject);
      graceMs = 0;
    });
  });
  return 0;
}
