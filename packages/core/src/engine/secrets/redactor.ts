import { firstLine, HIDDEN } from '../../text.js';
import {
  CONTROL_STRING,
  MASK,
  MOVE,
  masked,
  placesIn,
  startAtEndOf,
  TELLING_LENGTH,
  WORD_CHARACTER,
  withoutGaps,
} from './gaps.js';
import { Stars } from './stars.js';

/** A shorter one could stand across two lines, or in a shell's mark, by chance. So could a number that is a little longer. */
const SHORTEST_ACROSS_LINES = { text: 6, number: 8 };
const MAX_BLANKS = 16;
/** No ordinary word holds one as long as this. */
const SHORTEST_TOKEN = 16;
/** Of a longer secret, the start is hidden by itself, which bounds what must be held back. */
const LONGEST_HELD = 1024;
const MAX_HELD_WITH_GAPS = 64 * 1024;

const UNFINISHED = /\x1b(?:\[[ -?]*|[ -/]+|[\]PX^_k][^\x07\x1b\n]*\x1b?)?$/;
const MASKS = new RegExp(`${MASK}(?:[\\s\\u2500-\\u257f]*${MASK})*`, 'g');

type Span = [start: number, end: number];

/** The end of the output, while it may be the start of a secret. */
export interface Held {
  letters: string;
  /** What has come after the last of them. */
  next: 'nothing' | 'move' | 'line';
}

const isShort = (secret: string): boolean =>
  secret.length < SHORTEST_ACROSS_LINES[/\D/.test(secret) ? 'text' : 'number'];

const normalized = (typed: string): string => withoutGaps(typed).trim();

