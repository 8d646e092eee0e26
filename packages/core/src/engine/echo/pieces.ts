import type { Size } from '../../types.js';

const FASTEST_SLOW_PIECE = 16;

/** A piece has to fit on the screen, since an editor may draw only what does. */
export const usualPiece = ({ rows, cols }: Size): number => Math.max((rows * cols) >> 2, FASTEST_SLOW_PIECE);

/** For a reader that has kept only so many characters of a burst. Its buffer was draining meanwhile, so it holds fewer. */
export const slowPiece = (kept: number): number => Math.min(Math.max(kept >> 3, 1), FASTEST_SLOW_PIECE);

/** No piece ends within a character, or at a tab, which Node's editor takes for a key if it comes last. */
export function* piecesOf(text: string, size: number): Generator<string> {
  const belongsBefore = /(?:\p{M}|\p{Cf}.?|(?<=\t).)*/suy;
  for (let from = 0; from < text.length; ) {
    let end = Math.min(from + size, text.length);
    if (/[\udc00-\udfff]/.test(text.charAt(end))) end++;
    belongsBefore.lastIndex = end;
    end += belongsBefore.exec(text)?.[0].length ?? 0;
    yield text.slice(from, end);
    from = end;
  }
}
