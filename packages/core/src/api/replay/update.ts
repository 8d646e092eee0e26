/** Writes the results that differ into a script. */
import { mayBeError } from '../../programs/errors.js';
import { matchesLine, partsOf, withPlainDots } from '../../script/match.js';
import { linesOf, type Written } from '../../script/parse.js';
import { hasEnding, hasOutput, resultText } from './compare.js';
import type { Played } from './player.js';

const wordsOf = (line: string): string[] => line.split(/(?<=\s)(?=\S)/);

/** `line` with the wildcards of `pattern`, if most of its other words are still in their places. */
function adapted(pattern: string, line: string): string | undefined {
  const [old, words] = [wordsOf(pattern), wordsOf(line)];
  const holds = old.map((word, at) => matchesLine(word, words[at] ?? ''));
  const plain = holds.filter((_, at) => partsOf(old[at] ?? '').length === 1);
  if (old.length !== words.length || plain.filter(Boolean).length * 2 <= plain.length) return undefined;
  return words.map((word, at) => (holds[at] ? old[at] : withPlainDots(word))).join('');
}

function keepingWildcards(old: string[], output: string[]): string[] {
  const patterns = old.filter((line) => partsOf(line).length > 1 && line.trim() !== '...');
  const changed = patterns.filter((one) => !output.some((line) => matchesLine(one, line)));
  return output.map(
    (line) =>
      patterns.find((one) => matchesLine(one, line)) ??
      (old.includes(line) ? undefined : changed.map((one) => adapted(one, line)).find(Boolean)) ??
      withPlainDots(line),
  );
}

/** Comments stay, and so do the steps whose results still hold, with their wildcards. */
export function rewritten(script: string, changed: Map<Written, string>): string {
  const lines: string[][] = linesOf(script).map((line) => [line]);
  for (const [{ resultLines, lastLine }, text] of changed) {
    for (const number of resultLines) lines[number - 1] = [];
    lines[lastLine - 1] = [...(lines[lastLine - 1] ?? []), ...text.split('\n').slice(0, -1)];
  }
  return (
    (script.startsWith('\ufeff') ? '\ufeff' : '') + lines.flat().join(/\r\n?|\n/.exec(script)?.[0] ?? '\n')
  );
}

/** An update must not make work that is left open pass, nor go on after a new failure, such as that of a `cd`. */
export function mayUpdate(step: Written, played: Played, isLast: boolean): boolean {
  const [written, { ending, expected, output }] = [step.ending, played];
  if (written.isRunning) return true;
  if (isLast) return !ending.isUnfinished || written.isUnfinished === true;
  if (ending.status !== undefined) return ending.status === 0 || Boolean(written.status);
  const hasNewError = !hasOutput(step, played) && output.some(mayBeError) && !expected.some(mayBeError);
  return !written.status && !hasNewError;
}

/** The new results of the steps that differ. */
export class Changes {
  readonly texts = new Map<Written, string>();
  /** Those whose output is compared together with a later step's. */
  private open: Written[] = [];

  note(step: Written, played: Played): void {
    const isSame = hasOutput(step, played);
    if (!isSame) for (const earlier of this.open) this.texts.set(earlier, resultText([], earlier.ending));
    const output = isSame ? step.output : keepingWildcards(step.output, played.output);
    if (!isSame || !hasEnding(step, played)) this.texts.set(step, resultText(output, played.ending));
    this.open = played.isOpen ? [...this.open, step] : [];
  }
}
