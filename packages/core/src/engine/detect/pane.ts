/** A shell within tmux or screen. Its marks do not come through, so its prompt is read off the screen. */

import { KNOWN_PROMPTS } from '../../programs/prompts.js';
import { SHELL_SIGN } from '../../programs/shell-prompts.js';
import { asks } from './asking.js';
import type { CommandPrompt, Delay, Observation } from './situation.js';
import { VERDICT_MS } from './timings.js';
import { isCommandPrompt, isContinuation } from './wording.js';

const BORDER = /[│|┃║]/;

export const showsPanes = ({ reader, layer }: Observation): boolean =>
  Boolean(reader.isMultiplexer || layer.isPane || layer.command?.entry?.isMultiplexer);

/** The cursor's line within its pane, up to the cursor. Nothing if text follows it, as in an editor. */
function lineInPane(seen: Observation): string | undefined {
  const { before, after, below } = seen.aroundCursor();
  const [rest = '', next] = after.split(BORDER);
  const line = before.slice(before.search(/[^│┃║]*$/));
  const under = below.slice(
    before.length - line.length,
    next === undefined ? undefined : before.length + rest.length,
  );
  const isEnd = /^(?:\s*| {2,}\S.*)$/.test(rest) && !/[^\s─-]/.test(under);
  return isEnd && !seen.display.cursorHidden ? line : undefined;
}

export function promptInPane(seen: Observation): CommandPrompt | undefined {
  const line = lineInPane(seen) ?? '';
  const prompt = line.trim();
  const isAnswered = seen.turn.sent !== 'enter' || seen.turn.printed;
  if (seen.declared)
    return isAnswered && seen.declared.matches(line)
      ? { kind: 'command', prompt, outputBefore: '', trust: 'sure', isDeclared: true }
      : undefined;
  if (!line.endsWith(' ') || !isAnswered) return undefined;
  if (seen.turn.statement && isContinuation(prompt, true))
    return { kind: 'continuation', prompt, outputBefore: '' };
  const isKnown = SHELL_SIGN.test(prompt) || KNOWN_PROMPTS.some((form) => form.test(prompt));
  return isKnown && isCommandPrompt(prompt)
    ? { kind: 'command', prompt, outputBefore: '', trust: 'sure' }
    : undefined;
}

/** After a line at a pane's prompt, the multiplexer listens at once, while the command is still at work. */
export function delayInPane(seen: Observation): Delay | undefined {
  const line = seen.turn.statement ? lineInPane(seen) : undefined;
  if (line === undefined || asks(line)) return undefined;
  return { quietMs: line.trim() ? VERDICT_MS.relayPause : Infinity };
}
