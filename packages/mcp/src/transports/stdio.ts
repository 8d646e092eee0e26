import { INVALID_REQUEST } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio as serve } from '@modelcontextprotocol/server/stdio';
import { UserHost } from '@shuck/core/internal';
import { serverFor } from '../server.js';
import { createService, type ServerOptions } from '../service.js';
import { lineWriter } from './json-pieces.js';
import { type Fault, faultIn } from './malformed.js';
import { wholeLines } from './whole-lines.js';

/** Room for 8 MiB of input, even if JSON needs six characters for each byte. */
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

export interface StdioServer {
  /** Gives running calls `graceMs` to finish, then ends every program. */
  close(graceMs?: number): Promise<void>;
  /** Settles once the server has closed, or its client has gone, and no program is left. */
  readonly closed: Promise<void>;
}

/** Serves one client, of any protocol revision, on standard input and output. */
export function serveStdio(options: ServerOptions = {}): StdioServer {
  const service = createService(options, { kind: 'stdio', route: (local) => new UserHost(local, true) });
  const linkTo = async (key: string): Promise<string> => (await import('@shuck/web')).linkTo(key);
  const refuse = ({ id, code, message }: Fault): void => {
    if (id !== undefined) transport.send({ jsonrpc: '2.0', id, error: { code, message } }).catch(() => {});
  };
  const lines = wholeLines(MAX_MESSAGE_BYTES, {
    onTooLong: (id) =>
      refuse({
        id,
        code: INVALID_REQUEST,
        message: 'The message is over 64 MiB. input takes 8 MiB at most: put larger data in a file',
      }),
    isFit: (line) => {
      const { fault } = faultIn(line);
      if (fault) refuse(fault);
      return !fault;
    },
  });
  const transport = new StdioServerTransport(lines, process.stdout, { maxBufferSize: 2 * MAX_MESSAGE_BYTES });
  transport.send = lineWriter(process.stdout);
  process.stdin.pipe(lines);
  const connection = serve(() => serverFor(service, { linkTo }), { transport });

  let markClosed: () => void;
  const closed = new Promise<void>((resolve) => {
    markClosed = resolve;
  });

  async function close(graceMs = 0): Promise<void> {
    await service.runner.close(graceMs);
    // The last results are on their way through the SDK.
    await new Promise(setImmediate);
    await connection.close();
    process.stdin.unpipe(lines).pause();
    markClosed();
  }

  const clientWent = (): void => void close();
  lines.once('end', clientWent);
  process.stdin.once('error', clientWent);
  process.stdout.once('error', clientWent);
  return { close, closed };
}
