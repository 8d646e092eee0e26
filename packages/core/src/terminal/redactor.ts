export const HIDDEN = '[hidden]';
/** Shorter ones are hidden only as whole words, or little of the output would be left. */
const SHORTEST_ANYWHERE = 4;
/** A shorter one could stand across two lines by chance. */
const SHORTEST_ACROSS_LINES = 8;
/** Of a longer secret, the start is hidden by itself, which bounds what must be held back. */
const LONGEST_HELD = 1024;
const MAX_HELD_WITH_GAPS = 64 * 1024;

/** What may stand between the characters of a secret and not be seen: colours, moves, marks and line ends. */
const GAP = /\x1b\[[ -?]*[@-~]|\x1b\]133;[^\x07\x1b]*\x07|\x1b[()][0B]|[\r\n]|\x1b(?:\[[ -?]*)?$/g;

type Span = [start: number, end: number];

/** The stretches of `text` between its gaps, each with where it starts once the gaps are left out. */
function stretchesOf(text: string): { at: number; bareAt: number; length: number }[] {
  const stretches = [];
  let [at, bareAt] = [0, 0];
  for (const gap of [...text.matchAll(GAP), { index: text.length, 0: '' }]) {
    if (gap.index > at) stretches.push({ at, bareAt, length: gap.index - at });
    bareAt += gap.index - at;
    at = gap.index + gap[0].length;
  }
  return stretches;
}

/** Gives, for a place in `text` without its gaps, that place in `text`. */
function placesIn(text: string): (bareAt: number) => number {
  const stretches = stretchesOf(text);
  return (bareAt) => {
    let [low, high] = [0, stretches.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((stretches[middle]?.bareAt ?? 0) <= bareAt) low = middle;
      else high = middle - 1;
    }
    const stretch = stretches[low];
    return stretch ? stretch.at + bareAt - stretch.bareAt : text.length;
  };
}

/** Where `text` ends in a start of `secret`, or its length if it does not. */
function unfinishedAt(text: string, secret: string): number {
  const first = secret.charAt(0);
  let at = text.indexOf(first, Math.max(text.length - Math.min(secret.length - 1, LONGEST_HELD), 0));
  while (at >= 0 && !secret.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}

function isMeant(secret: string, text: string, [start, end]: Span): boolean {
  if (secret.length >= SHORTEST_ACROSS_LINES) return true;
  if (text.slice(start, end).includes('\n')) return false;
  const before = text.slice(Math.max(start - 32, 0), start).replace(/\x1b\[[ -?]*[@-~]$/, ' ');
  return secret.length >= SHORTEST_ANYWHERE || !/[\p{L}\p{N}]/u.test(before.slice(-1) + text.charAt(end));
}

/**
 * Keeps the passwords typed at one terminal out of all that leaves it. It works on the stream before the
 * screen does, so that no result, viewer or recording ever has them.
 */
export class Redactor {
  hasHidden = false;
  private readonly secrets = new Set<string>();
  private held = '';
  /** How much of `held` has been let out. It is kept so that the rest of a secret is still known as such. */
  private shown = 0;

  get all(): string[] {
    return [...this.secrets];
  }

  /** How many characters of what may be a secret are held back. */
  get heldLength(): number {
    return this.held.length > this.shown ? Math.max(this.held.replace(GAP, '').length, 1) : 0;
  }

  add(typed: string): void {
    const secret = typed.trim().replace(GAP, '');
    // A question about a password is not always a request for one.
    if (/^(?:y|n|yes|no|)$/i.test(secret)) return;
    for (let at = 0; at < secret.length; at += LONGEST_HELD) {
      this.secrets.add(
        secret.length <= LONGEST_HELD
          ? secret
          : secret.slice(Math.min(at, secret.length - LONGEST_HELD)).slice(0, LONGEST_HELD),
      );
    }
  }

  /** For text that comes in pieces. An end that may be the start of a secret is held until more comes. */
  push(piece: string): string {
    if (this.secrets.size === 0) return piece;
    const { shown } = this;
    const text = this.held + piece;
    const bare = text.replace(GAP, '');
    const spans = this.spansIn(text, bare);
    const unfinished = this.all.reduce(
      (least, secret) => Math.min(least, unfinishedAt(bare, secret)),
      bare.length,
    );
    const mayStartAt =
      unfinished < bare.length ? placesIn(text)(unfinished) : text.search(/\x1b(?:\[[ -?]*)?$|$/);
    const cut = Math.max(mayStartAt, spans.at(-1)?.[1] ?? 0, text.length - MAX_HELD_WITH_GAPS);
    this.held = text.slice(cut);
    this.shown = Math.max(shown - cut, 0);
    return this.without(spans, text.slice(0, cut), shown);
  }

  /** Lets out what is held. */
  release(): string {
    const rest = this.held.slice(this.shown);
    this.shown = this.held.length;
    return rest;
  }

  /** For text that is whole, such as a screen on which the program has put a secret together. */
  hide(text: string): string {
    return this.secrets.size === 0 ? text : this.without(this.spansIn(text, text.replace(GAP, '')), text, 0);
  }

  /** For a drawing of a screen, in which a blank of a secret may stand as a move to the right. */
  hideInDrawing(drawing: string): string {
    const spelt = drawing.replace(/\x1b\[(\d{1,4})C(?=[^\x1b])/g, (_, count) => ' '.repeat(Number(count)));
    const hidden = this.hide(spelt);
    return hidden === spelt ? drawing : hidden;
  }

  /** In order, and none overlapping another. */
  private spansIn(text: string, bare: string): Span[] {
    const present = this.all.filter((secret) => bare.includes(secret));
    if (present.length === 0) return [];
    const placeOf = placesIn(text);
    const found: Span[] = [];
    for (const secret of present) {
      for (let at = bare.indexOf(secret); at >= 0; at = bare.indexOf(secret, at + secret.length)) {
        const span: Span = [placeOf(at), placeOf(at + secret.length - 1) + 1];
        if (isMeant(secret, text, span)) found.push(span);
      }
    }
    const spans: Span[] = [];
    for (const span of found.sort(([one], [other]) => one - other)) {
      const last = spans.at(-1);
      if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
      else spans.push(span);
    }
    return spans;
  }

  /** `text` from `from` on. The gaps inside a secret stay, since colours and line ends outlast it. */
  private without(spans: Span[], text: string, from: number): string {
    let kept = '';
    let done = from;
    for (const [start, end] of spans.filter((span) => span[1] > from)) {
      const gaps = text.slice(Math.max(start, done), end).match(GAP) ?? [];
      kept += text.slice(done, Math.max(start, done)) + HIDDEN + gaps.join('');
      done = end;
      this.hasHidden = true;
    }
    return kept + text.slice(done);
  }
}
