import { asks } from './asking.js';
import type { Observation } from './situation.js';

const MAX_LINES = 8;
/** Lists of choices, defaults, and words that any question may have. */
const NO_TOPIC =
  /[[(][^\])]*[\])]|\S+\/\S+|\b(?:your|choice|choose|answer|select(?:ion)?|enter|option|please|or)\b/gi;

/**
 * The lines above a question that belong to it, nearest first. Where the question has a topic of its own,
 * only lines that ask are part of it, since the others may be a log.
 */
export function blockAbove({ view, past }: Observation, words: string): string[] {
  const echoed = past.sent === 'nothing' || past.fed !== undefined ? 0 : 1;
  const count = Math.min(past.newlines - echoed, MAX_LINES);
  const lines = count > 0 ? view.above.split('\n').slice(-count - 1, -1) : [];
  const hasTopic = /\p{L}{2}/u.test(words.replace(NO_TOPIC, ''));
  return lines.reverse().filter((line) => line.trim() && (!hasTopic || asks(line)));
}
