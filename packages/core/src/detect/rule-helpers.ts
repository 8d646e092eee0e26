/** What several rules need to know about an observation. */
import { lastWords, tailOf } from '../text.js';
import { asks, asksForSecret, repeats } from './asking.js';
import type { Confidence, Observation, Past, Question, Reading } from './situation.js';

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

/** Whether whole lines were printed since the last thing sent, its echo aside. */
export function printedLines({ sent, newlines, fed }: Past): boolean {
  return newlines > (sent === 'nothing' || fed !== undefined ? 0 : 1);
}

/** The last line above the cursor, if it is new and no mere copy of what the program was given. */
export function ownLastWords({ view, past }: Observation): string {
  const words = printedLines(past) ? lastWords(view.above) : '';
  return asks(words) && repeats(words, past.fed ?? past.typed.toLowerCase()) ? '' : words;
}
