/** A console writes its log wherever the cursor is, so its prompt may stand some lines higher. */
import { LOG_START, LOGIN } from '../../programs/devices.js';
import { asksForSecret, asksOutright } from './asking.js';
import type { Observation, Reading, Situation } from './situation.js';

const MOST_LINES = 24;
const LONGEST_LINE = 1000;

/** What stands below the last line that was typed is its output. */
function hasEcho(line: string, { turn }: Observation): boolean {
  const typed = turn.typed.trim().slice(-20);
  return turn.sent === 'enter' && typed !== '' && line.trimEnd().endsWith(typed);
}

/** The last of `lines` that is no log, without one that has joined it. Any line counts as a log below a known prompt. */
function lineAboveLog(lines: string[], seen: Observation): { at: number; line: string; hasLog: boolean } {
  const { declared, turn, view } = seen;
  const at = lines.findLastIndex((line) => line.trim() !== '' && line.search(LOG_START) !== 0);
  const whole = lines[at] ?? '';
  if (lines.slice(Math.max(at, 0)).some((line) => LOG_START.test(line)))
    return { at, line: whole.slice(0, LOG_START.exec(whole)?.index), hasLog: true };
  const isKnown = (line: string): boolean => declared?.matches(line) ?? turn.prompts.includes(line.trim());
  const known = view.line.trim() ? -1 : lines.findLastIndex((line) => isKnown(line) || hasEcho(line, seen));
  return { at: known, line: lines[known] ?? '', hasLog: false };
}

/** Many a log has a colon before its time stamp. */
const surelyAsks = (line: string): boolean =>
  asksOutright(line) || asksForSecret(line) || LOGIN.test(line.trim());

function questionAboveLog(situation: Situation, line: string, { turn }: Observation): Reading | undefined {
  const isOpen = turn.sent !== 'text' && !turn.repliedTo?.line.includes(line.trim());
  const isAsked = 'question' in situation && surelyAsks(line);
  const isPager = situation.kind === 'question' && situation.isDevicesPager && turn.printed;
  if (!(isPager || (isOpen && isAsked))) return undefined;
  // A busy console is never quiet for long, and these leave no doubt.
  const isPlain = isPager || situation.kind === 'password' || LOGIN.test(line.trim());
  return { situation, confidence: isPlain ? 'clear' : 'weak' };
}

/** `read` says what a terminal waits for, and is shown this one as it would be without the log. */
export function readAboveLog(
  seen: Observation,
  read: (seen: Observation) => Reading | undefined,
): Reading | undefined {
  const { view, layer } = seen;
  if (layer.isShell && layer.isBehindRelay && (layer.hasHooks || layer.command)) return undefined;
  const lines = (view.above + view.line)
    .split('\n')
    .slice(-MOST_LINES)
    .map((line) => line.slice(0, LONGEST_LINE));
  const { at, line, hasLog } = lineAboveLog(lines, seen);
  if (!line.trim() || hasEcho(line, seen)) return undefined;
  const above = [...lines.slice(0, at), ''].join('\n');
  const { situation } = read({ ...seen, view: { ...view, above, line, beforeCursor: line } }) ?? {};
  if (situation?.kind === 'command' && (situation.trust === 'sure' || situation.isDevices))
    return {
      situation: { ...situation, outputBefore: '', isAboveLog: true },
      confidence: hasLog ? 'clear' : 'weak',
    };
  return hasLog && situation ? questionAboveLog(situation, line, seen) : undefined;
}
