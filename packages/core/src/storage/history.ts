/**
 * The history is JSON Lines, in a file for each day. An entry is written when its command is entered, and a second line
 * with the same id adds its end, so a crash loses at most that. Each line goes in one appending write, so that several
 * processes can share a file. Users keep these files, so every later release has to open each format that one has written.
 */
import { closeSync, fstatSync, openSync, readdirSync, readSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { tryRead } from '../descriptors.js';
import { causeOf } from '../errors.js';
import { type Notice, notice } from '../notices.js';
import { homePath, makeFolder } from '../paths.js';
import { withoutEvidentSecrets } from './evident-secrets.js';

export const HISTORY_FORMAT = 1;
const KEPT_DAYS = 30;
const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_FOLDER_BYTES = 128 * 1024 * 1024;
const MAX_LINE = 8000;
const FILE_NAME = /^\d{4}-\d\d-\d\d\.(\d{4})\.jsonl$/;
const NEWLINE = 0x0a;

export interface HistoryEntry {
  time: string;
  caller: string;
  terminal: string | null;
  where: string | null;
  cwd: string | null;
  line: string;
  by: 'agent' | 'person';
  exit_code: number | null;
  duration_ms: number | null;
  decision: 'allowed' | 'approved' | 'declined' | 'denied';
  /** Why it has no status of its own, if shuck knows. */
  failure?: 'not_started' | 'timeout';
}

export type Entered = Pick<HistoryEntry, 'caller' | 'line' | 'by' | 'decision'> & {
  terminal?: string;
  where?: string;
  cwd?: string;
};

export const historyFolder = (): string => join(homePath(), 'history');
const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** The oldest first. */
export const namesIn = (folder: string): string[] =>
  (tryRead(() => readdirSync(folder)) ?? []).filter((name) => FILE_NAME.test(name)).sort();

/** Makes room, and gives the file for today's lines. A day has to be old by the clock and by count, since the clock may be wrong. */
function fileIn(folder: string, today: string): string {
  makeFolder(folder);
  const files = namesIn(folder).map((name) => ({
    name,
    size: tryRead(() => statSync(join(folder, name)).size) ?? 0,
  }));
  const earlierDays = [...new Set(files.map(({ name }) => name.slice(0, today.length)))].filter(
    (day) => day < today,
  );
  const [oldest = ''] = [
    dayOf(Date.now() - KEPT_DAYS * 24 * 60 * 60 * 1000),
    earlierDays.at(-KEPT_DAYS) ?? '',
  ].sort();
  let total = MAX_FILE_BYTES;
  for (const { name, size } of files.toReversed()) {
    total += size;
    if (name < oldest || total > MAX_FOLDER_BYTES) rmSync(join(folder, name), { force: true });
  }
  const last = files.findLast(({ name }) => name.startsWith(today));
  const number =
    Number(FILE_NAME.exec(last?.name ?? '')?.[1] ?? 0) + (last && last.size < MAX_FILE_BYTES ? 0 : 1);
  return join(folder, `${today}.${String(number).padStart(4, '0')}.jsonl`);
}

/** `size` is where this process's last line ended. */
let current: { key: string; fd: number; size: number } | undefined;

/** Today's file, unless that is full or has been deleted. */
function opened(): { file: NonNullable<typeof current>; size: number } {
  const [folder, today] = [historyFolder(), dayOf(Date.now())];
  const key = `${folder} ${today}`;
  const stats = current && fstatSync(current.fd);
  if (current?.key === key && stats?.nlink && stats.size < MAX_FILE_BYTES)
    return { file: current, size: stats.size };
  if (current) closeSync(current.fd);
  current = undefined;
  current = { key, fd: openSync(fileIn(folder, today), 'a+', 0o600), size: 0 };
  return { file: current, size: fstatSync(current.fd).size };
}

function append(fields: object, onProblem: (notice: Notice) => void): void {
  try {
    const { file, size } = opened();
    const last = Buffer.of(NEWLINE);
    // Another writer may have crashed, and left half a line.
    if (size > 0 && size !== file.size) readSync(file.fd, last, 0, 1, size - 1);
    const text = `${last[0] === NEWLINE ? '' : '\n'}${JSON.stringify({ format: HISTORY_FORMAT, ...fields })}\n`;
    if (writeSync(file.fd, text) < Buffer.byteLength(text)) throw new Error('ENOSPC');
    file.size = size + Buffer.byteLength(text);
  } catch (error) {
    onProblem(notice('historyFailed', causeOf(error)));
  }
}

/** Gives the way to add its end, which may be done again with a later one. A failure is reported, never thrown. */
export function logCommand(
  { line, ...entered }: Entered,
  onProblem: (notice: Notice) => void,
): (exitCode: number | undefined, durationMs: number, failure?: HistoryEntry['failure']) => void {
  const id = crypto.randomUUID().slice(-17);
  const more = line.length > MAX_LINE ? `[${line.length - MAX_LINE} more characters]` : '';
  const kept = withoutEvidentSecrets(line.slice(0, MAX_LINE)) + more;
  append({ id, time: new Date().toISOString(), line: kept, ...entered }, onProblem);
  return (exit_code, durationMs, failure) =>
    append({ id, exit_code, duration_ms: Math.round(Math.max(durationMs, 0)), failure }, onProblem);
}
