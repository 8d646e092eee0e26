import { SERVER_SETTINGS } from '@shuck/core/internal';
import { type LogEntry, serveHttp, serveStdio } from '@shuck/mcp';
import { type Given, settingsFor } from './flags.js';
import { eraseSecrets, limitsFor } from './limits.js';
import { stderr } from './own-streams.js';
import { onTermination } from './termination.js';
import { readOptions } from './values.js';

/** Standard output belongs to the protocol. JSON keeps a caller's text from forging a line. */
function log(entry: LogEntry): void {
  // A client that never reads the log must not make it pile up.
  if (stderr.writableLength < 1024 * 1024) stderr.write(`${JSON.stringify(entry)}\n`);
}

/** Settles when the server has shut down. A second signal cuts the grace short. */
export async function serve(mode: 'stdio' | 'http', given: Given): Promise<number> {
  const settings = readOptions(settingsFor(mode, SERVER_SETTINGS), given);
  const { graceMs: grace, logArgs, publicHosts = [], ...http } = settings;
  const options = { ...limitsFor(mode, given), logArgs, log };
  const token = process.env.SHUCK_TOKEN;
  await eraseSecrets();
  // Any program can read this process's command line, and the URL may hold a password.
  if (given['redis-url']) process.title = 'shuck --mcp-http';
  let graceMs = grace ?? (mode === 'http' ? 5000 : 0);
  const railway = process.env.RAILWAY_PUBLIC_DOMAIN?.trim();
  const server =
    mode === 'stdio'
      ? serveStdio(options)
      : await serveHttp({
          ...options,
          ...http,
          token,
          publicHosts: [...publicHosts, ...(railway ? [railway] : [])],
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
