/** What a look at a console says of its programs. */
import { baseName, profileOf } from '../../programs/profile.js';
import type { Evidence } from '../evidence.js';
import { isSingleKeyRead, LINE_INPUT } from './modes.js';
import type { ConsoleProcess, Look } from './protocol.js';

const DORMANT_AFTER_MS = 100;

/** Windows's own bash.exe only leads into WSL. */
const nameOf = ({ file }: ConsoleProcess): string =>
  /\\(?:System32|WindowsApps\b.*)\\bash\.exe$/i.test(file) ? 'wsl' : baseName(file);

/** A console has no foreground. So that is the first program that the newest shell has started, or else that shell. */
function foregroundOf(processes: ConsoleProcess[]): number {
  const shellAt = processes.findLastIndex((one) => profileOf(nameOf(one)).isShell);
  return (processes[shellAt + 1] ?? processes[shellAt])?.pid ?? 0;
}

/** The nudge does not say who has read it. A program waits for those that it has started, so that is the newest. */
export function evidenceIn({ mode, isRead, processes }: Look, quietMs: number): Evidence | undefined {
  const newest = processes.at(-1);
  if (!newest) return undefined;
  const readerName = nameOf(newest);
  const { isRemoteRelay, isEventLoop, isShell, isContainerClient } = profileOf(readerName);
  const hasClient = isRemoteRelay && (isRead || !isContainerClient);
  const found = { group: foregroundOf(processes), running: false, ...(hasClient && { hasClient }) };
  const isLineMode = Boolean(mode & LINE_INPUT);
  if (!isRead) return { ...found, state: isLineMode ? 'busy' : 'unknown', mayPoll: true };
  // A shell's script goes on after end-of-file, and its own prompt is known by its marks.
  const reader = { ...found, reader: newest.pid, readerName, ...(isShell && { isScript: true }) };
  if (isSingleKeyRead(mode) || (isLineMode && !isEventLoop)) return { ...reader, state: 'reading' };
  if (isRemoteRelay && !isLineMode) return { ...reader, state: 'watching', relay: 'remote' };
  // A line editor may read on one thread, while it draws on another.
  return {
    ...reader,
    state: 'watching',
    inferred: true,
    dormant: !isEventLoop && quietMs >= DORMANT_AFTER_MS,
  };
}
