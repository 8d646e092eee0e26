import { firstLine } from '../../text.js';

/**
 * Text often has to be handed on while it is still on the screen: at a prompt, at the end of a call, when
 * streaming. This remembers it, so that it is not handed on twice, unless the program has changed it.
 */
export class EmittedText {
  /** What was handed on, from the top of the screen. */
  private given = '';

  /** What is new in `text`, which has left the top of the screen. */
  ofFinal(text: string): string {
    if (!this.given) return text;
    const [fresh, rest] = subtract(text, this.given);
    this.given = rest;
    return fresh;
  }

  /** What is new in `text`, which stands at the top of the screen and now counts as handed on. */
  ofVisible(text: string): string {
    const fresh = this.peek(text);
    this.given = text;
    return fresh;
  }

  peek(text: string): string {
    return subtract(text, this.given)[0];
  }

  /** Whether `text` has more whole lines than were handed on. */
  lacksLinesOf(text: string): boolean {
    return text.split('\n').length > this.given.split('\n').length;
  }

  get length(): number {
    return this.given.length;
  }

  /** Whatever follows the first `lines` lines will be handed on again. */
  forgetAfter(lines: number): void {
    this.given = this.given.split(/(?<=\n)/, lines).join('');
  }
}

/** A shell takes away its right-hand prompt as it leaves a line, which says nothing new. */
const hasChanged = (line: string, old: string): boolean =>
  line.trimEnd() !== old.trimEnd() && !old.startsWith(`${line.trimEnd()}   `);

/** Compares line by line: of a line that grew, the new end is fresh; of a line that changed, all of it. */
function subtract(whole: string, wholeGiven: string): [fresh: string, restOfGiven: string] {
  if (whole.startsWith(wholeGiven)) return [whole.slice(wholeGiven.length), ''];
  let text = whole;
  let given = wholeGiven;
  let fresh = '';
  while (text && given) {
    if (given.startsWith(text)) return [fresh, given.slice(text.length)];
    const line = firstLine(text);
    const old = firstLine(given);
    if (line.startsWith(old)) fresh += line.slice(old.length);
    else if (hasChanged(line, old)) fresh += line.trim() ? line : '';
    else if (line.endsWith('\n') && !old.endsWith('\n')) fresh += '\n';
    text = text.slice(line.length);
    given = given.slice(old.length);
  }
  return [fresh + text, given];
}
