import { clientIn, type HistoryEntry, patternOf, readHistory, textsOf, visible } from '@shuck/core/sharing';
import { type Given, UsageError } from './flags.js';
import { stderr, stdout } from './own-streams.js';

const MOST_SHOWN = { json: 50_000, table: 5000 };
const WIDTH = 100;
const COLUMNS = { time: 8, by: 6, terminal: 12, outcome: 8, took: 6 };
const FAILURES = { not_started: 'no start', timeout: 'timeout' };
const INDENT = Object.values(COLUMNS).reduce((sum, width) => sum + width + 1, 0);

function filterOf(source: string | undefined): (entry: HistoryEntry) => boolean {
  try {
    const pattern = patternOf(source ?? '');
    return (entry) => textsOf(entry).some((text) => pattern.test(text));
  } catch (error) {
    throw new UsageError(
      `--grep must be a regular expression (${(error as Error).message.replace(/.*: /s, '')})`,
    );
  }
}

function took(ms: number | null): string {
  if (ms === null) return '';
  if (ms < 1000) return `${ms}ms`;
  if (ms < 100_000) return `${(ms / 1000).toFixed(1)}s`;
  return ms < 6_000_000 ? `${Math.round(ms / 60_000)}min` : `${Math.round(ms / 3_600_000)}h`;
}

/** Nothing of it is cut. A row that is too long goes on in the next. */
const wrapped = (text: string, width: number): string[] =>
  visible(text)
    .split('\n')
    .flatMap((line) =>
      line.length <= width
        ? line
        : (line.match(new RegExp(`.{1,${width}}$|.{${width >> 1},${width - 1}} |.{1,${width}}`, 'gu')) ?? [
            '',
          ]),
    );

function rowOf({
  time,
  by,
  terminal,
  decision,
  exit_code,
  duration_ms,
  line,
  failure,
}: HistoryEntry): string {
  const ended = exit_code === null ? '' : `exit ${exit_code}`;
  const status = failure ? FAILURES[failure] : ended;
  const cells: Record<keyof typeof COLUMNS, string> = {
    time: new Date(time).toTimeString(),
    by,
    terminal: visible(terminal ?? ''),
    outcome: decision === 'allowed' || decision === 'approved' ? status : decision,
    took: took(duration_ms),
  };
  const start = Object.entries(COLUMNS).map(
    ([name, width]) => `${cells[name as keyof typeof COLUMNS].slice(0, width).padEnd(width)} `,
  );
  const text = decision === 'approved' ? `${line}\n(approved)` : line;
  return `${start.join('')}${wrapped(text, WIDTH - INDENT)
    .map((row) => row.trimEnd())
    .join(`\n${' '.repeat(INDENT)}`)}\n`;
}

const dayOf = (date: Date): string =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 10) ?? '';

/** The day, the place and a connector's name stand above the rows that share them. */
function tableOf(commands: HistoryEntry[]): string {
  let heading = '';
  const rows = commands.map((entry) => {
    const before = heading;
    const client = clientIn(entry);
    heading = `${dayOf(new Date(entry.time))}  ${entry.where ?? entry.cwd ?? ''}${client ? `  by ${client}` : ''}`;
    return (
      (heading === before ? '' : `${before && '\n'}${wrapped(heading, WIDTH).join('\n')}\n`) + rowOf(entry)
    );
  });
  return rows.join('');
}

export async function history(given: Given): Promise<number> {
  const grep = given.grep?.at(-1);
  const { commands, hasOlder, unreadable } = await readHistory(
    filterOf(grep),
    MOST_SHOWN[given.json ? 'json' : 'table'],
  );
  const none = grep
    ? 'No command in the history matches.'
    : 'The history is empty. It is kept while the policy has "history": true.';
  stdout
    .on('error', () => {})
    .write(given.json ? `${JSON.stringify({ commands })}\n` : tableOf(commands) || `${none}\n`);
  if (hasOlder) stderr.write('shuck: Older commands are left out. Find them with --grep.\n');
  if (unreadable)
    stderr.write(
      `shuck: ${unreadable} of its lines could not be read, as after a crash, and are left out.\n`,
    );
  return 0;
}
