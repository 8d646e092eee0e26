/**
 * Signing in, for a connector that knows only the URL. sdk-routes.ts speaks the protocol, consent.ts asks the owner,
 * and grants.ts gives the tokens. sign-ins.ts knows which of those have been spent.
 */
import formbody from '@fastify/formbody';
import { ShuckError } from '@shuck/core';
import type { SignedInClient } from '@shuck/core/internal';
import type { OwnersSignIns } from '@shuck/web';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Log } from '../log.js';
import { issuerOf } from '../transports/guard.js';
import { documentFetcher, type FetchDocument } from './client-document.js';
import { clientsOf } from './clients.js';
import { Consents } from './consent.js';
import { Grants, RESOURCE_PATHS } from './grants.js';
import { failurePage, PAGE_HEADERS, type Page } from './pages.js';
import { sdkRoutes } from './sdk-routes.js';
import { sealOf } from './seal.js';
import { SignInFiles } from './sign-in-files.js';
import { type SignInStore, SignIns } from './sign-ins.js';

const LEAST_TOKEN_LENGTH = 16;
const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';
const SERVER_METADATA = '/.well-known/oauth-authorization-server';
/** The SDK's handlers have the same limit. */
const MAX_BODY_BYTES = 100 * 1024;

interface Options {
  token: string | undefined;
  log: Log;
  shared?: SignInStore;
  fetchDocument?: FetchDocument;
}

export interface OAuth {
  signIns: OwnersSignIns;
  /** These need no token. */
  routes(app: FastifyInstance): Promise<void>;
  clientOf(request: FastifyRequest, accessToken: string): Promise<SignedInClient | undefined>;
  /** The WWW-Authenticate header that tells a client where to sign in. */
  challenge(request: FastifyRequest): string;
}

const serverMetadata = (issuer: string): object => ({
  issuer,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  registration_endpoint: `${issuer}/register`,
  revocation_endpoint: `${issuer}/revoke`,
  revocation_endpoint_auth_methods_supported: ['none', 'client_secret_post'],
  response_types_supported: ['code'],
  grant_types_supported: ['authorization_code', 'refresh_token'],
  code_challenge_methods_supported: ['S256'],
  token_endpoint_auth_methods_supported: ['none', 'client_secret_post'],
  client_id_metadata_document_supported: true,
  authorization_response_iss_parameter_supported: true,
});

const sendPage = (reply: FastifyReply, { status, markup }: Page): FastifyReply =>
  reply.code(status).headers(PAGE_HEADERS).send(markup);

function handleError(
  { statusCode = 500 }: FastifyError,
  _request: unknown,
  reply: FastifyReply,
): FastifyReply {
  const error_description = statusCode === 413 ? 'The body is over 100 kB' : 'The request cannot be read';
  return reply.code(statusCode).send({ error: 'invalid_request', error_description });
}

export function createOAuth({ token = '', log, shared, fetchDocument }: Options): OAuth {
  if (token.length < LEAST_TOKEN_LENGTH)
    throw new ShuckError(
      'INVALID_OPTION',
      `Signing in by OAuth needs a SHUCK_TOKEN of at least ${LEAST_TOKEN_LENGTH} characters. Make one with: export SHUCK_TOKEN=$(openssl rand -hex 32)`,
    );
  const seal = sealOf(token);
  const signIns = new SignIns([...(shared ? [shared] : []), new SignInFiles(seal.id)], log);
  const [grants, consents] = [new Grants(seal, signIns), new Consents(token, seal, log)];
  const clients = clientsOf(seal, fetchDocument ?? documentFetcher((message) => log('warning', { message })));

  async function routes(app: FastifyInstance): Promise<void> {
    app.setErrorHandler(handleError);
    app.register(formbody);
    app.register(sdkRoutes, { seal, clients, grants, consents });
    app.get(SERVER_METADATA, async (request) => serverMetadata(issuerOf(request)));
    for (const path of RESOURCE_PATHS)
      app.get(RESOURCE_METADATA + path, async (request) => {
        const issuer = issuerOf(request);
        return { resource: issuer + path, resource_name: 'shuck', authorization_servers: [issuer] };
      });
    // A client tries several addresses, and goes on to the next at a 404, but not at a 401.
    app.get('/.well-known/*', (_request, reply) => reply.callNotFound());
    app.get('/consent', (_request, reply) => sendPage(reply, failurePage('Begin the sign-in in the client')));
    app.post('/consent', { bodyLimit: MAX_BODY_BYTES }, async (request, reply) => {
      const answer = await consents.answer(Object(request.body), issuerOf(request));
      if (!(answer instanceof URL)) return sendPage(reply, answer);
      // 303, since a 307 would post the token to the client.
      return reply.header('cache-control', 'no-store').redirect(answer.href, 303);
    });
  }

  return {
    routes,
    signIns: { list: () => signIns.list(), end: (id) => signIns.end(id, 'ended by the owner') },
    clientOf: (request, accessToken) => grants.clientOf(accessToken, issuerOf(request)),
    challenge(request) {
      const { url } = request.routeOptions;
      const resource = url === '/sse' || url === '/messages' ? '/sse' : '/mcp';
      const error = request.headers.authorization ? 'error="invalid_token", ' : '';
      return `Bearer ${error}resource_metadata="${issuerOf(request)}${RESOURCE_METADATA}${resource}"`;
    },
  };
}
