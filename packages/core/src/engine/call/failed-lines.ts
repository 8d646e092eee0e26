import { type Notice, notice } from '../../notices.js';
import type { Command } from '../commands/commands.js';
import type { Listener } from '../terminal/events.js';
import type { CallResult } from './call.js';

const MAX_NAMED = 3;

/** Follows the commands of one call, to tell of those that failed before the last one. */
export class FailedLines {
  private last: Command | undefined;
  private readonly named: { line: string; exitCode: number }[] = [];
  private count = 0;

  readonly follow: Listener = (event) => {
    const command = event.type === 'typing' ? event.command : undefined;
    if (command?.actor !== 'agent' || command === this.last) return;
    this.nameLast();
    this.last = command;
  };

  /** A line that still runs has not failed, though it gets a status if shuck now ends it. */
  passOverRunning(): void {
    if (this.last?.status === undefined) this.last = undefined;
  }

  /** The result's status speaks for the last line, unless it is that of an outer shell. */
  notice({
    exitCode,
    lastExitCode,
    farEnd,
  }: Pick<CallResult, 'exitCode' | 'lastExitCode' | 'farEnd'>): Notice | undefined {
    if (this.last?.status !== (exitCode ?? lastExitCode) && !farEnd) this.nameLast();
    return this.count > 0 ? notice('linesFailed', this.named, this.count) : undefined;
  }

  private nameLast(): void {
    const { text = '', status, ownStatus } = this.last ?? {};
    if (status && ownStatus === undefined && this.count++ < MAX_NAMED)
      this.named.push({ line: text.trimEnd(), exitCode: status });
  }
}
