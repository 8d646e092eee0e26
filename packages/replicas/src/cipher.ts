import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Keeps what passes through Redis from all who do not hold the token. */
export interface Cipher {
  /** Stands for `text` in a key or a channel's name, and gives nothing of it away. */
  alias(text: string): string;
  /** Only the replica `to` will accept it. */
  close(text: string, to: string): Buffer;
  /** Nothing if it was not sealed with this token for this replica. */
  open(sealed: Buffer, to: string): string | undefined;
}

export function cipherOf(token: string): Cipher {
  const derive = (purpose: string): Buffer =>
    Buffer.from(hkdfSync('sha256', token, 'shuck replicas 1', purpose, 32));
  const [aliasKey, messageKey] = [derive('aliases'), derive('messages')];
  // Each receiver has a key of its own, which also keeps the number of random nonces under one key small.
  const keyFor = (to: string): Buffer => createHmac('sha256', messageKey).update(to).digest();
  return {
    alias: (text) => createHmac('sha256', aliasKey).update(text).digest('hex').slice(0, 32),
    close(text, to) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv('aes-256-gcm', keyFor(to), nonce);
      return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]);
    },
    open(sealed, to) {
      try {
        const decipher = createDecipheriv('aes-256-gcm', keyFor(to), sealed.subarray(0, NONCE_BYTES), {
          authTagLength: TAG_BYTES,
        });
        decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
        return Buffer.concat([
          decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)),
          decipher.final(),
        ]).toString();
      } catch {
        return undefined;
      }
    },
  };
}
