import { peerOf } from '@shuck/core/sharing';
import { isSameSecret } from '@shuck/web';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import type { Connection } from '../call-tool.js';
import type { OAuth } from '../oauth/oauth.js';
import { originOf } from './guard.js';
import { refuse } from './refuse.js';

const CALLER = 'caller';
const SEND_TOKEN = "Send the server's SHUCK_TOKEN in the header Authorization: Bearer TOKEN";
const NOT_OWN = {
  other: 'This server has no token, so it serves only its own user',
  unknown:
    'This server has no token, so it serves only its own user, and it cannot tell whose this connection is',
};
const GIVE_TOKEN = 'Start it with SHUCK_TOKEN set, and send that';
const NO_OAUTH = 'A client can sign in by OAuth only if the server was started with --oauth';

/** For a request that has passed `requireToken`. */
export const connectionOf = (request: FastifyRequest): Connection => request.getDecorator(CALLER);

async function requireOwnUser({ socket }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
  const peer = await peerOf(socket);
  return peer === 'own' ? undefined : refuse(reply, 403, `${NOT_OWN[peer]}. ${GIVE_TOKEN}`);
}

/** Lets into this scope the owner's token and a signed-in client's. A server with no token lets in its own user and root. */
export function requireToken(
  app: FastifyInstance,
  token: string | undefined,
  oauth: OAuth | undefined,
): void {
  app.decorateRequest(CALLER, null);
  if (!token) app.addHook('onRequest', requireOwnUser);
  app.addHook('onRequest', async (request, reply) => {
    const [, bearer = ''] = /^bearer +(.*)$/i.exec(request.headers.authorization ?? '') ?? [];
    const isOwner = !token || isSameSecret(bearer, token);
    const client = isOwner ? undefined : await oauth?.clientOf(request, bearer);
    if (!isOwner && !client) {
      reply.header('www-authenticate', oauth?.challenge(request) ?? 'Bearer');
      return refuse(reply, 401, oauth ? SEND_TOKEN : `${SEND_TOKEN}. ${NO_OAUTH}`);
    }
    const page = `${originOf(request)}/`;
    const linkTo = async (key: string): Promise<string> => `${page}#key=${key}`;
    request.setDecorator<Connection>(CALLER, { linkTo, client, ownersPage: token ? page : undefined });
  });
}
