/** A console writes its log wherever the cursor is, so its prompt may stand some lines higher. */
import { LOG_START } from '../../programs/devices.js';
import type { Observation, Reading } from './situation.js';

const MOST_LINES = 24;
const LONGEST_LINE = 1000;

/** The terminal as it would be without the lines below `lines[at]`, and with only `line` of that. */
function cutAt(seen: Observation, lines: string[], at: number, line: string): Observation {
  const above = lines.slice(0, at).join('\n') + (at > 0 ? '\n' : '');
  return { ...seen, view: { ...seen.view, above, line, beforeCursor: line } };
}

/** `read` says what a terminal waits for. Lines of any form count as a log only below a prompt that is known. */
export function readAboveLog(
  seen: Observation,
  read: (seen: Observation) => Reading | undefined,
): Reading | undefined {
  const { view, turn, layer, declared } = seen;
  const lines = (view.above + view.line).split('\n');
  const recent = lines.slice(-MOST_LINES).map((line) => line.slice(0, LONGEST_LINE));
  const isKnown = (line: string): boolean => declared?.matches(line) ?? turn.prompts.includes(line.trim());
  const isLog = (line: string): boolean => line.trim() === '' || line.search(LOG_START) === 0;
  if (layer.hasHooks && layer.isBehindRelay) return undefined;
  const belowText = recent.findLastIndex((line) => !isLog(line));
  const hasLog = recent.slice(Math.max(belowText, 0)).some((line) => LOG_START.test(line));
  const at = hasLog ? belowText : recent.findLastIndex((line) => isKnown(line) || hasEcho(line, seen));
  const whole = recent[at] ?? '';
  const line = hasLog ? whole.slice(0, LOG_START.exec(whole)?.index) : whole;
  if (!line.trim() || hasEcho(line, seen) || (!hasLog && view.line.trim())) return undefined;
  const reading = read(cutAt(seen, lines, lines.length - recent.length + at, line));
  const { situation, confidence } = reading ?? {};
  if (situation?.kind === 'command' && situation.trust === 'sure')
    return { situation: { ...situation, outputBefore: '', isAboveLog: true }, confidence: hasLog ? 'clear' : 'weak' };
  const isAsked = situation && 'question' in situation && confidence !== 'none' && turn.sent !== 'text';
  return hasLog && isAsked && !turn.repliedTo?.line.includes(line.trim()) ? { situation, confidence: 'weak' } : undefined;
}

/** What stands below the last line that was typed is its output. */
function hasEcho(line: string, { turn }: Observation): boolean {
  const typed = turn.typed.trim().slice(-20);
  return turn.sent === 'enter' && typed !== '' && line.trimEnd().endsWith(typed);
}
