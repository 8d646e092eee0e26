/**
 * The first rule in rules.ts that fits the observation says what the program would be waiting for. This file then
 * says from when that is to be believed.
 */
import { asksToLeave } from '../../programs/shell-prompts.js';
import { isFullScreen, screenDelay } from './full-screen.js';
import { itemsAbove } from './numbered-list.js';
import { delayInPane, promptInPane, showsPanes } from './pane.js';
import { relayDoubt } from './relay-doubts.js';
import { blockAbove, ownLastWords } from './rule-helpers.js';
import { recognise } from './rules.js';
import {
  type Confidence,
  type Delay,
  hasIgnoredEndOfFile,
  isUnproven,
  type Observation,
  type Reading,
  type Situation,
} from './situation.js';
import { QUIET_MS, VERDICT_MS } from './timings.js';
import { isCommandPrompt, promptStart } from './wording.js';

export interface Verdict {
  rule: string;
  /** Absent while the program is busy. */
  situation?: Situation;
  /** The time from which the verdict counts, unless the program prints before then. */
  readyAt: number;
  /** Only a long quiet speaks for it. */
  doubtful?: boolean;
}

interface Finding extends Partial<Delay> {
  rule: string;
  situation?: Situation;
}

/** Equal for verdicts that say the same. */
export const keyOf = (situation: Situation | undefined): string =>
  situation ? `${situation.kind} ${'prompt' in situation ? situation.prompt : ''}` : '';

/** An event loop listens at all times, so what it shows counts only if it came after the last line's echo. */
function confidenceAfterLine({ situation, confidence }: Reading, { turn, view }: Observation): Confidence {
  if (turn.newlines > 0 || turn.marked || confidence === 'none') return confidence;
  if (turn.isIdleInterrupt && !turn.printed) return 'weak';
  const showsOnlyEcho =
    !turn.printed ||
    (turn.typed !== '' && [view.line.trimEnd(), view.beforeCursor].some((text) => text.endsWith(turn.typed)));
  return showsOnlyEcho && situation.kind !== 'menu' ? 'none' : 'weak';
}

function confidenceNow(reading: Reading, seen: Observation): Confidence {
  const { sent, newlines } = seen.turn;
  const { situation, confidence } = reading;
  if (hasIgnoredEndOfFile(situation, seen)) return 'weak';
  if ('isAboveLog' in situation || 'wakes' in situation) return confidence;
  if (situation.kind === 'filter') return sent === 'end-of-file' ? 'none' : confidence;
  if (sent === 'enter' || sent === 'end-of-file') return confidenceAfterLine(reading, seen);
  if (sent !== 'key' && sent !== 'escape') return confidence;
  if (newlines === 0 && seen.view.line.trim()) return 'clear';
  return confidence === 'none' && seen.intent.keepOpen ? 'weak' : confidence;
}

function delayWithReader({ situation }: Reading, { evidence, intent, turn, view }: Observation): Delay {
  // End-of-file cannot be taken back once it is read, so it does not go on one inference alone.
  const mayEnd = evidence.inferred && situation.kind === 'filter' && !intent.hasInput;
  const promptMayFollow = evidence.wroteElsewhere && turn.fed === undefined && view.line === '';
  return {
    quietMs: evidence.running ? VERDICT_MS.whileRunning : 0,
    atLeastMs: mayEnd || promptMayFollow ? VERDICT_MS.secondLook : 0,
  };
}

/** Erlang's shell prompts once more on its way out, and would swallow the next line. */
function mayBeLeaving({ turn, evidence, intent }: Observation): boolean {
  const isSameReader = turn.statement !== undefined && turn.statement.reader === evidence.reader;
  return isSameReader && intent.hasInput && !evidence.relay && !turn.marked && asksToLeave(turn.typed);
}

function delayWithListener(reading: Reading, seen: Observation): Delay | undefined {
  const { evidence, turn } = seen;
  const confidence = confidenceNow(reading, seen);
  if (confidence === 'none') return undefined;
  const state = evidence.state === 'watching' ? 'watching' : 'unknown';
  const isUnanswered = turn.sent !== 'nothing' && turn.sent !== 'data' && !turn.printed;
  const quietMs = Math.max(
    QUIET_MS[state][confidence],
    // A job may be at work beside a shell that has said itself that it waits.
    evidence.running && !(turn.marked?.isOwn && reading.situation.kind === 'command')
      ? VERDICT_MS.whileRunning
      : 0,
    isUnanswered ? VERDICT_MS.unansweredKey : 0,
    mayBeLeaving(seen) ? VERDICT_MS.leaving : 0,
  );
  // A wizard's cursor may blink for ever.
  const blinks = confidence === 'clear' && state === 'watching' && 'question' in reading.situation;
  return { quietMs, doubtful: confidence === 'weak', ...(blinks && { atMostMs: QUIET_MS.watching.weak }) };
}

