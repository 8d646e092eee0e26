import { InvalidRequestError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { AuthorizationParams } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import { isSameSecret } from '@shuck/web';
import type { Log } from '../log.js';
import { isDocumentAddress } from './client-document.js';
import { type Client, isFitRedirect } from './clients.js';
import { type CodeGrant, checkResource, digestOf } from './grants.js';
import { type Consent, consentPage, failurePage, type Page } from './pages.js';
import type { Seal } from './seal.js';

const TOO_OLD = 'The form was open for over ten minutes';
const NOT_OURS = 'This server does not know that form, as after a change of SHUCK_TOKEN';
const S256_CHALLENGE = /^[\w-]{43}$/;

/** It waits in the form, so the server keeps nothing for a sign-in that has only begun. */
interface Request extends Consent, Pick<CodeGrant, 'client' | 'challenge'> {
  state?: string;
}

/** The owner's yes or no to a client. */
export class Consents {
  constructor(
    private readonly token: string,
    private readonly seal: Seal,
    private readonly log: Log,
  ) {}

  async ask(client: Client, params: AuthorizationParams, origin: string): Promise<Page> {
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
    return consentPage(request, await this.seal.close('consent', request));
  }

  /** Gives a page, or the client's address to which the browser goes back. */
  async answer(form: Record<string, unknown>, origin: string): Promise<Page | URL> {
    const sealed = String(form.request);
    const request = await this.seal.open<Request>('consent', sealed);
    if (request?.origin !== origin)
      return failurePage(
        `${(await this.seal.hasExpired('consent', sealed)) ? TOO_OLD : NOT_OURS}. Begin again in the client`,
      );
    const { name, client, challenge, redirectUri, state } = request;
    if (form.deny) return returnAddress(redirectUri, origin, { error: 'access_denied', state });
    // Tries are not slowed, since a queue of others' wrong ones would keep the owner out.
    const isRight = isSameSecret(String(form.token).trim(), this.token);
    this.log('sign-in', {
      client: name,
      redirect: new URL(redirectUri).host,
      outcome: isRight ? 'allowed' : 'wrong token',
    });
    if (!isRight) return consentPage(request, sealed, 'That is not the token.');
    const grant: CodeGrant = {
      id: crypto.randomUUID(),
      name,
      client,
      origin,
      step: 0,
      since: Date.now(),
      address: new URL(redirectUri).host,
      challenge,
      redirectUri,
    };
    return returnAddress(redirectUri, origin, { code: await this.seal.close('code', grant), state });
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
