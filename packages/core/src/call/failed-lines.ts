import { quote } from '../errors.js';
import type { CommandRecord } from '../storage/journal.js';
import type { RunResult } from '../types.js';

const MAX_NAMED = 3;

/** Follows the commands of one call, to tell of those that failed before the last one. */
export class FailedLines {
  private last: CommandRecord | undefined;
  private readonly named: string[] = [];
  private count = 0;

  readonly add = (record: CommandRecord): void => {
    if (record.actor !== 'agent') return;
    this.nameLast();
    this.last = record;
  };

  /** The result's status speaks for the last line, unless it is that of an outer shell. */
  remark({ exitCode, lastExitCode }: Pick<RunResult, 'exitCode' | 'lastExitCode'>): string | undefined {
    if (this.last?.exitCode !== (exitCode ?? lastExitCode)) this.nameLast();
    if (this.count === 0) return undefined;
    const more = this.count > MAX_NAMED ? `, and ${this.count - MAX_NAMED} more` : '';
    return `${this.count === 1 ? 'An earlier line' : 'Earlier lines'} failed: ${this.named.join(', ')}${more}.`;
  }

  private nameLast(): void {
    const { last } = this;
    if (last?.exitCode && this.count++ < MAX_NAMED)
      this.named.push(`${quote(last.line.replace(/\n.*/s, ''))} with status ${last.exitCode}`);
  }
}
