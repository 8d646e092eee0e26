const HIDDEN = '[hidden]';
const MAX_SECRETS = 100;
/** Shorter ones are hidden only as whole words, or little of the output would be left. */
const SHORTEST_ANYWHERE = 4;

/** The passwords typed at one terminal, so that a program cannot print them into a result. */
export class Secrets {
  private known: string[] = [];

  add(typed: string): void {
    const secret = typed.trim();
    // A question about a password is not always a request for one.
    if (/^(?:y|n|yes|no|)$/i.test(secret) || this.known.includes(secret)) return;
    this.known = [...this.known.slice(1 - MAX_SECRETS), secret].sort(
      (one, other) => other.length - one.length,
    );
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
