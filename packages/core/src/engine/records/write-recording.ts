/**
 * A recording is an asciicast v2 file. Beside output (o), input (i) and resizes (r) it has markers (m): "agent"
 * or "person" before input whenever the typist changes, and "exit STATUS", "closed" or "cut" at the end.
 */
import { closeSync, existsSync, openSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { causeOf } from '../../errors.js';
import { type Notice, notice } from '../../notices.js';
import { exitCodeOf } from '../../os/device.js';
import { makeFolder } from '../../paths.js';
import type { Actor } from '../../types.js';
import type { TerminalEvent } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';

/** Users keep these files, so every later release has to open each format that a release has written. */
export const RECORDING_FORMAT = 1;
const MAX_BYTES = 64 * 1024 * 1024;

export interface Recording {
  path: string;
  /** Says so, once, if its file has been deleted. Writing to that never fails. */
  check(): Notice | undefined;
}

interface About {
  command: string;
  name?: string;
}

function entriesOf(
  event: TerminalEvent,
  lastActor: Actor | undefined,
  wasEnded: boolean,
): [code: string, data: string][] {
  if (event.type === 'output') return event.text ? [['o', event.text]] : [];
  if (event.type === 'resize') return [['r', `${event.size.cols}x${event.size.rows}`]];
  if (event.type === 'exit') return [['m', wasEnded ? 'closed' : `exit ${exitCodeOf(event.exit)}`]];
  if (event.type !== 'input') return [];
  return event.actor === lastActor
    ? [['i', event.text]]
    : [
        ['m', event.actor],
        ['i', event.text],
      ];
}

function pathIn(folder: string, { command, name }: About): string {
  const time = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
  const label = (name ?? basename(command)).replace(/[^\w.-]/g, '_').slice(0, 64);
  return join(folder, `${time}-${label}-${crypto.randomUUID().slice(0, 8)}.cast`);
}

/** Writes all that happens at a terminal to a new file, as it goes. A failure is reported, never thrown. */
export function record(
  terminal: Terminal,
  folder: string,
  about: About,
  onProblem: (problem: Notice) => void,
): Recording | undefined {
  const path = pathIn(folder, about);
  const startedAt = terminal.clock.now();
  let fd: number | undefined;
  let size = 0;
  let lastActor: Actor | undefined;

  function stop(problem?: Notice): void {
    if (problem) onProblem(problem);
    if (fd !== undefined) closeSync(fd);
    fd = undefined;
  }

  function attempt(write: () => void): void {
    try {
      write();
    } catch (error) {
      stop(notice('recordingFailed', causeOf(error)));
    }
  }

  function append(value: unknown): void {
    const line = Buffer.from(`${JSON.stringify(value)}\n`);
    size += line.length;
    if (fd !== undefined) writeFileSync(fd, line);
  }

  function onEvent(event: TerminalEvent): void {
    if (event.type === 'closed') stop();
    if (fd === undefined) return;
    const secs = Math.round(terminal.clock.now() - startedAt) / 1000;
    const kept =
      event.type === 'output' ? { ...event, text: terminal.secrets.typed.forRecording(event.text) } : event;
    for (const entry of entriesOf(kept, lastActor, terminal.wasEnded))
      attempt(() => append([secs, ...entry]));
    if (event.type === 'input') lastActor = event.actor;
    if (fd === undefined || size <= MAX_BYTES) return;
    attempt(() => append([secs, 'm', 'cut']));
    stop(notice('recordingFull'));
  }

  attempt(() => {
    makeFolder(folder);
    fd = openSync(path, 'wx', 0o600);
    const { rows, cols } = terminal.screen.size;
    // The arguments are left out, since they may hold secrets.
    const shown = {
      command: about.command,
      title: about.name ?? about.command,
      env: { TERM: 'xterm-256color' },
    };
    append({
      version: 2,
      width: cols,
      height: rows,
      timestamp: Math.floor(Date.now() / 1000),
      ...shown,
      shuck: { format: RECORDING_FORMAT },
    });
  });
  terminal.listen(onEvent);
  if (fd === undefined) return undefined;
  let isDeleted = false;
  function check(): Notice | undefined {
    if (isDeleted || existsSync(path)) return undefined;
    isDeleted = true;
    return notice('recordingDeleted');
  }
  return { path, check };
}
