import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { InvalidRequestError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { AuthorizationParams } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import type { Log } from '../log.js';
import { isSameSecret } from '../transports/guard.js';
import { isDocumentAddress } from './client-document.js';
import { type Client, isFitRedirect } from './clients.js';
import { type CodeGrant, checkResource, digestOf } from './grants.js';
import { type Consent, sendConsent, sendFailure } from './pages.js';
import type { Seal } from './seal.js';

const AFTER_WRONG_MS = 1000;
const MAX_WAITING_TRIES = 10;
const S256_CHALLENGE = /^[\w-]{43}$/;

/** It waits in the form, so the server keeps nothing for a sign-in that has only begun. */
interface Request extends Consent, Pick<CodeGrant, 'client' | 'challenge'> {
  state?: string;
}

/** The owner's yes or no to a client. */
export class Consents {
  private turn: Promise<unknown> = Promise.resolve();
  private waiting = 0;

  constructor(
    private readonly token: string,
    private readonly seal: Seal,
    private readonly log: Log,
  ) {}

  async ask(
    client: Client,
    params: AuthorizationParams,
    origin: string,
    response: ServerResponse,
  ): Promise<void> {
    const { client_id, client_name: name = '' } = client;
    const { codeChallenge: challenge, redirectUri, resource, state } = params;
    checkResource(resource, origin);
    if (!S256_CHALLENGE.test(challenge)) throw new InvalidRequestError('code_challenge is not one of S256');
    if (!isFitRedirect(redirectUri))
      throw new InvalidRequestError('redirect_uri has a fragment or a user in it');
    const document = isDocumentAddress(client_id) ? client_id : undefined;
    const request: Request = {
      name,
      document,
      redirectUri,
      origin,
      client: digestOf(client_id),
      challenge,
      state,
    };
    sendConsent(response, request, await this.seal.close('consent', request));
  }

  async answer(form: Record<string, unknown>, origin: string, response: ServerResponse): Promise<void> {
    const sealed = String(form.request);
    const request = await this.seal.open<Request>('consent', sealed);
    if (request?.origin !== origin)
      return sendFailure(response, 'The form was open for over ten minutes. Begin again in the client');
    if (form.deny) return sendBack(response, request, { error: 'access_denied' });
    if (this.waiting >= MAX_WAITING_TRIES)
      return sendConsent(response, request, sealed, {
        status: 429,
        text: 'Too many wrong tokens are being tried. Try again shortly.',
      });
    const { name, client, challenge, redirectUri } = request;
    const isRight = await this.check(String(form.token).trim());
    this.log('sign-in', {
      client: name,
      redirect: new URL(redirectUri).host,
      outcome: isRight ? 'allowed' : 'wrong token',
    });
    if (!isRight)
      return sendConsent(response, request, sealed, { status: 403, text: 'That is not the token.' });
    const grant: CodeGrant = {
      id: crypto.randomUUID(),
      name,
      client,
      origin,
      step: 0,
      challenge,
      redirectUri,
    };
    sendBack(response, request, { code: await this.seal.close('code', grant) });
  }

  /** Tries take turns, since a guesser would otherwise not wait for a slow answer. */
  private check(given: string): Promise<boolean> {
    const checked = this.turn.then(() => isSameSecret(given, this.token) || sleep(AFTER_WRONG_MS, false));
    this.waiting++;
    this.turn = checked.finally(() => this.waiting--);
    return checked;
  }
}

export function returnAddress(
  redirectUri: string,
  origin: string,
  fields: Record<string, string | undefined>,
): URL {
  const url = new URL(redirectUri);
  for (const [name, value] of Object.entries({ ...fields, iss: origin }))
    if (value !== undefined) url.searchParams.set(name, value);
  return url;
}

/** 303, since a 307 would post the token to the client. */
function sendBack(
  response: ServerResponse,
  { redirectUri, origin, state }: Request,
  fields: Record<string, string>,
): void {
  const { href } = returnAddress(redirectUri, origin, { ...fields, state });
  response.writeHead(303, { location: href, 'cache-control': 'no-store' }).end();
}
