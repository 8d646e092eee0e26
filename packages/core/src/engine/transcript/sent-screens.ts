import { setRecent } from '../../recent.js';

const MAX_CALLERS = 8;

/** The last screen that each caller got, row by row. */
export class SentScreens {
  private readonly byCaller = new Map<string, string[]>();

  /** The rows whose text was nowhere on it. */
  unseenBy(caller: string, rows: string[]): string[] {
    const seen = new Set(this.byCaller.get(caller)?.map((row) => row.trim()));
    return rows.filter((row) => !seen.has(row.trim()));
  }

  /** The numbered rows that differ from it. From now on it is `rows`. */
  send(caller: string, rows: string[]): string {
    const before = this.byCaller.get(caller) ?? [];
    setRecent(this.byCaller, caller, rows, MAX_CALLERS);
    return rows.map((row, at) => (row === (before[at] ?? '') ? '' : `${at + 1}:${row}\n`)).join('');
  }

  /** For a result that is no screen. The next one belongs to another program. */
  forget(caller: string): void {
    this.byCaller.delete(caller);
  }
}
