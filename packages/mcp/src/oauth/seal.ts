import { hash, scryptSync } from 'node:crypto';
import { EncryptJWT, errors, jwtDecrypt } from 'jose';

export const ACCESS_SECS = 3600;
/** A client's id never expires. Clients keep their ids and tokens, so a later release has to go on opening them. */
const LIFETIMES = {
  client: undefined,
  consent: '10m',
  code: '1m',
  access: `${ACCESS_SECS}s`,
  refresh: '30d',
} as const;

export type Purpose = keyof typeof LIFETIMES;

/** Keeps a sign-in's state in the hands of its client, so that no database is needed. */
export interface Seal {
  /** It differs for each token, and tells no more of that than a client's id does. */
  readonly id: string;
  hasExpired(purpose: Purpose, sealed: string): Promise<boolean>;
  close(purpose: Purpose, content: object): Promise<string>;
  /** Nothing if it has expired, was made for another purpose, or was not sealed under this token. */
  open<Content>(purpose: Purpose, sealed: string): Promise<Content | undefined>;
}

export function sealOf(token: string): Seal {
  // Anyone can register and so get something sealed, against which they could guess the token at their own pace.
  const key = scryptSync(token, 'shuck sign-in 1', 32);
  const decrypt = <Content>(purpose: Purpose, sealed: string): Promise<{ payload: { content: Content } }> =>
    jwtDecrypt(sealed, key, {
      typ: purpose,
      keyManagementAlgorithms: ['dir'],
      contentEncryptionAlgorithms: ['A256GCM'],
      maxDecompressedLength: 0,
    });
  return {
    id: hash('sha256', key).slice(0, 12),
    hasExpired: (purpose, sealed) =>
      decrypt(purpose, sealed).then(
        () => false,
        (error) => error instanceof errors.JWTExpired,
      ),
    close(purpose, content) {
      const lifetime = LIFETIMES[purpose];
      const jwt = new EncryptJWT({ content }).setProtectedHeader({
        alg: 'dir',
        enc: 'A256GCM',
        typ: purpose,
      });
      return (lifetime ? jwt.setExpirationTime(lifetime) : jwt).encrypt(key);
    },
    open: <Content>(purpose: Purpose, sealed: string) =>
      decrypt<Content>(purpose, sealed).then(
        ({ payload }) => payload.content,
        () => undefined,
      ),
  };
}
