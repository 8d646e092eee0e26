/** The later lines of a statement go as a paste, as many at a time as the screen can show for them to be read back. */

import { type Judge, judge, loadJudge } from '../../policy/rulings.js';
import { isSqlDialect } from '../../programs/sql-splitter.js';
import type { Size } from '../../types.js';
import type { CommandPrompt } from '../detect/situation.js';
import { mostRowsOf, rowsForText } from '../echo/pieces.js';
import { enteringOf } from '../gate/entering.js';
import { LINE, restOfStatement } from '../gate/statement.js';
import type { Terminal } from '../terminal/terminal.js';
import { countLines, type InputQueue } from './input-queue.js';

/** A client's own command would take the rest of a paste for its arguments. */
const CLIENT_COMMAND = /^\s*\.|\\/;

/** The bytes of the first lines of `input` that may go together, whatever their statement. */
function bytesOnScreen(input: Buffer, { rows, cols }: Size, takesSql: boolean): number {
  let [bytes, rowsLeft] = [0, rowsForText({ rows, cols })];
  for (const [line] of input.toString('utf8', 0, 2 * rows * cols).matchAll(LINE)) {
    rowsLeft -= mostRowsOf(line, cols);
    if (rowsLeft < 0 || line.includes('\ufffd') || (takesSql && CLIENT_COMMAND.test(line))) break;
    bytes += Buffer.byteLength(line);
    // What follows a statement may be meant for another reader.
    if (takesSql && line.includes(';')) break;
  }
  return bytes;
}

/** The parser knows only bash, so at another shell nothing but a here-document is trusted to it. */
const onlyForDocuments = ({ whatItLacks }: Judge): Pick<Judge, 'whatItLacks'> => ({
  whatItLacks(text, reader) {
    const lacks = whatItLacks(text, reader);
    return lacks !== true && lacks;
  },
});

/** How many bytes of the input go as one paste: none if the next line goes alone. A promise says to ask again after it. */
export function pasteLength(
  { screen, line, reader, farSide }: Terminal,
  at: CommandPrompt,
  input: InputQueue,
  admittedBytes: number,
): number | Promise<unknown> {
  if (!screen.display.bracketedPaste || screen.display.alternate || !line.isEmpty) return 0;
  const strokes = { strokes: `${input.peekLine()}\r`, at, isText: true };
  const preview = line.preview(strokes);
  const entering = preview && enteringOf(preview, strokes, reader);
  const takesSql = entering !== undefined && isSqlDialect(entering.reader);
  if (!entering || !(entering.reader === 'shell' || takesSql)) return 0;
  const { bytes } = input.upcoming;
  const whole = bytes.subarray(
    0,
    Math.min(input.open ? bytes.lastIndexOf('\n') + 1 : Infinity, admittedBytes),
  );
  const lines = whole.subarray(0, bytesOnScreen(whole, farSide.editorSize, takesSql));
  if (countLines(lines) < 2) return 0;
  if (!judge) return loadJudge();
  const isBash = reader.hooks?.dialect?.endsWith('bash') === true;
  const { rest, length } = restOfStatement(
    entering.statement ?? '',
    entering.reader,
    lines,
    isBash ? judge : onlyForDocuments(judge),
  );
  return rest ? length : 0;
}
