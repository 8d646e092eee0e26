/** Reads the history from its end, so that its newest entries cost the same however many there are. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tryRead } from '../descriptors.js';
import { HISTORY_FORMAT, type HistoryEntry, historyFolder, namesIn } from './history.js';

export const hasFailed = ({ exit_code, failure, decision }: HistoryEntry): boolean =>
  Boolean(exit_code || failure) || decision === 'denied' || decision === 'declined';

/** The name of the connector that entered it, if one that had signed in did. */
export const clientIn = ({ caller, by }: Pick<HistoryEntry, 'caller' | 'by'>): string | undefined =>
  by === 'agent' ? /^oauth:(.*)/s.exec(caller)?.[1] : undefined;

/** What a filter looks at. */
export const textsOf = (entry: HistoryEntry): string[] =>
  [
    entry.line,
    entry.terminal,
    entry.where,
    entry.cwd,
    entry.decision,
    entry.by,
    clientIn(entry),
    entry.failure,
    hasFailed(entry) && 'failed',
  ].filter((text) => typeof text === 'string');

export interface History {
  /** The oldest first. */
  commands: HistoryEntry[];
  /** Others are wanted too, and are older than the ones that fit. */
  hasOlder: boolean;
  /** Lines that a crash broke off, or that a later format wrote. */
  unreadable: number;
}

function parsed(text: string): (Partial<HistoryEntry> & { id: string }) | undefined {
  const fields = tryRead(() => JSON.parse(text));
  return fields?.format === HISTORY_FORMAT && typeof fields.id === 'string' ? fields : undefined;
}

function entryOf({
  time = '',
  caller = '',
  line = '',
  by = 'agent',
  decision = 'allowed',
  ...rest
}: Partial<HistoryEntry>): HistoryEntry {
  const { terminal = null, where = null, cwd = null } = rest;
  return { time, caller, terminal, where, cwd, line, by, exit_code: null, duration_ms: null, decision };
}

type End = Partial<Pick<HistoryEntry, 'exit_code' | 'duration_ms' | 'failure'>>;

/** A later end keeps what it does not say itself, but for the duration. */
const withEnd = <Earlier extends End>(
  earlier: Earlier,
  { exit_code, duration_ms = null, failure }: End = {},
): Earlier => ({
  ...earlier,
  ...(exit_code !== undefined && { exit_code }),
  duration_ms,
  ...(failure && { failure }),
});

function* linesFromEnd(file: Buffer): Iterable<string> {
  for (let end = file.length; end > 0; ) {
    const start = file.lastIndexOf('\n', end - 1) + 1;
    if (start < end) yield file.toString('utf8', start, end);
    end = start - 1;
  }
}

/** The newest `most` entries that are wanted. */
export async function readHistory(
  isWanted: (entry: HistoryEntry) => boolean,
  most: number,
): Promise<History> {
  const folder = historyFolder();
  const commands: HistoryEntry[] = [];
  const ends = new Map<string, End>();
  let unreadable = 0;
  function add(text: string): void {
    const fields = parsed(text);
    if (!fields) unreadable++;
    else if (fields.line === undefined)
      ends.set(fields.id, ends.has(fields.id) ? withEnd(fields, ends.get(fields.id)) : fields);
    else {
      const entry = withEnd(entryOf(fields), ends.get(fields.id));
      ends.delete(fields.id);
      if (isWanted(entry)) commands.push(entry);
    }
  }
  for (const name of namesIn(folder).reverse()) {
    if (commands.length > most) break;
    for (const text of linesFromEnd(await readFile(join(folder, name)))) {
      add(text);
      if (commands.length > most) break;
    }
  }
  return { commands: commands.slice(0, most).reverse(), hasOlder: commands.length > most, unreadable };
}
