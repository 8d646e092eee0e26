/** A statement is judged, and shown, with all of its lines that the call has. Otherwise the owner would be asked about a fragment. */
import type { Reader } from '../../policy/judge.js';
import type { Judge } from '../../policy/rulings.js';
import { isLanguage } from '../../programs/languages.js';
import { isSqlDialect, readsAsSql, SqlSplitter } from '../../programs/sql-splitter.js';

export const MAX_STATEMENT_BYTES: number = 256 * 1024;
const MAX_LINES = 5000;
export const LINE: RegExp = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;

type Parser = Pick<Judge, 'whatItLacks'>;

/** It is given a statement piece by piece, and says each time whether the reader would wait for more. */
function followerFor(reader: Reader, judge: Parser): (lines: string) => boolean {
  if (isSqlDialect(reader)) {
    const splitter = new SqlSplitter(reader);
    return (lines) => {
      for (const line of lines.split('\n')) splitter.add(line);
      return splitter.isOpen;
    };
  }
  if (!isLanguage(reader)) return () => false;
  let [text, lacking]: [string?, (string | boolean)?] = [];
  return (lines) => {
    text = text === undefined ? lines : `${text}\n${lines}`;
    // Nothing but its delimiter can end a here-document.
    if (typeof lacking !== 'string' || lines.trim() === lacking) lacking = judge.whatItLacks(text, reader);
    return Boolean(lacking);
  };
}

/** A reader that is not known may be a database's client, behind a relay or with a prompt of its owner's. */
export function isUnfinished(statement: string, reader: Reader, judge: Parser): boolean {
  const mayTakeSql = ['other', 'reply', 'data'].includes(reader) && readsAsSql(statement);
  return followerFor(mayTakeSql ? 'postgres' : reader, judge)(statement);
}

/** `input` starts with the line that is about to be typed. Gives the lines after it that finish its statement, and the bytes of them all. */
export function restOfStatement(
  statement: string,
  reader: Reader,
  input: Buffer,
  judge: Parser,
): { rest: string; length: number } {
  const staysOpenAfter = followerFor(reader, judge);
  if (!staysOpenAfter(statement)) return { rest: '', length: 0 };
  const [first = '', ...lines] =
    input.toString('utf8', 0, MAX_STATEMENT_BYTES).match(LINE)?.slice(0, MAX_LINES) ?? [];
  let [rest, length] = ['', Buffer.byteLength(first)];
  for (const whole of lines) {
    const line = whole.replace(/[\r\n]+$/, '');
    // The last one may have been cut.
    if (length + Buffer.byteLength(whole) >= MAX_STATEMENT_BYTES) break;
    rest += `\n${line}`;
    length += Buffer.byteLength(whole);
    if (!staysOpenAfter(line)) break;
  }
  return { rest, length };
}
