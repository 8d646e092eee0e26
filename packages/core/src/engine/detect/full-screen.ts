import { asks } from './asking.js';
import { isLineEditor } from './rule-helpers.js';
import type { Delay, Observation } from './situation.js';
import { QUIET_MS, VERDICT_MS } from './timings.js';
import { isCommandPrompt } from './wording.js';

/** A script may clear the screen and then ask a plain question. */
function showsPlainPrompt(seen: Observation): boolean {
  const { display, modes, view } = seen;
  const takesLine = modes.echo || (isLineEditor(seen) && !display.applicationCursor);
  return !display.cursorHidden && !view.below && (takesLine || isCommandPrompt(view.line) || asks(view.line));
}

export function isFullScreen(seen: Observation): boolean {
  const { display, modes, view, evidence, turn } = seen;
  if (display.alternate) return true;
  if (modes.canonical || turn.marked) return false;
  if (display.mouse) return !(showsPlainPrompt(seen) && turn.prompts.includes(view.line.trim()));
  // apt draws its progress bar on the last row, and is no full-screen program for that.
  const takesOver = display.cursorHidden || display.applicationCursor || evidence.state === 'reading';
  return display.addressed && takesOver && !showsPlainPrompt(seen);
}

const textOf = (seen: Observation): string => seen.styledRows().reduce((all, row) => all + row.text, '');

function delayWithListener(seen: Observation): Delay {
  if (!textOf(seen)) return { quietMs: QUIET_MS.watching.weak };
  const settled = seen.turn.printed ? VERDICT_MS.paintedScreen : VERDICT_MS.unansweredKey;
  const quietMs = seen.evidence.running ? VERDICT_MS.whileRunning : settled;
  return { quietMs, atMostMs: VERDICT_MS.repaintingScreen };
}

/** Nothing for a screen that shows work in progress. */
export function screenDelay(seen: Observation): Delay | undefined {
  const { state, running, isBetweenRuns } = seen.evidence;
  if (state === 'reading' && !running) return { quietMs: 0 };
  if (state === 'reading' || state === 'watching') return delayWithListener(seen);
  if (isBetweenRuns) return { quietMs: VERDICT_MS.paintedScreen, atMostMs: VERDICT_MS.repaintingScreen };
  // A screen may never listen and never end. But a gauge is work in progress, which stopping would wreck.
  if (!seen.intent.keepOpen && /\d ?%/.test(textOf(seen))) return undefined;
  const isParked = !seen.modes.canonical && !running;
  // A notice that is shown for a few seconds looks the same, and a call that ends its program must not cut it short.
  const mayBeNotice = !seen.intent.keepOpen && seen.turn.sent === 'nothing';
  const stillMs = mayBeNotice ? VERDICT_MS.notice : VERDICT_MS.deafScreen;
  return { quietMs: isParked ? stillMs : Infinity, atMostMs: VERDICT_MS.deafScreen };
}
