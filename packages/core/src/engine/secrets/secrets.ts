/**
 * One terminal's secrets. typed-secrets.ts decides what is one, redactor.ts takes each out of the stream, and
 * secret-pieces.ts masks what only the screen can tell. All that leaves a terminal has passed these.
 */

import type { Typing } from '../keyboard/typing.js';
import { ExposedText } from './exposed-text.js';
import { Redactor } from './redactor.js';
import { SecretPieces } from './secret-pieces.js';
import { type Context, TypedSecrets } from './typed-secrets.js';

export class Secrets {
  readonly redactor = new Redactor();
  readonly typed: TypedSecrets;
  readonly exposed: ExposedText;
  private readonly pieces: SecretPieces;

  constructor(args: readonly string[], context: Omit<Context, 'redactor' | 'exposed'>) {
    const { redactor } = this;
    this.exposed = new ExposedText(args);
    this.typed = new TypedSecrets({ ...context, redactor, exposed: this.exposed });
    this.pieces = new SecretPieces(redactor, context.screen);
  }

  /** Writes output that has passed the redactor to the screen, and returns what it wrote. */
  draw(text: string): string {
    this.exposed.add(text);
    const drawn = this.pieces.draw(text);
    this.typed.noteDrawn();
    return drawn;
  }

  /** As listeners get it. A filter's data is left out, since a secret may lie across two of its pieces. */
  hideIn(typing: Typing): Typing {
    const { redactor } = this;
    if (redactor.isEmpty || typing.type === 'end-of-file') return typing;
    if (typing.type === 'data') return { ...typing, bytes: Buffer.alloc(0) };
    if (typing.type === 'line' || typing.type === 'reply')
      return { ...typing, text: redactor.hide(typing.text) };
    const opens = typing.opens && { ...typing.opens, reply: redactor.hide(typing.opens.reply) };
    return typing.type === 'text'
      ? { ...typing, opens, text: redactor.hide(typing.text) }
      : { ...typing, opens, key: { ...typing.key, bytes: redactor.hide(typing.key.bytes) } };
  }
}
