/** /register, /authorize, /token and /revoke. The MCP SDK has them only as Express middleware. */
import type { ServerResponse } from 'node:http';
import fastifyExpress from '@fastify/express';
import type { OAuthRegisteredClientsStore } from '@modelcontextprotocol/sdk/server/auth/clients.js';
import { InvalidGrantError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { authorizationHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/authorize.js';
import { clientRegistrationHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/register.js';
import { revocationHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/revoke.js';
import { tokenHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/token.js';
import type { OAuthServerProvider } from '@modelcontextprotocol/sdk/server/auth/provider.js';
import type { RequestHandler } from 'express';
import type { FastifyInstance } from 'fastify';
import { issuerOf } from '../transports/guard.js';
import { clientsOf } from './clients.js';
import { type Consents, returnAddress } from './consent.js';
import { type CodeGrant, checkResource, type Grants } from './grants.js';
import { failurePage, PAGE_HEADERS, type Page } from './pages.js';
import type { Seal } from './seal.js';

interface Parts {
  seal: Seal;
  clients: OAuthRegisteredClientsStore;
  grants: Grants;
  consents: Consents;
}

const writePage = (response: ServerResponse, { status, markup }: Page): void =>
  void response.writeHead(status, PAGE_HEADERS).end(markup);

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
      writePage(response, failurePage(wordsOf(error_description))),
    redirect(_status: number, address: string) {
      const why = wordsOf(new URL(address).searchParams.get('error_description'));
      const fields = { error_description: why, state: typeof state === 'string' ? state : undefined };
      writePage(response, failurePage(why, returnAddress(address, issuerOf(request), fields)));
    },
  });
  next();
};

export async function sdkRoutes(
  app: FastifyInstance,
  { seal, clients, grants, consents }: Parts,
): Promise<void> {
  const providerAt = (origin: string, clientsStore = clientsOf(seal)): OAuthServerProvider => ({
    clientsStore,
    authorize: async (client, params, response) =>
      writePage(response, await consents.ask(client, params, origin)),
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
    revokeToken: ({ client_id }, { token }) => grants.revoke(token, client_id),
    verifyAccessToken: () => Promise.reject(new Error('clientOf does this, with the request in hand')),
  });

  // The SDK limits requests by their address, which behind a proxy is one for all. Nothing is stored for them, either.
  const unlimited = { rateLimit: false } as const;
  await app.register(fastifyExpress);
  // The plugin decodes the whole address, so a percent sign in `state` or `redirect_uri` would be decoded twice.
  app.use((request, _response, next) => {
    request.url = request.originalUrl;
    next();
  });
  app.use(
    '/register',
    clientRegistrationHandler({ clientsStore: clients, clientSecretExpirySeconds: 0, ...unlimited }),
  );
  app.use('/authorize', failuresAsPages);
  app.use('/authorize', (request, ...rest) =>
    authorizationHandler({ provider: providerAt(issuerOf(request), clients), ...unlimited })(
      request,
      ...rest,
    ),
  );
  app.use('/token', (request, ...rest) =>
    tokenHandler({ provider: providerAt(issuerOf(request)), ...unlimited })(request, ...rest),
  );
  app.use('/revoke', (request, ...rest) =>
    revocationHandler({ provider: providerAt(issuerOf(request)), ...unlimited })(request, ...rest),
  );
  // Middleware runs only for the routes of its scope.
  for (const path of ['/register', '/authorize', '/token', '/revoke'])
    app.all(path, (_request, reply) => reply.callNotFound());
}
