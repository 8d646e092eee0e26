import { firstLine } from '../../text.js';

/**
 * Editors expand tabs, indent, wrap and spell out control characters, so none of these is compared. Nor is what joins
 * or modifies an emoji, which they may leave out or show by its number, as in `<200d>`.
 */
export const essenceOf = (text: string): string =>
  text.replace(/\^[@-_?]|<[\da-f]{4}(?:[\da-f]{4})?>|[\s\x00-\x1f\x7f\p{M}\p{Cf}]/gu, '');

/** Leaves the echo of one typed line out of the text that follows. What does not look like it is kept. */
export class Echo {
  done = false;
  private readonly typed: string;
  private readonly prompt: string;
  private matched = 0;

  constructor(
    prompt: string,
    private readonly literal: string,
    /** No prompt is redrawn and no hint is added, so what follows the echo on its line is output. */
    private readonly mayAnswerOnLine = prompt === '',
    /** It has been left out already, so only a line that is drawn again is one. */
    private readonly hasPassed = false,
    private readonly mayShowEnd = true,
  ) {
    this.prompt = essenceOf(prompt);
    this.typed = essenceOf(literal);
  }

  copy(): Echo {
    return Object.assign(new Echo('', ''), this);
  }

  removeFrom(text: string): string {
    let rest = text;
    while (rest && !this.done) {
      const line = firstLine(rest);
      const answer = this.answerOn(line);
      const isEcho = answer === undefined && this.advance(essenceOf(line));
      if (answer !== undefined) rest = answer + rest.slice(line.length);
      else if (isEcho) rest = rest.slice(line.length);
      const isOver = line.endsWith('\n') && [0, this.typed.length].includes(this.matched);
      this.done = !isEcho || (isOver && !this.isDrawnAgain(firstLine(rest)));
    }
    return rest;
  }

  /** Leaves out every line that is the typed one, a part of it, or blank. */
  removeEverywhere(text: string): string {
    const isEcho = (line: string): boolean =>
      this.typed.includes(line) || (this.typed !== '' && line.includes(this.typed));
    return text.replace(/.*\n?/g, (line) => (isEcho(essenceOf(line)) ? '' : line));
  }

  /** The terminal echoes an Enter that comes while the editor draws, which then draws its line a row lower. */
  private isDrawnAgain(line: string): boolean {
    return this.hasPassed && this.prompt !== '' && essenceOf(line) === this.prompt + this.typed;
  }

  private answerOn(line: string): string | undefined {
    const { literal } = this;
    if (this.hasPassed)
      return /^ \S/.test(line) && !this.showsTyped(essenceOf(line)) ? line.slice(1) : undefined;
    if (!this.mayAnswerOnLine || this.matched > 0 || !literal || !line.startsWith(literal)) return undefined;
    return line.slice(literal.length).trim() ? line.slice(literal.length).replace(/^ /, '') : undefined;
  }

  /** An editor may add a hint, or scroll sideways and show only the end, with a sign for what is out of sight. */
  private showsTyped(line: string): boolean {
    const { typed } = this;
    const ends = this.mayShowEnd ? [line, line.replace(/^<(?=.)|(?<=.)<$/, '')] : [];
    return (typed !== '' && line.includes(typed)) || ends.some((end) => typed.endsWith(end));
  }

  private advance(line: string): boolean {
    const { typed, prompt } = this;
    // A redrawn line brings the prompt again, and an editor that wraps by itself puts dots before each row.
    const forms = [
      line,
      line.startsWith(prompt) ? line.slice(prompt.length) : line,
      line.replace(/^\.{3,}:?/, ''),
    ];
    const next = forms.find((form) => typed.startsWith(form, this.matched));
    if (next !== undefined) {
      this.matched += next.length;
      return true;
    }
    const isWhole = this.matched === 0 && forms.some((form) => this.showsTyped(form));
    if (isWhole) this.matched = typed.length;
    return isWhole;
  }
}
