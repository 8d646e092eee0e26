/** A client's id may be the address of its metadata. A stranger chooses that address, so the request is narrowly bounded. */
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { type Agent, get } from 'node:https';
import { InvalidClientError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import pLimit from 'p-limit';
import { RequestFilteringHttpsAgent } from 'request-filtering-agent';

const MAX_BYTES = 16 * 1024;
const MAX_ADDRESS = 500;
const LIMIT_MS = 5000;
const MAX_AT_ONCE = 8;

export type FetchDocument = (address: string) => Promise<unknown>;

export const isDocumentAddress = (id: string): boolean => /^https?:/i.test(id);

function isFit(address: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const isPlain = url?.href === address && !url.username && !url.password && !address.includes('#');
  return isPlain && url.protocol === 'https:' && url.pathname !== '/' && address.length <= MAX_ADDRESS;
}

/** It follows no redirect. */
async function download(address: string, agent: Agent): Promise<unknown> {
  const signal = AbortSignal.timeout(LIMIT_MS);
  const request = get(address, {
    agent,
    signal,
    headers: { accept: 'application/json', 'user-agent': 'shuck' },
  });
  try {
    const [response] = (await once(
      request.on('error', () => {}),
      'response',
    )) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`It answered with status ${response.statusCode}`);
    let body = Buffer.alloc(0);
    for await (const chunk of response) {
      body = Buffer.concat([body, chunk]);
      if (body.length > MAX_BYTES) throw new Error('It is over 16 KiB');
    }
    return JSON.parse(body.toString());
  } finally {
    request.destroy();
  }
}

/**
 * The default agent connects only to public addresses, and checks the very one that it connects to. The cause of
 * a failure goes only to `warn`, since it would tell a stranger which names exist on a private network.
 */
export function documentFetcher(
  warn: (message: string) => void,
  agent: Agent = new RequestFilteringHttpsAgent(),
): FetchDocument {
  const downloads = pLimit(MAX_AT_ONCE);
  return async (address) => {
    if (!isFit(address))
      throw new InvalidClientError('A client_id that is an address must be a plain HTTPS one, with a path');
    if (downloads.activeCount >= MAX_AT_ONCE)
      throw new InvalidClientError('Too many sign-ins are starting. Try again');
    try {
      return await downloads(download, address, agent);
    } catch (error) {
      warn(
        `The metadata of a client at ${new URL(address).host} was not read: ${(error as Error).message.slice(0, 200)}`,
      );
      throw new InvalidClientError(
        `This server could not read the client's metadata at ${new URL(address).host}, and its log says why. If it cannot reach the internet, have the client register itself, or give it the token as a header`,
      );
    }
  };
}
