/** What the owner's gate is asked for each kind of move. */

import type { Reader } from '../../policy/judge.js';
import { programsInLine } from '../../programs/programs-in-line.js';
import { dialectAt } from '../../programs/sql.js';
import type { SqlDialect } from '../../programs/sql-splitter.js';
import type { Observation, Situation } from '../detect/situation.js';
import type { Gate, GateResult } from '../gate/gate.js';
import type { InputQueue } from './input-queue.js';
import type { KeyQueue } from './key-queue.js';
import type { LineInput } from './line-input.js';
import type { Move } from './next-move.js';

interface Sources {
  input: InputQueue;
  lineInput: LineInput;
  keys: KeyQueue;
}

/** That of the reader, or of the client to which it passes its input on. */
const dialectBehind = ({ layer, evidence, reader }: Observation): SqlDialect | undefined =>
  dialectAt('', reader.takesSql ? evidence.readerName : programsInLine(layer.line).at(-1)?.[0]);

/** A reader with no prompt takes commands if the line that started it says so, or the system does. A relay's may. */
function filterOf(seen: Observation): Reader {
  const { layer, evidence, reader } = seen;
  const { entry } = layer.command ?? {};
  if (entry?.namesShell || evidence.isInteractiveShell) return 'shell';
  const dialect = dialectBehind(seen);
  if (dialect || entry) return dialect ?? 'other';
  return reader.isRemoteRelay || reader.isShell ? 'reply' : 'data';
}

/** A number is how much of the input a filter may get. */
export function checkMove(
  gate: Gate,
  move: Move,
  at: Situation,
  seen: Observation,
  { input, lineInput, keys }: Sources,
): GateResult | number {
  const { isPlainFilter, isEditor } = seen.reader;
  const takesText =
    (isPlainFilter && at.kind === 'filter' && !dialectBehind(seen)) || (isEditor && at.kind === 'screen');
  const line = (text: string): Parameters<Gate['admit']>[0] => ({ strokes: `${text}\r`, at, isText: true });
  switch (move) {
    case 'line':
      return gate.admit(line(lineInput.nextLine(at, seen)), input.upcoming);
    case 'answer':
      return gate.admit(line(lineInput.nextAnswer(at)));
    case 'enter':
      return gate.admit(line(''));
    case 'key':
      return takesText ? 'go' : keys.check(at, gate);
    case 'end-of-file':
      return at.kind === 'filter' ? 'go' : gate.admit({ strokes: '\x04', at });
    case 'feed':
      return takesText ? 'go' : gate.admitData(input.upcoming, filterOf(seen));
    default:
      return 'go';
  }
}
