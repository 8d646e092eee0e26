/** What a step has done, beside what its script says. */
import { quote } from '../../errors.js';
import { matches, matchesLine, startsWith, withPlainDots } from '../../script/match.js';
import type { Written } from '../../script/parse.js';
import { type Ending, spell, spellEnding } from '../../script/steps.js';
import type { ReplayResult } from '../../types.js';
import type { Played, Stuck } from './player.js';

export type Difference = NonNullable<ReplayResult['difference']>;

export const resultText = (output: string[], ending: Ending): string =>
  output.map((line) => `${line && '  '}${line}\n`).join('') + spellEnding(ending);

export function hasOutput({ ending }: Written, { expected, output, isOpen }: Played): boolean {
  return ending.isRunning ? startsWith(expected, output) : isOpen || matches(expected, output);
}

/** A program that has ended well need not be said to. One that was left running may have ended since. */
export function hasEnding({ ending }: Written, { ending: { status, exit, isUnfinished } }: Played): boolean {
  if (ending.isRunning) return true;
  const hasExit = ending.exit === exit || (ending.exit ?? 0) === exit;
  return (ending.status ?? 0) === (status ?? 0) && hasExit && (!isUnfinished || ending.isUnfinished === true);
}

export function differenceIn(step: Written, played: Played): Difference {
  const { output, resultLines, ending, number } = step;
  const isOfOutput = !hasOutput(step, played);
  const first = output.findIndex((line, at) => !matchesLine(line, played.output[at] ?? '\0'));
  const line = isOfOutput ? resultLines[first] : resultLines[output.length];
  return {
    line: line ?? number,
    message: `The ${isOfOutput ? 'output' : 'status'} of ${quote(spell(step).trim())} differs`,
    expected: resultText(played.expected, ending),
    actual: resultText(played.output.map(withPlainDots), played.ending),
  };
}

export const stuckAt = (step: Written, { message }: Stuck, output: string[]): Difference => ({
  line: step.number,
  message: `${quote(spell(step).trim())} has failed. ${message}`,
  expected: resultText(step.output, step.ending),
  actual: resultText(output.map(withPlainDots), {}),
});
