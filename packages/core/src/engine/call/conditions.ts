/** The conditions of `until`, as a caller writes them. */
import { refusal } from '../../refusals.js';
import { patternOf } from '../../text.js';

const MAX_QUIET_SECS = 3600;

export type Condition =
  | { type: 'exit' | 'now' }
  | { type: 'match'; pattern: RegExp }
  | { type: 'gone'; text: string }
  | { type: 'quiet'; ms: number };

function patternIn(source: string, spelling: string): RegExp {
  try {
    const pattern = patternOf(source);
    return new RegExp(pattern, `${pattern.flags}m`);
  } catch (error) {
    const cause = (error as Error).message.replace(/.*: /s, '');
    throw refusal('badCondition', { spelling, why: `is no regular expression (${cause})` });
  }
}

export function parseCondition(spelling: string): Condition {
  const [, word = '', exact = ''] = /^\s*(\w+)\s*(?::(.*))?$/s.exec(spelling) ?? [];
  const argument = exact.trim();
  const type = word.toLowerCase();
  if ((type === 'exit' || type === 'now') && !argument) return { type };
  if (type === 'match' && exact) return { type, pattern: patternIn(exact, spelling) };
  if (type === 'gone' && argument) return { type, text: argument };
  const secs = Number(argument.replace(/\s*s$/i, ''));
  if (type === 'quiet' && secs > 0 && secs <= MAX_QUIET_SECS) return { type, ms: secs * 1000 };
  const why = `is none of exit, now, match:REGEX, gone:TEXT and quiet:SECS, with ${MAX_QUIET_SECS} seconds at most`;
  throw refusal('badCondition', { spelling, why });
}
