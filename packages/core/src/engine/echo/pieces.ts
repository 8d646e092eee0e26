import type { Size } from '../../types.js';

const FASTEST_SLOW_PIECE = 16;

const TAB_CELLS = 8;
/** For an editor's margin, and for its prompt and its menus. */
const SPARE = { cols: 10, rows: 3 };

const mostCellsOf = (line: string): number =>
  line.replaceAll('\t', ' '.repeat(TAB_CELLS)).replace(/[^ -~]/gu, '  ').length;

export const mostRowsOf = (line: string, cols: number): number =>
  Math.floor(mostCellsOf(line) / Math.max(cols - SPARE.cols, 1)) + 1;

/** How many of the screen's rows an editor surely has for the text. */
export const rowsForText = ({ rows }: Size): number => rows - SPARE.rows;

export const outgrows = (text: string, size: Size): boolean =>
  mostRowsOf(text, size.cols) > rowsForText(size);

/** A piece has to fit on the screen, since an editor may draw only what does. */
export const usualPiece = ({ rows, cols }: Size): number => Math.max((rows * cols) >> 2, FASTEST_SLOW_PIECE);

/** For a reader that has kept only so many characters of a burst. Its buffer was draining meanwhile, so it holds fewer. */
export const slowPiece = (kept: number): number => Math.min(Math.max(kept >> 3, 1), FASTEST_SLOW_PIECE);

/** A secret's echo is hidden, and can be compared only as a whole. */
function pastSecrets(text: string, end: number, secrets: readonly string[]): number {
  const ends = secrets.map((secret) => {
    const start = text.slice(Math.max(end - secret.length, 0), end + secret.length - 1).lastIndexOf(secret);
    return start < 0 ? end : Math.max(end - secret.length, 0) + start + secret.length + 1;
  });
  return Math.min(Math.max(end, ...ends), text.length);
}

/** No piece ends within a character or a secret, or at a tab, which Node's editor takes for a key if it comes last. */
export function* piecesOf(text: string, size: number, secrets: readonly string[]): Generator<string> {
  const belongsBefore = /(?:\p{M}|\p{Cf}.?|(?<=\t).)*/suy;
  for (let from = 0; from < text.length; ) {
    let end = pastSecrets(text, from + size, secrets);
    if (/[\udc00-\udfff]/.test(text.charAt(end))) end++;
    belongsBefore.lastIndex = end;
    end += belongsBefore.exec(text)?.[0].length ?? 0;
    yield text.slice(from, end);
    from = end;
  }
}
