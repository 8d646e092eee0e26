/** Whether a question takes a single key. Trying it out would spend that key, so the terminal's modes have to tell. */

import { namesConsole } from '../../programs/programs-in-line.js';
import { asksByForm, asksForText } from '../detect/asking.js';
import { isLineEditor } from '../detect/rule-helpers.js';
import type { Observation, Question } from '../detect/situation.js';

/**
 * - `key-or-field`: it is blocked on the next key, and may be editing a field by itself.
 * - `unknown`: nothing in its modes or its words speaks for a key.
 */
export type Takes = 'key' | 'key-or-field' | 'unknown' | 'line';

const ANY_KEY = /\b(?:any|a) key\b(?!.*:$)/i;

/** The portable probe cannot tell a blocked reader from an event loop, but an event loop turns the signal keys off. */
const isBlocked = ({ evidence, modes }: Observation): boolean =>
  evidence.state === 'reading' || (evidence.inferred === true && modes.signals);

/** No editor leaves the echo to the terminal, since it could not take a character back. */
export const countsKeys = ({ modes }: Observation): boolean => !modes.canonical && modes.echo;

export function whatItTakes({ prompt, takesOneKey, value }: Question, seen: Observation): Takes {
  const { modes, display } = seen;
  if (takesOneKey !== undefined) return takesOneKey ? 'key' : 'line';
  if (modes.canonical || value || display.bracketedPaste) return 'line';
  if (countsKeys(seen) || ANY_KEY.test(prompt)) return 'key';
  if (seen.evidence.relay === 'remote') return 'line';
  if (isLineEditor(seen) || !isBlocked(seen)) return display.parked ? 'line' : 'unknown';
  // To read one key, a script switches off no more than it must. A REPL's odd prompt does not ask.
  if (modes.signals && /\p{L}/u.test(prompt) && asksByForm(prompt)) return 'key';
  return asksForText(prompt) ? 'unknown' : 'key-or-field';
}

/** Behind a relay no modes tell a key from a line. Under a shell with hooks there is a terminal, which can be tried. */
export function mayTakeKeyUnseen({ prompt }: Question, { evidence, layer, display }: Observation): boolean {
  const isFarCommand =
    evidence.relay === 'remote' && layer.hasHooks && layer.isBehindRelay && !layer.command?.entry;
  return (
    isFarCommand === true &&
    !namesConsole(layer.command?.text ?? '') &&
    !display.bracketedPaste &&
    !asksForText(prompt)
  );
}
