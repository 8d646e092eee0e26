import { surelyFits } from '../../screen/line.js';
import type { Screen } from '../../screen/screen.js';
import { isAtPrompt, type Turn } from '../detect/situation.js';
import { keystrokesOf, type Typing } from '../keyboard/typing.js';

/**
 * A line editor takes its prompt to start a row. After output with no final newline it does not, so a line that reaches
 * the margin would be drawn over itself. Gives what draws the prompt again on a row of its own, where that is needed.
 */
export function promptOnOwnRow(
  typing: Typing,
  { marked }: Pick<Turn, 'marked'>,
  screen: Screen,
): string | undefined {
  const at = 'at' in typing ? typing.at : undefined;
  if (!at || !isAtPrompt(at) || screen.display.alternate) return undefined;
  const outputBefore = at.outputBefore || marked?.atStart;
  if (!outputBefore) return undefined;
  const { beforeCursor } = screen.view();
  const prompt = beforeCursor.slice(outputBefore.length);
  const isLineEmpty = beforeCursor.startsWith(outputBefore) && prompt.trim() === at.prompt;
  // Editors that scroll sideways begin a few cells before the margin.
  const fits = surelyFits(`${beforeCursor}${keystrokesOf(typing)}   `, screen.size.cols);
  // zsh and fish reach a new row by themselves, with blanks.
  return isLineEmpty && !fits && screen.cursor().col !== prompt.length ? `\r\n${prompt}` : undefined;
}
