/** What only a key can find out about a reader. Each of these leaves no key of its own on the line. */

import { countOf } from '../../text.js';
import { ECHO_MS, SILENT_FIELD_MS } from '../detect/timings.js';
import { LITERAL_NEXT, RUB_OUT } from '../keyboard/encode.js';
import { MASK, withoutGaps } from '../secrets/gaps.js';
import { starIn } from '../secrets/stars.js';
import type { Draft } from './draft.js';
import { FILLER, type OpenLine } from './open-line.js';

/** A key that a reader still has on its line can be rubbed out. A terminal drops that key once its line is empty. */
export async function hasTakenKey(line: OpenLine, { prompt }: Draft): Promise<boolean> {
  line.terminal.keyboard.write(RUB_OUT);
  await line.until((output) => line.shown === prompt || output.includes('\n'), ECHO_MS.begun);
  return line.shown !== prompt || line.output.includes('\n');
}

/** Types the first character of a secret, which stays only if it does not show. */
export async function showsCharacter(line: OpenLine, character: string): Promise<boolean> {
  const { keyboard, redactor } = line.terminal;
  const isShown = (output: string): boolean =>
    output.includes('\n') ||
    [MASK, character].some((sign) => withoutGaps(output).includes(sign)) ||
    redactor.held !== undefined;
  const unmask = redactor.maskEcho(character);
  keyboard.typeText(character, true);
  await line
    .until((output) => isShown(output) || starIn(output, character) !== undefined, SILENT_FIELD_MS.remote)
    .finally(unmask);
  if (!isShown(line.output)) return false;
  keyboard.write(RUB_OUT);
  await line.until(Boolean, ECHO_MS.look);
  return true;
}

/** Such a terminal answers the key that quotes the next one with a caret. An editor shows only that next one. With no echo, either may be. */
export async function mayBeInLineMode(line: OpenLine): Promise<boolean> {
  const tries = 3;
  line.terminal.keyboard.write(`${LITERAL_NEXT}${FILLER}`.repeat(tries));
  const hasEcho = await line.until((output) => countOf(output, FILLER) >= tries, ECHO_MS.begun);
  const hasCaret = line.output.includes('^\b');
  await line.rubOut(tries);
  return hasCaret || !hasEcho;
}
