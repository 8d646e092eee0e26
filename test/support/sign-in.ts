import { createHash } from 'node:crypto';
import { TOKEN } from './binary.js';

/** Nothing listens there. A redirect to it is read, and never followed. */
export const CALLBACK = 'http://127.0.0.1:9/callback';
const VERIFIER = 'v'.repeat(43);

/** Fills in the consent page at this address as a person would, and gives the response. */
export async function consent(address, token = TOKEN, at = address) {
  const [, request] = /name="request" value="([^"]+)"/.exec(await (await fetch(address)).text());
  const body = new URLSearchParams({ request, token });
  return fetch(new URL('/consent', at), { method: 'POST', body, redirect: 'manual' });
}

export async function register({ url }, metadata = {}) {
  const body = JSON.stringify({
    client_name: 'Chat',
    redirect_uris: [CALLBACK],
    token_endpoint_auth_method: 'none',
    ...metadata,
  });
  const response = await fetch(`${url}/register`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
  });
  return response.json();
}

export function authorizeAddress({ url }, client_id, more = {}) {
  const code_challenge = createHash('sha256').update(VERIFIER).digest('base64url');
  const query = {
    response_type: 'code',
    client_id,
    redirect_uri: CALLBACK,
    state: 's',
    code_challenge,
    code_challenge_method: 'S256',
    ...more,
  };
  return `${url}/authorize?${new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined))}`;
}

/** A sign-in by hand, up to its code. */
export async function beginSignIn(server, client_id = undefined) {
  const id = client_id ?? (await register(server)).client_id;
  const back = new URL((await consent(authorizeAddress(server, id))).headers.get('location'));
  const post = async (fields) =>
    (
      await fetch(`${server.url}/token`, {
        method: 'POST',
        body: new URLSearchParams({ client_id: id, ...fields }),
      })
    ).json();
  const code = back.searchParams.get('code');
  return {
    back,
    code,
    client_id: id,
    redeem: (more) =>
      post({
        grant_type: 'authorization_code',
        code,
        code_verifier: VERIFIER,
        redirect_uri: CALLBACK,
        ...more,
      }),
    refresh: (refresh_token, more) => post({ grant_type: 'refresh_token', refresh_token, ...more }),
  };
}

export const accessToken = async (server) => (await (await beginSignIn(server)).redeem()).access_token;
