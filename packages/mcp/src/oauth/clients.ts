import type { OAuthRegisteredClientsStore } from '@modelcontextprotocol/sdk/server/auth/clients.js';
import {
  InvalidClientError,
  InvalidClientMetadataError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import {
  type OAuthClientInformationFull,
  OAuthClientMetadataSchema,
} from '@modelcontextprotocol/sdk/shared/auth.js';
import { visible } from '@shuck/core/sharing';
import { isLoopback } from '../transports/guard.js';
import { type FetchDocument, isDocumentAddress } from './client-document.js';
import type { Seal } from './seal.js';

const MAX_NAME = 80;
/** A registration is kept in its own id, which has to fit into an address. */
const MAX_REDIRECTS_LENGTH = 1500;

export type Client = OAuthClientInformationFull;
type Registration = Pick<Client, 'client_name' | 'redirect_uris' | 'client_secret'>;

/** As the specification has it: HTTPS, or this machine. */
export function isFitRedirect(address: string): boolean {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || url.username || url.password || address.includes('#')) return false;
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname));
}

/** On one line, and with nothing in it that could hide or turn round other text. */
function nameOf(given: string | undefined): string {
  const words = given?.replace(/\s+/g, ' ').trim() || 'A client with no name';
  return [...visible(words.slice(0, 2 * MAX_NAME))].slice(0, MAX_NAME).join('');
}

/** A client may list addresses of its own scheme beside those that will do. */
function registrationOf({ client_name, redirect_uris, client_secret }: Registration): Registration {
  const fit = redirect_uris.filter(isFitRedirect);
  if (fit.length === 0)
    throw new InvalidClientMetadataError(
      'redirect_uris must hold an HTTPS or a loopback address, with no fragment',
    );
  if (Buffer.byteLength(JSON.stringify(fit)) > MAX_REDIRECTS_LENGTH)
    throw new InvalidClientMetadataError(`redirect_uris may have ${MAX_REDIRECTS_LENGTH} characters in all`);
  return { client_name: nameOf(client_name), redirect_uris: fit, client_secret };
}

function clientIn(document: unknown, client_id: string): Client {
  const { data } = OAuthClientMetadataSchema.safeParse(document);
  if (!data?.client_name || Object(document).client_id !== client_id)
    throw new InvalidClientError(
      "The client's metadata must have its own address as client_id, a client_name and redirect_uris",
    );
  return { ...registrationOf({ ...data, client_secret: undefined }), client_id };
}

/** Without `fetchDocument`, a client with a document is known only by its id. That is all that a token's request needs. */
export function clientsOf(seal: Seal, fetchDocument?: FetchDocument): OAuthRegisteredClientsStore {
  return {
    async getClient(client_id) {
      if (isDocumentAddress(client_id))
        return fetchDocument
          ? clientIn(await fetchDocument(client_id), client_id)
          : { client_id, redirect_uris: [] };
      const registration = await seal.open<Registration>('client', client_id);
      if (registration) return { ...registration, client_id };
      throw new InvalidClientError(
        'This server does not know that client, as after a change of SHUCK_TOKEN. Remove the connector, and add it again',
      );
    },
    async registerClient(client) {
      const registration = registrationOf(client);
      return {
        ...client,
        ...registration,
        client_id: await seal.close('client', registration),
        token_endpoint_auth_method: client.client_secret ? 'client_secret_post' : 'none',
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
      };
    },
  };
}
