import { isLineEditor, recognise } from './recognise.js';
import type { Confidence, Intent, Past, Reading, Sight, Situation } from './situation.js';
import { asks, isCommandPrompt, promptStart } from './wording.js';

/** The program waits in this situation once it has been quiet for `quietMs`, or in it for `atMostMs`. */
export interface Verdict {
  situation: Situation;
  quietMs: number;
  atMostMs?: number;
  /** It counts only once it has been the verdict for this long. */
  atLeastMs?: number;
  /** Only a long quiet speaks for it. */
  doubtful?: boolean;
}

const QUIET_MS: Record<'watching' | 'unknown', Record<Confidence, number>> = {
  watching: { certain: 2, clear: 25, likely: 150, weak: 1000, none: Infinity },
  unknown: { certain: 100, clear: 300, likely: 2500, weak: 5000, none: Infinity },
};
/** Another thread is at work, and may be about to print. */
const WHILE_RUNNING_MS = 300;
/** A key that has had no effect yet may still be on its way to another machine. */
const UNANSWERED_KEY_MS = 250;
/** A lone Escape is told from the start of a sequence only by the pause after it, which for vim is a second. */
const AFTER_ESCAPE_MS = 1100;
const SECOND_LOOK_MS = 50;
const DORMANT_MS = { told: 100, inferred: 1000 };
const REPAINTING_MS = 400;
const DEAF_SCREEN_MS = 2000;

function isFullScreen(sight: Sight, past: Past): boolean {
  const { display, modes, view, evidence } = sight;
  if (display.alternate) return true;
  if (modes.canonical) return false;
  // A script may clear the screen and then ask a plain question.
  const takesLine = modes.echo || (isLineEditor(sight) && !display.applicationCursor);
  const atPrompt =
    !display.cursorHidden && !view.below && (takesLine || isCommandPrompt(view.line) || asks(view.line));
  // apt draws its progress bar on the last row, and is no full-screen program for that.
  const takesOver = display.cursorHidden || display.applicationCursor || evidence.state === 'reading';
  if (display.mouse) return !(atPrompt && past.prompts.includes(view.line.trim()));
  return display.addressed && takesOver && !atPrompt;
}

function judgeScreen(sight: Sight, past: Past, intent: Intent): Verdict | undefined {
  const situation = { kind: 'screen' } as const;
  const { state, running } = sight.evidence;
  if (state === 'reading' && !running) return { situation, quietMs: 0 };
  const text = (): string => sight.styledRows().reduce((all, row) => all + row.text, '');
  if (state === 'reading' || state === 'watching') {
    if (!text()) return { situation, quietMs: QUIET_MS.watching.weak };
    const quietMs = running ? WHILE_RUNNING_MS : past.printed ? 50 : UNANSWERED_KEY_MS;
    return { situation, quietMs, atMostMs: REPAINTING_MS };
  }
  // `watch` never listens and never ends. But a gauge is work in progress, which stopping would wreck.
  if (!intent.keepOpen && /\d ?%/.test(text())) return undefined;
  const isParked = !sight.modes.canonical && !running;
  return { situation, quietMs: isParked ? DEAF_SCREEN_MS : Infinity, atMostMs: DEAF_SCREEN_MS };
}

/** An event loop listens at all times, so what it shows counts only if it came after the last line's echo. */
function confidenceAfter(
  { situation, confidence }: Reading,
  sight: Sight,
  past: Past,
  intent: Intent,
): Confidence {
  const atMostWeak = confidence === 'none' ? 'none' : 'weak';
  if (situation.kind === 'filter') return past.sent === 'end-of-file' ? 'none' : confidence;
  if (past.sent === 'enter' || past.sent === 'end-of-file') {
    if (past.newlines > 0) return confidence;
    const showsOnlyEcho =
      !past.printed || (past.typed !== '' && sight.view.line.trimEnd().endsWith(past.typed));
    return showsOnlyEcho && situation.kind !== 'menu' ? 'none' : atMostWeak;
  }
  if (past.sent !== 'key' && past.sent !== 'escape') return confidence;
  if (past.newlines === 0 && sight.view.line.trim()) return 'clear';
  return confidence === 'none' && intent.keepOpen ? 'weak' : confidence;
}

function judgeText(sight: Sight, past: Past, intent: Intent): Verdict | undefined {
  const { state, running, inferred, wroteElsewhere } = sight.evidence;
  if (state === 'busy') return undefined;
  let reading = recognise(sight, past, intent);
  // A background job may print after the prompt, but the reader is still the one that showed it.
  if (
    past.restingAt &&
    reading?.situation.kind !== 'command' &&
    !['clear', 'likely'].includes(reading?.confidence ?? '')
  ) {
    reading = { situation: { ...past.restingAt, lead: sight.view.line }, confidence: 'clear' };
  }
  if (!reading) return undefined;
  const { situation } = reading;
  const settling = running ? WHILE_RUNNING_MS : 0;
  // End-of-file cannot be taken back once it is read, so it does not go on one inference alone.
  const mayEnd = inferred && situation.kind === 'filter' && !intent.hasInput;
  const promptMayFollow = wroteElsewhere && past.fed === undefined && sight.view.line === '';
  if (state === 'reading')
    return { situation, quietMs: settling, atLeastMs: mayEnd || promptMayFollow ? SECOND_LOOK_MS : 0 };
  const confidence = confidenceAfter(reading, sight, past, intent);
  if (confidence === 'none') return undefined;
  const unanswered = past.sent !== 'nothing' && past.sent !== 'data' && !past.printed ? UNANSWERED_KEY_MS : 0;
  const quietMs = Math.max(QUIET_MS[state][confidence], settling, unanswered);
  // A wizard's cursor may blink for ever.
  const blinks = confidence === 'clear' && state === 'watching' && 'question' in situation;
  return {
    situation,
    quietMs,
    doubtful: confidence === 'weak',
    ...(blinks && { atMostMs: QUIET_MS.watching.weak }),
  };
}

/** An event loop that shows no prompt may yet ask, unless nothing but the terminal can wake it. */
function judgeDormant(sight: Sight, past: Past, intent: Intent): Verdict | undefined {
  const { evidence } = sight;
  if (!evidence.dormant || evidence.state !== 'watching') return undefined;
  const verdict = judgeText({ ...sight, evidence: { ...evidence, state: 'reading' } }, past, intent);
  return verdict && { ...verdict, atLeastMs: DORMANT_MS[evidence.inferred ? 'inferred' : 'told'] };
}

/** A shell may show a second prompt at the right margin, which says nothing of what it waits for. */
function withoutRightPrompt(sight: Sight, past: Past): Sight {
  const { line, beforeCursor } = sight.view;
  const hasOne =
    /^ {2,}\S/.test(line.slice(beforeCursor.length)) &&
    isCommandPrompt(beforeCursor.slice(promptStart(beforeCursor, past.prompts, undefined)));
  return hasOne ? { ...sight, view: { ...sight.view, line: beforeCursor } } : sight;
}

/** Whether the program waits, and for what. Nothing means that it is busy. */
export function judge(seen: Sight, past: Past, intent: Intent): Verdict | undefined {
  const sight = withoutRightPrompt(seen, past);
  const verdict = isFullScreen(sight, past)
    ? judgeScreen(sight, past, intent)
    : (judgeText(sight, past, intent) ?? judgeDormant(sight, past, intent));
  if (!verdict || past.sent !== 'escape' || sight.evidence.state === 'reading') return verdict;
  return { ...verdict, quietMs: AFTER_ESCAPE_MS, atMostMs: AFTER_ESCAPE_MS };
}