function isWord(text: string, [start, end]: Span, earlier: string): boolean {
  const before = (earlier + text.slice(Math.max(start - 32, 0), start)).replace(/\x1b\[[ -?]*[@-~]$/, ' ');
  return !WORD_CHARACTER.test(before.slice(-1) + text.charAt(end));
}

/** What stands for a secret as it was printed. Its gaps stay, since colours and moves outlast it. */
function standIn(printed: string): string {
  const lastMove = [...printed.matchAll(new RegExp(MOVE, 'g'))].at(-1)?.index;
  if (!withoutGaps(printed.slice(0, lastMove ?? 0))) return HIDDEN + masked(printed, '');
  return masked(printed.slice(0, lastMove)) + masked(printed.slice(lastMove), '');
}

/** An echo stands alone before a log's line, or ends the output. Amid other words, a mask would give the character away. */
function withEchoMasked(text: string, character: string): string {
  const [bare, first] = [withoutGaps(text), withoutGaps(firstLine(text))];
  const place = first === character ? 0 : bare.length - character.length;
  if (!bare.startsWith(character, place)) return text;
  const at = placesIn(text)(place);
  return place > 0 && text.includes('\n', at)
    ? text
    : text.slice(0, at) + MASK + text.slice(at + character.length);
}

/**
 * Keeps the passwords typed at one terminal out of all that leaves it. It works on the stream before the screen does,
 * so that no result, viewer or recording ever has them. secret-pieces.ts adds what only the screen can tell.
 */
export class Redactor {
  readonly stars = new Stars();
  hasHidden = false;
  /** For each secret, whether it is hidden only as a whole word. */
  private readonly secrets = new Map<string, boolean>();
  private pending = '';
  /** How much of `pending` has been let out. It is kept so that the rest of a secret is still known as such. */
  private shown = 0;
  /** The character before `pending`. */
  private earlier = '';
  private tried: string | undefined;

  get all(): string[] {
    return [...this.secrets.keys()];
  }

  /** Those that are hidden wherever they stand. */
  get anywhere(): string[] {
    return [...this.secrets].flatMap(([secret, onlyAsWord]) => (onlyAsWord ? [] : secret));
  }

  get isEmpty(): boolean {
    return this.secrets.size === 0;
  }

  get held(): Held | undefined {
    if (this.pending.length === this.shown) return undefined;
    const text = this.pending.replace(UNFINISHED, '');
    const letters = withoutGaps(text);
    if (!letters || text.length <= this.shown) return undefined;
    const after = text.slice(placesIn(text)(letters.length - 1) + 1);
    if (MOVE.test(after)) return { letters, next: 'move' };
    return { letters, next: after.includes('\n') ? 'line' : 'nothing' };
  }

  add(typed: string): void {
    const secret = normalized(typed);
    // A question about a password is not always a request for one.
    if (/^(?:y|n|yes|no|)$/i.test(secret)) return;
    for (let at = 0; at < secret.length; at += LONGEST_HELD) {
      const from = Math.max(Math.min(at, secret.length - LONGEST_HELD), 0);
      this.secrets.set(secret.slice(from, from + LONGEST_HELD), secret.length < TELLING_LENGTH);
    }
    // A program that wraps at a blank drops it.
    for (const { index } of secret.length > LONGEST_HELD
      ? []
      : [...secret.matchAll(/ /g)].slice(0, MAX_BLANKS))
      if (secret.length >= SHORTEST_TOKEN)
        this.secrets.set(secret.slice(0, index) + secret.slice(index + 1), false);
  }

  /** For a reply that the program did not care to hide. It may be an ordinary word, and so a part of others. */
  hideOnlyAsWord(typed: string): void {
    const secret = normalized(typed);
    if (this.secrets.has(secret) && secret.length < SHORTEST_TOKEN) this.secrets.set(secret, true);
  }

  forget(typed: string): void {
    this.secrets.delete(normalized(typed));
  }

  has(typed: string): boolean {
    return this.secrets.has(normalized(typed));
  }

  /** For a secret's first character, while it is tried at a question that may show it. Returns the way to stop. */
  maskEcho(character: string): () => void {
    this.tried = character;
    return () => (this.tried = undefined);
  }

  /** For text that comes in pieces. An end that may be the start of a secret is held until more comes. */
  push(piece: string): string {
    if (this.isEmpty && !this.pending) return piece;
    const { shown } = this;
    const text = this.tried ? withEchoMasked(this.pending + piece, this.tried) : this.pending + piece;
    const bare = withoutGaps(text);
    // Only what follows says whether a word has ended.
    const spans = this.spansIn(text, bare, this.earlier).filter(
      ([start, end]) => end < text.length || !this.secrets.get(withoutGaps(text.slice(start))),
    );
    const hiddenUpTo = spans.at(-1)?.[1] ?? 0;
    const mayStartAt = hiddenUpTo + this.unfinishedAt(text.slice(hiddenUpTo), hiddenUpTo ? undefined : bare);
    const cut = Math.max(mayStartAt, text.length - MAX_HELD_WITH_GAPS);
    this.earlier = text.slice(Math.max(cut - 32, 0), cut) || this.earlier;
    this.pending = text.slice(cut);
    this.shown = Math.max(shown - cut, 0);
    return this.without(spans, text.slice(0, cut), shown);
  }

  /** Lets out what is held, or only its gaps and a mask for each letter. */
  release(asMasks = false): string {
    const { pending, shown } = this;
    const text = pending.slice(0, unfinishedSequenceAt(pending));
    const spans = this.spansIn(text, withoutGaps(text), this.earlier);
    this.shown = Math.max(text.length, shown);
    if (spans.length > 0) [this.pending, this.shown] = [pending.slice(text.length), 0];
    if (!asMasks || spans.length > 0) return this.without(spans, text, shown);
    this.hasHidden = true;
    return masked(text.slice(shown));
  }

  /** For whole text that will be drawn, in which masks have to keep their cells. */
  hideInPlace(text: string): string {
    return this.isEmpty ? text : this.without(this.spansIn(text, withoutGaps(text), ''), text, 0);
  }

  /** For whole text that will be read. It keeps its number of lines. */
  hide(text: string): string {
    const starred = this.hideInPlace(text);
    const hidden = this.stars.hide(starred);
    this.hasHidden ||= hidden !== starred;
    if (!this.hasHidden || !hidden.includes(MASK)) return hidden;
    return hidden.replace(MASKS, (masks) =>
      masks.includes('\n') ? HIDDEN + masks.replaceAll(MASK, '') : HIDDEN,
    );
  }

  /** For a drawing of a screen, in which a blank of a secret may stand as a move to the right. */
  hideInDrawing(drawing: string): string {
    const spelt = drawing.replace(/\x1b\[(\d{1,4})C(?=[^\x1b])/g, (_, count) => ' '.repeat(Number(count)));
    const hidden = this.hideInPlace(spelt);
    return hidden === spelt ? drawing : hidden;
  }

  /** Where `text` ends in what may become a secret, or its length if it does not. */
  private unfinishedAt(text: string, bare = withoutGaps(text)): number {
    let at = bare.length;
    for (const [secret, onlyAsWord] of this.secrets)
      at = Math.min(at, startAtEndOf(bare, secret, secret.length - (onlyAsWord ? 0 : 1)));
    return at < bare.length ? placesIn(text)(at) : unfinishedSequenceAt(text);
  }

  /** In order, and none overlapping another. */
  private spansIn(text: string, bare: string, earlier: string): Span[] {
    const present = [...this.secrets].filter(([secret]) => bare.includes(secret));
    if (present.length === 0) return [];
    const placeOf = placesIn(text);
    const found: Span[] = [];
    for (const [secret, onlyAsWord] of present) {
      for (let at = bare.indexOf(secret); at >= 0; at = bare.indexOf(secret, at + secret.length)) {
        const span: Span = [placeOf(at), placeOf(at + secret.length - 1) + 1];
        const isByChance = isShort(secret) && text.slice(...span).includes('\n');
        if (!isByChance && (!onlyAsWord || isWord(text, span, earlier))) found.push(span);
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

  /** `text` from `from` on, without its secrets. */
  private without(spans: Span[], text: string, from: number): string {
    let kept = '';
    let done = from;
    for (const [start, end] of spans.filter((span) => span[1] > from)) {
      // A start that had to be let out is drawn over, so that at least the screen does not keep it.
      const letOut = text.slice(start, done);
      const back = MOVE.test(letOut) || letOut.includes('\n') ? 0 : withoutGaps(letOut).length;
      const rest = standIn(text.slice(Math.max(start, done), end));
      kept += text.slice(done, Math.max(start, done)) + (back ? `\x1b[${back}D\x1b[${back}X` : '') + rest;
      done = end;
      this.hasHidden = true;
    }
    return this.withoutInStrings(kept + text.slice(done));
  }

  private withoutInStrings(text: string): string {
    if (!text.includes('\x1b')) return text;
    return text.replace(CONTROL_STRING, (sequence) => {
      const isMark = sequence.startsWith('\x1b]133;');
      return this.all.reduce(
        (kept, secret) =>
          secret.length < TELLING_LENGTH || (isMark && isShort(secret))
            ? kept
            : kept.replaceAll(secret, HIDDEN),
        sequence,
      );
    });
  }
}

/** Where `text` ends in a sequence that more text may finish, or its length if it does not. */
function unfinishedSequenceAt(text: string): number {
  const last = text.lastIndexOf('\x1b');
  if (last < 0) return text.length;
  const from = last === text.length - 1 ? Math.max(text.lastIndexOf('\x1b', last - 1), 0) : last;
  const at = text.slice(from).search(UNFINISHED);
  return at < 0 ? text.length : from + at;
}

/** For text that no terminal has printed. */
export function withoutSecrets(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor.hide(text);
}
