import type { Clock } from '../../clock.js';
import type { Call } from '../../engine/call/call.js';
import { TerminalPolicy } from '../../engine/gate/terminal-policy.js';
import { record } from '../../engine/records/write-recording.js';
import { Terminal } from '../../engine/terminal/terminal.js';
import type { DebugHooks } from '../../engine/trace/debugging.js';
import { watchRefusedWrites } from '../../engine/transcript/refused-writes.js';
import { Transcript } from '../../engine/transcript/transcript.js';
import { isInteractiveShell } from '../../launch/shells.js';
import type { OpenDevice } from '../../os/device.js';
import type { DeviceClass } from '../../os/load-device.js';
import type { Approvals } from '../../policy/approvals.js';
import { hasRules } from '../../policy/policy-file.js';
import { DEFAULT_SIZE } from '../../screen/view.js';
import { type Action, SCRIPT_FORMAT, type Step } from '../../script/steps.js';
import { Journal } from '../../storage/journal.js';
import type { OutputFiles } from '../../storage/output-file.js';
import type { Start, StartRequest } from '../host/requests.js';
import { contained } from './containment.js';
import type { LaunchedProgram } from './session.js';

interface Surroundings extends DebugHooks {
  Device: DeviceClass;
  id?: string;
  approvals: Approvals;
  clock: Clock;
  /** Its id as it is now. */
  idOf(terminal: Terminal): string | undefined;
  files: OutputFiles;
  onFault(terminal: Terminal, error: unknown): void;
}

function launchStep(
  { command, args, cwd, env = {}, launch }: Start,
  { rows, cols, prompt }: Call,
): Action & Pick<Step, 'settings' | 'env'> {
  const settings: Action[] = [{ verb: 'format', words: [`${SCRIPT_FORMAT}`] }];
  if (cwd) settings.push({ verb: 'cwd', words: [launch.cwd] });
  for (const pair of Object.entries(env)) settings.push({ verb: 'env', words: [pair.join('=')] });
  if (rows ?? cols)
    settings.push({ verb: 'size', words: [`${rows ?? DEFAULT_SIZE.rows}`, `${cols ?? DEFAULT_SIZE.cols}`] });
  if (prompt) settings.push({ verb: 'prompt', words: [prompt] });
  return { verb: 'run', words: [command, ...args], settings, env: launch.env };
}

/** Starts a program, and connects all that follows its terminal. */
export function openProgram(
  { call, start }: StartRequest,
  { Device, id, idOf, approvals, clock: hostsClock, files, onFault, wrapDevice, onTerminal }: Surroundings,
): LaunchedProgram {
  const { command, args, launch, hooks, origin, recordDir, owner } = start;
  const size = { rows: call.rows ?? DEFAULT_SIZE.rows, cols: call.cols ?? DEFAULT_SIZE.cols };
  const openPty: OpenDevice = (events) => new Device(launch, size, events);
  const { open, clock } = contained(wrapDevice?.(openPty) ?? openPty, hostsClock, (error) =>
    onFault(terminal, error),
  );
  const terminal: Terminal = new Terminal(open, { size, command, args, hooks }, clock);
  onTerminal?.(terminal, hooks);
  const transcript = new Transcript(
    terminal,
    new Journal(files, !start.keepOpen && call.view !== 'commands' && !call.owner?.policies.some(hasRules)),
  );
  transcript.steps.add(launchStep(start, call));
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
