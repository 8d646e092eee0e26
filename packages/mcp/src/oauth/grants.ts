import { createHash } from 'node:crypto';
import {
  InvalidGrantError,
  InvalidTargetError,
  ServerError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { SignedInClient } from '@shuck/core/internal';
import { LRUCache } from 'lru-cache';
import type { Log } from '../log.js';
import { ACCESS_SECS, type Seal } from './seal.js';

/** Each takes a right SHUCK_TOKEN to begin. */
const MAX_REMEMBERED = 10_000;
/** A day more than a refresh token lives. */
const REMEMBERED_MS = 31 * 24 * 60 * 60 * 1000;
/** A client that refreshes twice at once, or repeats a request that was lost, is no thief. */
const GRACE_MS = 60_000;
const REVOKED = 2 ** 40;
export const RESOURCE_PATHS: string[] = ['', '/mcp', '/sse'];

/** Raises a counter that all replicas share to this value, and says whether it was lower. */
export type RaiseCounter = (name: string, value: number, lifetimeMs: number) => Promise<boolean>;

/** One consent of the owner's. Its code and each of its tokens carry it. */
export interface Grant extends SignedInClient {
  /** A digest of the client's id. */
  client: string;
  /** The server that its tokens are for. */
  origin: string;
  /** 0 in the code, and one more in each refresh token. So one number for a sign-in says which of them are spent. */
  step: number;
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

/** Codes and tokens: what they say, and which have been spent. */
export class Grants {
  private readonly spent = new LRUCache<string, { step: number; at: number }>({ max: MAX_REMEMBERED });

  constructor(
    private readonly seal: Seal,
    private readonly log: Log,
    private readonly raiseShared?: RaiseCounter,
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
  async redeem({ id, name, client, origin, step }: Grant): Promise<OAuthTokens> {
    if (!(await this.spend(id, step))) {
      await this.revokeUnlessJustSpent(id, name);
      throw new InvalidGrantError('That code or refresh token has been used, or its sign-in has been ended');
    }
    const next: Grant = { id, name, client, origin, step: step + 1 };
    return {
      token_type: 'Bearer',
      access_token: await this.seal.close('access', next),
      expires_in: ACCESS_SECS,
      refresh_token: await this.seal.close('refresh', next),
    };
  }

  async clientOf(accessToken: string, origin: string): Promise<SignedInClient | undefined> {
    const grant = await this.seal.open<Grant>('access', accessToken);
    return grant?.origin === origin ? { id: grant.id, name: grant.name } : undefined;
  }

  /** A client gives its sign-in up at invalid_grant, so a failure of Redis must not look like one. */
  private async raise(...counter: Parameters<RaiseCounter>): Promise<boolean | undefined> {
    return this.raiseShared?.(...counter).catch(() => {
      throw new ServerError(
        'Redis cannot be reached, so it is not known whether this was used before. Try again',
      );
    });
  }

  private async spend(id: string, step: number): Promise<boolean> {
    const isFirst = await this.raise(`spent ${id}`, step, REMEMBERED_MS);
    if (isFirst === false || (this.spent.get(id)?.step ?? -1) >= step) return false;
    this.spent.set(id, { step, at: Date.now() });
    await this.raise(`just spent ${id}`, step, GRACE_MS).catch(() => {});
    return true;
  }

  /** Two parties have had the same token, and nothing says which is the thief. So neither gets another. */
  private async revokeUnlessJustSpent(id: string, name: string): Promise<void> {
    const isLongAgoHere = Date.now() - (this.spent.get(id)?.at ?? 0) > GRACE_MS;
    // The shared counter can be raised to 0 only once it has expired.
    const isLongAgo = isLongAgoHere && ((await this.raise(`just spent ${id}`, 0, 1)) ?? true);
    if (isLongAgo && (await this.spend(id, REVOKED)))
      this.log('sign-in', { client: name, outcome: 'revoked' });
  }
}
