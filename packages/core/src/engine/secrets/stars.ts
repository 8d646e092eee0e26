import { countOf, firstLine, HIDDEN } from '../../text.js';
import { TELLING_LENGTH, withoutGaps } from './gaps.js';

/** Fewer can appear by chance, as when an editor scrolls. */
export const FEWEST_STARS = 3;

const STAR = '[*•●∙·▪■◦○✱＊#]';
const RUN = new RegExp(`(${STAR})\\1*`, 'g');
const ONLY_STARS = new RegExp(`^[\\s_]*(${STAR})\\1*[\\s_]*$`);

/** The star that `output` shows in place of `typed`, if it is such an echo. A widget draws its whole line again. */
export function starIn(output: string, typed: string): string | undefined {
  const alone = ONLY_STARS.exec(withoutGaps(firstLine(output)))?.[1];
  const length = [...typed].length;
  const [echo = ''] = length < FEWEST_STARS ? [] : withoutGaps(output).split(typed, 1);
  return alone ?? echo.match(RUN)?.find((run) => run.length === length)?.[0];
}

/** The star of which a screen has gained one for each character, or as many as a narrow field holds. */
export function starGained(before: string, now: string, typed: string): string | undefined {
  const length = [...typed].length;
  return now.match(RUN)?.find((run) => {
    const star = run.charAt(0);
    const gained = countOf(now, star) - countOf(before, star);
    return gained === run.length && gained <= length && gained >= Math.min(length, TELLING_LENGTH);
  })?.[0];
}

/** A row of stars tells the length of a password. The person who types sees it, and no result or recording does. */
export class Stars {
  /** The star of the password that is being typed or taken now. */
  current: string | undefined;
  private readonly rows = new Set<string>();

  /** Such a row is hidden from now on, since it stays on the screen. */
  add(row: string): void {
    if (row.length >= TELLING_LENGTH) this.rows.add(row);
  }

  /** A row that has left the screen cannot come out again, and another like it is only a row of stars. */
  keepOnly(shown: () => string): void {
    const text = this.rows.size > 0 ? shown() : '';
    for (const row of this.rows) if (!text.includes(row)) this.rows.delete(row);
  }

  hide(text: string): string {
    if (!this.current && this.rows.size === 0) return text;
    return text.replace(RUN, (run: string, star: string, at: number) => {
      const [before, after] = [text.charAt(at - 1), text.charAt(at + run.length)];
      // dialog prints its result where the cursor stands, right behind the stars.
      const isKnownRow = this.rows.has(run) && after !== '/';
      const isBeingTyped = star === this.current && run.length > 1 && /^[\s_█│]?$/.test(after);
      return !/[\w/]/.test(before) && (isKnownRow || isBeingTyped) ? HIDDEN : run;
    });
  }

  /** What a recording keeps of this output. The echo of each key goes whole, since even their number tells. */
  forRecording(output: string, isTyping: boolean): string {
    const { current } = this;
    if (!current) return this.hide(output);
    if (isTyping && (output.includes(current) || withoutGaps(output).trim() === '')) return '';
    const lineEnd = output.includes('\n') ? output.indexOf('\n') : output.length;
    const echo = output.slice(0, lineEnd).replaceAll(current, '').replaceAll('\b \b', '');
    return echo + this.hide(output.slice(lineEnd));
  }
}
