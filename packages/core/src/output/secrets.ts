const HIDDEN = '[hidden]';
const MAX_SECRETS = 100;
const LONGEST_HELD = 1024;
/** Shorter ones are hidden only as whole words, or little of the output would be left. */
const SHORTEST_ANYWHERE = 4;

/** Where `text` ends in a start of `secret`, or its length if it does not. */
function unfinishedAt(text: string, secret: string): number {
  let at = Math.max(text.length - Math.min(secret.length - 1, LONGEST_HELD), 0);
  while (at < text.length && !secret.startsWith(text.slice(at))) at++;
  return at;
}

/** The passwords typed at one terminal, so that a program cannot print them into a result. */
export class Secrets {
  private known: string[] = [];
  private held = '';

  add(typed: string): void {
    const secret = typed.trim();
    // A question about a password is not always a request for one.
    if (/^(?:y|n|yes|no|)$/i.test(secret) || this.known.includes(secret)) return;
    this.known = [...this.known.slice(1 - MAX_SECRETS), secret].sort(
      (one, other) => other.length - one.length,
    );
  }

  /** For text that comes in pieces. An end that may be the start of a secret is held until more comes. */
  hidePiece(piece: string): string {
    const text = this.hide(this.held + piece);
    const cut = Math.min(text.length, ...this.known.map((secret) => unfinishedAt(text, secret)));
    this.held = text.slice(cut);
    return text.slice(0, cut);
  }

  release(): string {
    const { held } = this;
    this.held = '';
    return held;
  }

  hide(text: string): string {
    return this.known.reduce(
      (hidden, secret) =>
        hidden.replaceAll(secret, (match: string, at: number) => {
          const around = hidden.charAt(at - 1) + hidden.charAt(at + match.length);
          return secret.length < SHORTEST_ANYWHERE && /[\p{L}\p{N}]/u.test(around) ? match : HIDDEN;
        }),
      text,
    );
  }
}
