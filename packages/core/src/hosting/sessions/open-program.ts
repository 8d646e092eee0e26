import type { Clock } from '../../clock.js';
import { TerminalPolicy } from '../../engine/gate/terminal-policy.js';
import { record } from '../../engine/records/write-recording.js';
import { Terminal } from '../../engine/terminal/terminal.js';
import type { DebugHooks } from '../../engine/trace/debugging.js';
import { watchRefusedWrites } from '../../engine/transcript/refused-writes.js';
import { Transcript } from '../../engine/transcript/transcript.js';
import { isInteractiveShell } from '../../launch/shells.js';
import type { OpenDevice } from '../../os/device.js';
import { Pty } from '../../os/pty.js';
import type { Approvals } from '../../policy/approvals.js';
import { hasRules } from '../../policy/policy-file.js';
import { DEFAULT_SIZE } from '../../screen/view.js';
import { Journal } from '../../storage/journal.js';
import type { OutputFiles } from '../../storage/output-file.js';
import type { StartRequest } from '../host/requests.js';
import { contained } from './containment.js';
import type { LaunchedProgram } from './session.js';

interface Surroundings extends DebugHooks {
  id?: string;
  approvals: Approvals;
  clock: Clock;
  /** Its id as it is now. */
  idOf(terminal: Terminal): string | undefined;
  files: OutputFiles;
  onFault(terminal: Terminal, error: unknown): void;
}

/** Starts a program, and connects all that follows its terminal. */
export function openProgram(
  { call, start }: StartRequest,
  { id, idOf, approvals, clock: hostsClock, files, onFault, wrapDevice, onTerminal }: Surroundings,
): LaunchedProgram {
  const { command, args, launch, hooks, origin, recordDir, owner } = start;
  const size = { rows: call.rows ?? DEFAULT_SIZE.rows, cols: call.cols ?? DEFAULT_SIZE.cols };
  const openPty: OpenDevice = (events) => new Pty(launch, size, events);
  const { open, clock } = contained(wrapDevice?.(openPty) ?? openPty, hostsClock, (error) =>
    onFault(terminal, error),
  );
  const terminal: Terminal = new Terminal(open, { size, command, args, hooks }, clock);
  onTerminal?.(terminal, hooks);
  const transcript = new Transcript(
    terminal,
    new Journal(files, !start.keepOpen && !call.owner?.policies.some(hasRules)),
  );
  const { addNotice } = transcript;
  addNotice(start.notice);
  if (origin.sandbox) terminal.listen(watchRefusedWrites(addNotice));
  const recording = recordDir
    ? record(terminal, recordDir, { command, name: start.name && id }, addNotice)
    : undefined;
  const surroundings = {
    id: () => idOf(terminal) ?? id,
    command,
    cwd: launch.cwd,
    approvals,
    onProblem: addNotice,
  };
  const policy = owner && new TerminalPolicy(terminal, owner, surroundings);
  return {
    command,
    terminal,
    transcript,
    recording,
    policy,
    isShell: isInteractiveShell({ file: command, args }),
  };
}
