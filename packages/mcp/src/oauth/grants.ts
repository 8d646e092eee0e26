import { createHash } from 'node:crypto';
import { InvalidGrantError, InvalidTargetError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { SignedInClient } from '@shuck/core/internal';
import { ACCESS_SECS, type Seal } from './seal.js';
import type { SignIns } from './sign-ins.js';

/** A client that refreshes twice at once, or repeats a request that was lost, is no thief. */
const GRACE_MS = 60_000;
export const RESOURCE_PATHS: string[] = ['', '/mcp', '/sse'];

/** One consent of the owner's. Its code and each of its tokens carry it. */
export interface Grant extends SignedInClient {
  /** A digest of the client's id. */
  client: string;
  /** The server that its tokens are for. */
  origin: string;
  /** 0 in the code, and one more in each refresh token. So one number for a sign-in says which of them are spent. */
  step: number;
  /** When the owner allowed it, and the host to which its code went. Not every token says so. */
  since?: number;
  address?: string;
}

export interface CodeGrant extends Grant {
  challenge: string;
  redirectUri: string;
}

export const digestOf = (clientId: string): string =>
  createHash('sha256').update(clientId).digest('base64url');

/** A client that names no resource means this server, since it has no other. */
export function checkResource(resource: URL | undefined, origin: string): void {
  if (
    !resource ||
    RESOURCE_PATHS.some((path) => resource.href.replace(/\/?(?:\?.*)?$/, '') === origin + path)
  )
    return;
  throw new InvalidTargetError(
    `The resource must be ${origin}/mcp. If that is not this server's address, its proxy has to pass the Host header on`,
  );
}

/** Codes and tokens: what they say, and what is given for them. */
export class Grants {
  constructor(
    private readonly seal: Seal,
    private readonly signIns: SignIns,
  ) {}

  /** Throws unless it is a live one of this client's, for this server. */
  async open<Kind extends Grant>(
    purpose: 'code' | 'refresh',
    sealed: string,
    clientId: string,
    origin: string,
  ): Promise<Kind> {
    const grant = await this.seal.open<Kind>(purpose, sealed);
    if (grant?.client === digestOf(clientId) && grant.origin === origin) return grant;
    throw new InvalidGrantError(
      `That ${purpose === 'code' ? 'code' : 'refresh token'} has expired, or is for another client or server`,
    );
  }

  /** Spends the code or the refresh token that carried this grant, and gives the next tokens. */
  async redeem({ id, name, client, origin, step, since, address }: Grant): Promise<OAuthTokens> {
    if (!(await this.signIns.spend({ id, name, since, address, step, renewedAt: Date.now() }))) {
      await this.revokeUnlessJustSpent(id, name);
      throw new InvalidGrantError('That code or refresh token has been used, or its sign-in has been ended');
    }
    const next: Grant = { id, name, client, origin, since, address, step: step + 1 };
    return {
      token_type: 'Bearer',
      access_token: await this.seal.close('access', next),
      expires_in: ACCESS_SECS,
      refresh_token: await this.seal.close('refresh', next),
    };
  }

  async clientOf(accessToken: string, origin: string): Promise<SignedInClient | undefined> {
    const grant = await this.seal.open<Grant>('access', accessToken);
    const isLive = grant?.origin === origin && !(await this.signIns.hasEnded(grant.id));
    return isLive ? { id: grant.id, name: grant.name } : undefined;
  }

  /** Either token ends the whole sign-in. One that is not this client's is passed over, as RFC 7009 has it for any that is not valid. */
  async revoke(token: string, clientId: string): Promise<void> {
    const grant =
      (await this.seal.open<Grant>('refresh', token)) ?? (await this.seal.open<Grant>('access', token));
    if (grant?.client === digestOf(clientId))
      await this.signIns.end(grant.id, 'ended by the client', grant.name);
  }

  /** Two parties have had the same token, and nothing says which is the thief. So neither keeps it. */
  private async revokeUnlessJustSpent(id: string, name: string): Promise<void> {
    const { renewedAt = 0 } = (await this.signIns.read(id)) ?? {};
    if (Date.now() - renewedAt > GRACE_MS) await this.signIns.end(id, 'revoked', name);
  }
}
