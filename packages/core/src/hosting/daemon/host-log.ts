/** What became of the host and its terminals, as lines of JSON. Nothing that was typed or printed goes here. */
import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { homePath } from '../../paths.js';
import type { HostLog } from '../host/host.js';

const MAX_BYTES = 128 * 1024;
const MAX_FRAMES = 8;

const logPath = (): string => join(homePath(), 'host.log');

/** An error's message may quote output, so only its kind and its place are kept. */
function withoutMessage(error: Error): unknown {
  const frames = (error.stack ?? '').slice(`${error}`.length).match(/(?<=^ {4}at ).{1,200}/gm) ?? [];
  return { name: error.name, code: (error as NodeJS.ErrnoException).code, at: frames.slice(0, MAX_FRAMES) };
}

export const writeLog: HostLog = (event, { error, ...fields } = {}) => {
  const path = logPath();
  const fault = error instanceof Error ? withoutMessage(error) : error && typeof error;
  const entry = { time: new Date().toISOString(), pid: process.pid, event, ...fields, error: fault };
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.1`);
    appendFileSync(path, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not end the terminals.
  }
};
