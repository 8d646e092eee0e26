import { type LogEntry, type ServerOptions, serveHttp, serveStdio } from '@shuck/mcp';
import type { Given } from './flags.js';
import { Settings } from './settings.js';
import { onTermination } from './termination.js';

/** Standard output belongs to the protocol. JSON keeps a caller's text from forging a line. */
function log(entry: LogEntry): void {
  // A client that never reads the log must not make it pile up.
  if (process.stderr.writableLength < 1024 * 1024) process.stderr.write(`${JSON.stringify(entry)}\n`);
}

function serverOptions(settings: Settings): ServerOptions {
  return {
    allowCommands: settings.list('allow-commands'),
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
export async function serve(mode: 'stdio' | 'http', given: Given): Promise<void> {
  const settings = new Settings(given, process.env);
  const options = serverOptions(settings);
  let graceMs = settings.milliseconds('grace', 0) ?? (mode === 'http' ? 5000 : 0);
  const railway = process.env.RAILWAY_PUBLIC_DOMAIN?.trim();
  const server =
    mode === 'stdio'
      ? serveStdio(options)
      : await serveHttp({
          ...options,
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
}