const ASKS_FOR_KEY = /\b(?:press|hit) (?:any|a) key\b/i;

function findInText(seen: Observation): Finding {
  const { evidence, view } = seen;
  const polls = evidence.mayPoll && ASKS_FOR_KEY.test(view.line || ownLastWords(seen));
  if (evidence.state === 'busy' && !polls) return { rule: 'not-listening' };
  const { rule, reading } = recognise(seen);
  if (!reading) return { rule };
  const delay = (evidence.state === 'reading' ? delayWithReader : delayWithListener)(reading, seen);
  return delay ? { rule, situation: reading.situation, ...delay } : { rule: `${rule}, not trusted` };
}

/** An event loop that shows no prompt may yet ask, unless nothing but the terminal can wake it. */
function findIfDormant(seen: Observation): Finding | undefined {
  const { evidence } = seen;
  if (!evidence.dormant || evidence.state !== 'watching') return undefined;
  const finding = findInText({ ...seen, evidence: { ...evidence, state: 'reading' } });
  return { ...finding, atLeastMs: evidence.inferred ? VERDICT_MS.dormantByInference : VERDICT_MS.dormant };
}

function withBlock(situation: Situation, seen: Observation): Situation {
  if (isUnproven(situation)) return { ...situation, block: blockAbove(seen, situation.prompt) };
  if (situation.kind !== 'question' && situation.kind !== 'password') return situation;
  const items = situation.kind === 'question' ? itemsAbove(seen, situation.prompt) : undefined;
  return {
    ...situation,
    block: situation.block ?? blockAbove(seen, situation.prompt),
    ...(items && { items }),
  };
}

function findOnScreen(seen: Observation): Finding {
  const hasPanes = showsPanes(seen);
  // tmux hands the terminal to its server, which is in no group that a probe looks at.
  const delay = screenDelay(hasPanes ? { ...seen, evidence: { ...seen.evidence, state: 'watching' } } : seen);
  if (!delay) return { rule: 'gauge' };
  const finding: Finding = {
    rule: 'full-screen',
    situation: { kind: 'screen', ...(seen.evidence.isBetweenRuns && { readsNoKeys: true }) },
    ...delay,
  };
  const pane = hasPanes || seen.declared ? promptInPane(seen) : undefined;
  if (pane) return { ...finding, rule: 'prompt-in-pane', situation: { kind: 'screen', pane } };
  const longer = hasPanes && delayInPane(seen);
  return longer ? { ...finding, rule: 'command-in-pane', atMostMs: undefined, ...longer } : finding;
}

function find(seen: Observation): Finding {
  if (isFullScreen(seen)) return findOnScreen(seen);
  const finding = findInText(seen);
  if (!finding.situation) return findIfDormant(seen) ?? finding;
  const doubted = relayDoubt(finding.situation, finding.rule, seen);
  const quietMs = Math.max(finding.quietMs ?? 0, VERDICT_MS.relayPause);
  return doubted ? { ...finding, situation: doubted, quietMs, atMostMs: undefined } : finding;
}

/** A shell may show a second prompt at the right margin, which says nothing of what it waits for. */
function withoutRightPrompt(seen: Observation): Observation {
  const { line, beforeCursor } = seen.view;
  const hasOne =
    /^ {2,}\S/.test(line.slice(beforeCursor.length)) &&
    isCommandPrompt(beforeCursor.slice(promptStart(beforeCursor, seen.turn.prompts, undefined)));
  return hasOne ? { ...seen, view: { ...seen.view, line: beforeCursor } } : seen;
}

function readyAt(finding: Finding, { now, lastActivityAt, standing }: Observation): number {
  const { quietMs = 0, atMostMs = Infinity, atLeastMs = 0 } = finding;
  const since = standing?.key === keyOf(finding.situation) ? standing.since : now;
  const repaints = now - lastActivityAt < VERDICT_MS.repaintGap;
  const settledAt = Math.min(lastActivityAt + quietMs, repaints ? since + atMostMs : Infinity);
  return Math.max(settledAt, since + atLeastMs);
}

/** A lone Escape is told from the start of a sequence only by the pause after it, which the program has to time. */
function mayTimeEscape(seen: Observation): boolean {
  const { state, soonestTimerMs = 0, relay } = seen.evidence;
  if (seen.turn.sent !== 'escape' || state === 'reading') return false;
  return soonestTimerMs <= VERDICT_MS.afterEscape || relay !== undefined || showsPanes(seen);
}

export function decide(seen: Observation): Verdict {
  const finding = find(withoutRightPrompt(seen));
  const { rule, situation, doubtful } = finding;
  if (!situation) return { rule, readyAt: Infinity };
  const pause = mayTimeEscape(seen) && { quietMs: VERDICT_MS.afterEscape, atMostMs: VERDICT_MS.afterEscape };
  return {
    rule,
    situation: withBlock(situation, seen),
    doubtful,
    readyAt: readyAt({ ...finding, ...pause }, seen),
  };
}
