/** What several rules need to know about an observation. */
import { startsConsole } from '../../programs/programs-in-line.js';
import { lastWords, tailOf } from '../../text.js';
import { asks, asksForSecret, repeats } from './asking.js';
import type { Confidence, Observation, Question, Reading, Turn } from './situation.js';

export const FILTER: Reading = { situation: { kind: 'filter' }, confidence: 'likely' };

export function question(
  prompt: string,
  confidence: Confidence,
  words = prompt,
): Reading & { situation: Question } {
  const kind = asksForSecret(words) ? 'password' : 'question';
  return { situation: { kind, prompt: tailOf(prompt), question: tailOf(words) }, confidence };
}

export const isLineEditor = ({ modes, display }: Observation): boolean =>
  display.bracketedPaste || (modes.signals && !modes.echo && !modes.mapsReturn);

export const isLoop = ({ evidence }: Observation): boolean =>
  evidence.relay === undefined && (evidence.state === 'watching' || evidence.dormant === true);

export const isInDialogue = ({ intent, reader, layer }: Observation): boolean =>
  intent.expectsDialogue === true && (reader.isConsole === true || startsConsole(layer.line));

/** Whether whole lines were printed since the last thing sent, its echo aside. */
export function printedLines({ sent, newlines, fed }: Turn): boolean {
  return newlines > (sent === 'nothing' || fed !== undefined ? 0 : 1);
}

/** The last line above the cursor, if it is new and no mere copy of what the program was given. */
export function ownLastWords({ view, turn }: Observation): string {
  const line = printedLines(turn) ? lastWords(view.above) : '';
  const words = line.replace(turn.askedOfData ?? '', '').trim() || line;
  return asks(words) && repeats(words, turn.fed ?? turn.typed.toLowerCase()) ? '' : words;
}

const MARGIN = /^(?: +[^\p{L}\p{N}\s?:]{0,4}|\.+>?) $/u;

/** An editor that takes Enter for a new row puts the cursor under the start of the text, after blanks or a sign. */
export function isUnderTypedLine({ view: { above, beforeCursor }, modes, turn }: Observation): boolean {
  const prompt = turn.typedAt.at(-1)?.prompt ?? '';
  const isAligned = prompt.length > 2 && beforeCursor.length === prompt.length + 1;
  if (modes.canonical || turn.sent !== 'enter' || !isAligned || !MARGIN.test(beforeCursor)) return false;
  return (
    above
      .split('\n')
      .findLast((line) => /^[^ .]/.test(line))
      ?.startsWith(prompt) === true
  );
}

const MAX_LINES = 8;
/** Lists of choices, defaults, and words that any question may have. */
const NO_TOPIC =
  /[[(][^\])]*[\])]|\S+\/\S+|\b(?:your|choice|choose|answer|select(?:ion)?|enter|option|please|or)\b/gi;

/**
 * The lines above a question that belong to it, nearest first. Where the question has a topic of its own,
 * only lines that ask or that run on into it are part of it, since the others may be a log.
 */
export function blockAbove({ view, turn }: Observation, words: string): string[] {
  const echoed = turn.sent === 'nothing' || turn.fed !== undefined ? 0 : 1;
  const count = Math.min(turn.newlines - echoed, MAX_LINES);
  const lines = count > 0 ? view.above.split('\n').slice(-count - 1, -1) : [];
  const hasTopic = /\p{L}{2}/u.test(words.replace(NO_TOPIC, ''));
  const runsOn = (line: string, at: number): boolean =>
    at === 0 && (line.trimEnd().endsWith(',') || (/^ {2}/.test(view.line) && /^\S.*[:?] /.test(line)));
  return lines.reverse().filter((line, at) => line.trim() && (!hasTopic || asks(line) || runsOn(line, at)));
}
