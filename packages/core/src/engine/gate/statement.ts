/** A statement is judged, and shown, with all of its lines that the call has. Otherwise the owner would be asked about a fragment. */
import type { Judge } from '../../policy/rulings.js';
import type { Entering } from './entering.js';

export const MAX_STATEMENT_BYTES: number = 256 * 1024;
const MAX_LINES = 5000;
const LINE = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;

/** A client's own commands, such as psql's `\dt` and sqlite3's `.tables`, end with their line. */
const isWholeSql = (text: string): boolean =>
  /^\s*(?:[\\.].*|--.*|exit|quit|go)?\s*$/i.test(text) ||
  /(?:;|\\g\w*)\s*(?:--.*)?$/i.test(text.slice(-500).trimEnd());

/** `input` starts with the line that is about to be typed. Gives the lines after it that finish its statement, and the bytes of them all. */
export function restOfStatement(
  { statement = '', reader, takesSql }: Entering,
  input: Buffer,
  judge: Pick<Judge, 'whatItLacks'>,
): { rest: string; length: number } {
  const lacks = (text: string): string | boolean =>
    reader === 'shell' || reader === 'fish'
      ? judge.whatItLacks(text, reader)
      : takesSql === true && !isWholeSql(text);
  let lacking = lacks(statement);
  if (!lacking) return { rest: '', length: 0 };
  const [first = '', ...lines] =
    input.toString('utf8', 0, MAX_STATEMENT_BYTES).match(LINE)?.slice(0, MAX_LINES) ?? [];
  let [rest, length] = ['', Buffer.byteLength(first)];
  for (const whole of lines) {
    const line = whole.replace(/[\r\n]+$/, '');
    // The last one may have been cut.
    if (!lacking || length + Buffer.byteLength(whole) >= MAX_STATEMENT_BYTES) break;
    rest += `\n${line}`;
    length += Buffer.byteLength(whole);
    // Nothing but its delimiter can end a here-document.
    if (lacking === true || line.trim() === lacking) lacking = lacks(statement + rest);
  }
  return { rest, length };
}
