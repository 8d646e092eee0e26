/** Numbered lines above a cursor are a list to choose from, or a debugger's listing. */
import { choicesIn } from './choices.js';
import type { Observation, Question } from './situation.js';

const MOST_LINES = 60;
const ITEM = /(?:^|\t| {2})[\s*]*[[(]?(\d{1,3})[\]).:] +((?:(?! {2}|\t).)+)/g;
const ASKS_FOR_NUMBER =
  /\b(?:number|choice|choose|select(?:ion)?|pick|option|which)\b|\d ?(?:-|to|\.\.) ?\d|^\P{L}*$/iu;
const ASKS_FOR_TEXT = /\b(?:name|new|path|title)\b/i;
const CURRENT_LINE = /^\s*(?:[-=]{1,4}> ?\d+[:|\s]|\d+\s+[B ]?-> ?\s)/;

const linesAbove = ({ view }: Observation): string[] =>
  view.above
    .slice(-200 * MOST_LINES)
    .split('\n')
    .slice(-MOST_LINES, -1);

/** An arrow marks the line that runs next. A menu would hide the cursor, or leave it on an empty line. */
export const followsListing = (seen: Observation): boolean =>
  !seen.display.cursorHidden &&
  seen.view.line.trim() !== '' &&
  linesAbove(seen)
    .slice(-12)
    .some((line) => CURRENT_LINE.test(line));

export function itemsAbove(seen: Observation, prompt: string): Question['items'] {
  if (!ASKS_FOR_NUMBER.test(prompt) || ASKS_FOR_TEXT.test(prompt) || choicesIn(prompt).length > 0)
    return undefined;
  const rows = linesAbove(seen).map((line) => [...line.matchAll(ITEM)]);
  const last = rows.findLastIndex((row) => row.length > 0);
  const first = rows.findLastIndex((row, at) => at < last && row.length === 0) + 1;
  const items = rows.slice(first, last + 1).flat();
  return items.length > 1 && rows.length - last <= 3
    ? items.map(([, number = '', label = '']) => ({ number, label: label.trim() }))
    : undefined;
}
