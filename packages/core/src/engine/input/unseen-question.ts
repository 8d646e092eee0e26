/** A command that was typed at a shell may read with nothing shown, as when its question went to a file. The shell's next line is no reply. */
import type { Observation, Situation } from '../detect/situation.js';
import { QUIET_MS } from '../detect/timings.js';
import type { Terminal } from '../terminal/terminal.js';
import type { InputQueue } from './input-queue.js';
import { readsAsCommand } from './line-guard.js';

/** Of the input at a time, and of each line. */
const MOST_READ = { bytes: 64 * 1024, ofLine: 1000 };

/** How many bytes of the input the reader may get. All is data for a command of an earlier call, or for a plain filter. */
export function dataBeforeCommand(
  { reader: { isShell, command }, commandCount }: Terminal,
  situation: Situation,
  { reader, turn, view, layer }: Observation,
  input: InputQueue,
  commandsBefore: number,
): number {
  const isOwnCommand = isShell && command && !command.entry && commandCount > commandsBefore;
  // The shell's own `read` looks like a statement that goes on with no prompt.
  const isShellsRead =
    situation.kind === 'continuation' &&
    layer.hasHooks &&
    !turn.statement?.isUnstarted &&
    view.beforeCursor === '';
  const readsUnseen = situation.kind === 'filter' || isShellsRead;
  if (!readsUnseen || !isOwnCommand || reader.isPlainFilter || reader.isEditor) return Infinity;
  const { bytes } = input.upcoming;
  for (let at = 0; at < bytes.length; ) {
    const end = bytes.indexOf('\n', at) + 1 || bytes.length;
    const line = bytes.toString('utf8', at, Math.min(end, at + MOST_READ.ofLine));
    if (at > MOST_READ.bytes || readsAsCommand(line.trim(), true)) return at;
    at = end;
  }
  return Infinity;
}

/** `ssh box make` takes all input, whether or not its command reads any, and an event loop listens at all times. */
export function mayEndUnfed({ reader, evidence, now, lastActivityAt }: Observation): boolean {
  const isLoopAtWork = evidence.state !== 'reading' && now - lastActivityAt < QUIET_MS.unknown.likely;
  return reader.isRemoteRelay === true || isLoopAtWork;
}
