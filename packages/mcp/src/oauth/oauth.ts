/**
 * Signing in, for a connector that knows only the URL. The MCP SDK's handlers speak the protocol. consent.ts asks the
 * owner, and grants.ts gives the tokens. All state travels sealed, but for which codes and tokens have been spent.
 */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { InvalidGrantError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { authorizationHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/authorize.js';
import { clientRegistrationHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/register.js';
import { tokenHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/token.js';
import type { OAuthServerProvider } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import { ShuckError } from '@shuck/core';
import type { SignedInClient } from '@shuck/core/internal';
import express, { type ErrorRequestHandler, type RequestHandler } from 'express';
import type { Log } from '../log.js';
import { isLoopback, originOf } from '../transports/guard.js';
import { documentFetcher, type FetchDocument } from './client-document.js';
import { clientsOf } from './clients.js';
import { Consents, returnAddress } from './consent.js';
import { type CodeGrant, checkResource, Grants, type RaiseCounter, RESOURCE_PATHS } from './grants.js';
import { sendFailure } from './pages.js';
import { sealOf } from './seal.js';

const LEAST_TOKEN_LENGTH = 16;
const RESOURCE_METADATA = '/.well-known/oauth-protected-resource';
const SERVER_METADATA = '/.well-known/oauth-authorization-server';
const PATHS = ['/authorize', '/consent', '/register', '/token'];

interface Options {
  token: string | undefined;
  log: Log;
  raiseShared?: RaiseCounter;
  fetchDocument?: FetchDocument;
}

export interface OAuth {
  /** These need no token. */
  serves(path: string): boolean;
  handle(request: IncomingMessage, response: ServerResponse): void;
  clientOf(request: IncomingMessage, accessToken: string): Promise<SignedInClient | undefined>;
  /** The WWW-Authenticate header that tells a client where to sign in. */
  challenge(request: IncomingMessage, path: string): string;
}

/** Off loopback a sign-in has to use HTTPS, also behind a proxy that does not say so. */
function issuerOf(request: IncomingMessage): string {
  const origin = originOf(request);
  return isLoopback(origin) ? origin : new URL(`https://${request.headers.host}`).origin;
}

const serverMetadata = (issuer: string): object => ({
  issuer,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  registration_endpoint: `${issuer}/register`,
  response_types_supported: ['code'],
  grant_types_supported: ['authorization_code', 'refresh_token'],
  code_challenge_methods_supported: ['S256'],
  token_endpoint_auth_methods_supported: ['none', 'client_secret_post'],
  client_id_metadata_document_supported: true,
  authorization_response_iss_parameter_supported: true,
});

/** A parameter that the SDK cannot parse is described by a list of its parser's findings. */
function wordsOf(description: string | null): string {
  if (description && !description.startsWith('[')) return description;
  const names = JSON.parse(description ?? '[]').map(({ path }: { path: string[] }) => path[0]);
  return `The request has no valid ${names.join(' or ')}. A sign-in needs the response_type code, and PKCE with S256`;
}

/** The SDK answers a bad request for /authorize with JSON or a redirect, where a person is looking. */
const failuresAsPages: RequestHandler = (request, response, next) => {
  const { state } = request.query;
  Object.assign(response, {
    json: ({ error_description }: { error_description: string }) =>
      sendFailure(response, wordsOf(error_description)),
    redirect(_status: number, address: string) {
      const why = wordsOf(new URL(address).searchParams.get('error_description'));
      const fields = { error_description: why, state: typeof state === 'string' ? state : undefined };
      sendFailure(response, why, returnAddress(address, issuerOf(request), fields));
    },
  });
  next();
};

const badBody: ErrorRequestHandler = ({ status = 500 }, _request, response, _next) => {
  const error_description = status === 413 ? 'The body is over 100 kB' : 'The body cannot be read';
  response.status(status).json({ error: 'invalid_request', error_description });
};

export function createOAuth({ token = '', log, raiseShared, fetchDocument }: Options): OAuth {
  if (token.length < LEAST_TOKEN_LENGTH)
    throw new ShuckError(
      'INVALID_OPTION',
      `Signing in by OAuth needs a SHUCK_TOKEN of at least ${LEAST_TOKEN_LENGTH} characters. Make one with: export SHUCK_TOKEN=$(openssl rand -hex 32)`,
    );
  const seal = sealOf(token);
  const [grants, consents] = [new Grants(seal, log, raiseShared), new Consents(token, seal, log)];
  const clients = clientsOf(seal, fetchDocument ?? documentFetcher((message) => log('warning', { message })));

  const providerAt = (origin: string, clientsStore = clientsOf(seal)): OAuthServerProvider => ({
    clientsStore,
    authorize: (client, params, response) => consents.ask(client, params, origin, response),
    challengeForAuthorizationCode: async ({ client_id }, code) =>
      (await grants.open<CodeGrant>('code', code, client_id, origin)).challenge,
    async exchangeAuthorizationCode({ client_id }, code, _verifier, redirectUri, resource) {
      const grant = await grants.open<CodeGrant>('code', code, client_id, origin);
      if ((redirectUri ?? grant.redirectUri) !== grant.redirectUri)
        throw new InvalidGrantError('redirect_uri is not the one that got the code');
      checkResource(resource, origin);
      return grants.redeem(grant);
    },
    async exchangeRefreshToken({ client_id }, refreshToken, _scopes, resource) {
      checkResource(resource, origin);
      return grants.redeem(await grants.open('refresh', refreshToken, client_id, origin));
    },
    verifyAccessToken: () => Promise.reject(new Error('clientOf does this, with the request in hand')),
  });

  // The SDK limits requests by their address, which behind a proxy is one for all. Nothing is stored for them, either.
  const unlimited = { rateLimit: false } as const;
  const app = express().disable('x-powered-by');
  app.get(SERVER_METADATA, (request, response) => response.json(serverMetadata(issuerOf(request))));
  for (const path of RESOURCE_PATHS)
    app.get(RESOURCE_METADATA + path, (request, response) => {
      const issuer = issuerOf(request);
      response.json({ resource: issuer + path, resource_name: 'shuck', authorization_servers: [issuer] });
    });
  app.use(
    '/register',
    clientRegistrationHandler({ clientsStore: clients, clientSecretExpirySeconds: 0, ...unlimited }),
  );
  app.use('/authorize', failuresAsPages, (request, ...rest) =>
    authorizationHandler({ provider: providerAt(issuerOf(request), clients), ...unlimited })(
      request,
      ...rest,
    ),
  );
  app.post('/consent', express.urlencoded({ inflate: false }), (request, response) =>
    consents.answer(Object(request.body), issuerOf(request), response),
  );
  app.get('/consent', (_request, response) => sendFailure(response, 'Begin the sign-in in the client'));
  app.use('/token', (request, ...rest) =>
    tokenHandler({ provider: providerAt(issuerOf(request)), ...unlimited })(request, ...rest),
  );
  app.use(badBody);

  return {
    serves: (path) => PATHS.includes(path) || path.startsWith('/.well-known/'),
    handle: app,
    clientOf: (request, accessToken) => grants.clientOf(accessToken, issuerOf(request)),
    challenge(request, path) {
      const resource = path === '/sse' || path === '/messages' ? '/sse' : '/mcp';
      const error = request.headers.authorization ? 'error="invalid_token", ' : '';
      return `Bearer ${error}resource_metadata="${issuerOf(request)}${RESOURCE_METADATA}${resource}"`;
    },
  };
}
