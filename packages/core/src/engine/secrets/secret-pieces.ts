/**
 * A program that places the cursor can draw a secret in pieces that never meet in the stream: less does so when it
 * scrolls over a wrapped line. So text beside a break, where the drawing was broken off, is checked against the screen.
 */
import type { Screen } from '../../screen/screen.js';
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
import type { Redactor } from './redactor.js';

/** A frame is the margin of a box or a pane. */
const FRAME = String.raw`[\u2500-\u257f]|\x1b\(0(?:\x1b\[[\d;]*m|[j-x])*`;
const JUMP = new RegExp(String.raw`${MOVE.source}|\x1b[78]|\x1b\[[su]|\x08|\r$|${FRAME}`);
/** A control string is matched too, so that nothing inside it is taken for a break. */
const BREAK = new RegExp(String.raw`(${CONTROL_STRING.source})|(?:${JUMP.source}|[\r\n])+`, 'g');
const MAX_ANCHORS = 24;
const SURE_LENGTH = 7;
const LONGEST_WORDS = 16;
/** Words and numbers, with such signs between them as names, paths and sentences have. */
const ONLY_WORDS =
  /^[^\p{L}\p{N}]*(?:(?:\p{Lu}?[\p{Ll}\p{Lo}]+|\p{Lu}+|\p{N}+)(?:[\s.,:;/\\@'"_=()-]+|[^\p{L}\p{N}]*$))*$/u;
const SHORT_WORD = /^\p{L}{0,6}$/u;
const IS_OPEN = /^[\s\u2500-\u257f]?$/;

/** A stretch of the text between two breaks, that is also the stretch of `secret` at `offset`. */
interface Piece {
  secret: string;
  offset: number;
  at: number;
  length: number;
  /** Given if it counts only at the terminal's last column: how many more characters follow it there. */
  spareAtMargin?: number;
  /** It could not stand there by chance, whatever is around it. */
  isSure?: boolean;
}

/** The piece with which `text` starts: an end of the secret, or any part of it if nothing follows. */
function piecesAtStart(text: string, secret: string): Piece[] {
  const at = text.length - text.trimStart().length;
  const words = text.trim();
  const pieces: Piece[] = [];
  for (let offset = words ? secret.indexOf(words.charAt(0)) : -1; offset >= 0; ) {
    const length = Math.min(secret.length - offset, words.length);
    if (words.startsWith(secret.slice(offset, offset + length))) pieces.push({ secret, offset, at, length });
    offset = secret.indexOf(words.charAt(0), offset + 1);
  }
  return pieces;
}

function piecesAtEnd(text: string, secret: string): Piece[] {
  const words = text.trimEnd();
  const at = startAtEndOf(words, secret, secret.length);
  return at < words.length ? [{ secret, offset: 0, at, length: words.length - at }] : [];
}

/**
 * A program that fits its lines to the terminal may cut a secret, as ps does. One more character may follow at
 * the margin: vim prints the last one twice, and less marks the cut.
 */
function piecesAtMargin(text: string, secret: string, isAtBreak: boolean): Piece[] {
  const words = text.trimEnd();
  const isDoubled = words.at(-1) === words.at(-2);
  return [0, 1].flatMap((spareAtMargin) => {
    const part = words.slice(0, words.length - spareAtMargin);
    const shortest = isDoubled && spareAtMargin ? 1 : TELLING_LENGTH;
    return [...piecesAtEnd(part, secret), ...(isAtBreak ? piecesAtStart(part, secret) : [])]
      .filter(({ at, length }) => length >= shortest && at + length === part.length)
      .map((piece) => ({ ...piece, spareAtMargin }));
  });
}

/** Where a piece is looked for: everywhere in a password, and at steps in a long token. */
function anchorsOf(secret: string): number[] {
  const step = Math.ceil(secret.length / MAX_ANCHORS);
  const last = secret.length - TELLING_LENGTH;
  return [...Array.from({ length: Math.ceil(last / step) }, (_, at) => at * step), last];
}

/** The longest piece that holds the four characters at `anchor` of the secret, where those stand at `found`. */
function pieceAround(text: string, found: number, secret: string, anchor: number): Piece {
  const shift = anchor - found;
  let [at, end] = [found, found + TELLING_LENGTH];
  while (at > 0 && text[at - 1] === secret[at - 1 + shift]) at--;
  while (end < text.length && text[end] === secret[end + shift]) end++;
  return { secret, offset: at + shift, at, length: end - at, isSure: true };
}

function isNoWord(text: string, { secret, offset, at, length }: Piece): boolean {
  const startsWord = offset === 0 || !WORD_CHARACTER.test(text.charAt(at - 1));
  const endsWord = offset + length === secret.length || !WORD_CHARACTER.test(text.charAt(at + length));
  const isTelling = (startsWord && endsWord) || length >= SURE_LENGTH;
  return length >= LONGEST_WORDS || (isTelling && !ONLY_WORDS.test(text.slice(at, at + length)));
}

/** Such as `Zq7x`, which is no word. It is found behind any gutter or mark of a wrap, and where a line is cut short. */
function surePieces(text: string, secret: string): Piece[] {
  const pieces: Piece[] = [];
  for (const anchor of anchorsOf(secret)) {
    const part = secret.slice(anchor, anchor + TELLING_LENGTH);
    for (let found = text.indexOf(part); found >= 0; ) {
      const piece = pieceAround(text, found, secret, anchor);
      if (isNoWord(text, piece)) pieces.push(piece);
      found = text.indexOf(part, piece.at + piece.length);
    }
  }
  return pieces;
}

/** How many characters of `shown` go on as `expected` does. A mask stands for any. */
function agreeing(shown: string, expected: string): number {
  let count = 0;
  while (count < expected.length && (shown[count] === expected[count] || shown[count] === MASK)) count++;
  return count;
}

const reversed = (text: string): string => text.split('').reverse().join('');

export class SecretPieces {
  /** The last output ended at a break, or in a piece that may go on. */
  private isAtBreak = false;
  private drawn = '';
  private undrawn = '';

  constructor(
    private readonly redactor: Redactor,
    private readonly screen: Screen,
  ) {}

  /** Writes `text` to the screen, with masks in place of the pieces, and returns what it wrote. */
  draw(text: string): string {
    const secrets = this.redactor.isEmpty ? [] : this.redactor.anywhere;
    if (secrets.length === 0 || !this.mayHavePieces(text, secrets)) {
      this.screen.write(text);
      return text;
    }
    let done = 0;
    for (const { 0: breakText, 1: string, index } of text.matchAll(BREAK)) {
      if (string) continue;
      const isJump = this.screen.display.alternate || JUMP.test(breakText);
      this.take(text.slice(done, index), secrets, isJump);
      this.undrawn += breakText;
      this.isAtBreak ||= isJump;
      done = index + breakText.length;
    }
    this.take(text.slice(done), secrets, false);
    this.flush();
    const { drawn } = this;
    this.drawn = '';
    return drawn;
  }

  private mayHavePieces(text: string, secrets: string[]): boolean {
    return (
      this.isAtBreak ||
      this.screen.display.alternate ||
      JUMP.test(text) ||
      secrets.some((secret) =>
        anchorsOf(secret).some((at) => text.includes(secret.slice(at, at + TELLING_LENGTH))),
      )
    );
  }

  /** `run` has no break in it. */
  private take(run: string, secrets: string[], endsAtJump: boolean): void {
    const bare = withoutGaps(run);
    const starts = this.isAtBreak ? secrets.flatMap((secret) => piecesAtStart(bare, secret)) : [];
    const ends = secrets.flatMap((secret) => [
      ...(endsAtJump ? piecesAtEnd(bare, secret) : []),
      ...piecesAtMargin(bare, secret, this.isAtBreak),
      ...surePieces(bare, secret),
    ]);
    this.isAtBreak &&= bare.trim() === '' || starts.some(({ length }) => length === bare.trim().length);
    const candidates = [...starts, ...ends].sort(
      (one, other) => one.at - other.at || other.length - one.length,
    );
    const placeOf = candidates.length > 0 ? placesIn(run) : undefined;
    let done = 0;
    for (const piece of candidates) {
      const from = placeOf?.(piece.at) ?? 0;
      const to = (placeOf?.(piece.at + piece.length + (piece.spareAtMargin ?? 0) - 1) ?? 0) + 1;
      if (to <= done) continue;
      this.undrawn += run.slice(done, from);
      done = Math.max(done, from);
      const printed = run.slice(done, to);
      const masks = piece.isSure ? masked(printed) : this.masksFor(piece, printed);
      if (masks === undefined) continue;
      this.undrawn += masks;
      this.redactor.hasHidden = true;
      this.isAtBreak ||= piece.spareAtMargin !== undefined;
      done = to;
    }
    this.undrawn += run.slice(done);
  }

  /** What to draw in place of a piece that starts at the cursor, and over its neighbours. Nothing if it may show. */
  private masksFor(piece: Piece, printed: string): string | undefined {
    const { secret, offset, length, spareAtMargin } = piece;
    this.flush();
    const { before, after, col } = this.screen.besideCursor();
    const { cols } = this.screen.size;
    if (spareAtMargin !== undefined && (col + length + spareAtMargin) % cols > spareAtMargin)
      return undefined;
    const leftwards = reversed(before);
    const left = agreeing(leftwards, reversed(secret.slice(0, offset)));
    const right = agreeing(after.slice(length), secret.slice(offset + length));
    const joined =
      leftwards.slice(0, left) + secret.slice(offset, offset + length) + after.slice(length, length + right);
    // Such as the end of "keyword", typed in an editor, where the secret is "password".
    const isInOtherWord = left < offset && !IS_OPEN.test(leftwards.charAt(left)) && SHORT_WORD.test(joined);
    if (length < TELLING_LENGTH && (isInOtherWord || joined.length < TELLING_LENGTH)) return undefined;
    const back = col < cols ? Math.min(left, col) : 0;
    const ahead = spareAtMargin ? 0 : Math.min(right, cols - 1 - (col % cols) - length);
    return (
      (back > 0 ? `\x1b[${back}D${MASK.repeat(back)}` : '') +
      masked(printed) +
      (ahead > 0 ? `${MASK.repeat(ahead)}\x1b[${ahead}D` : '')
    );
  }

  private flush(): void {
    if (this.undrawn) this.screen.write(this.undrawn);
    this.drawn += this.undrawn;
    this.undrawn = '';
  }
}
