import type { CommandRecord, Journal } from '../../storage/journal.js';
import type { Command } from '../commands/commands.js';

const MAX_LINE = 2000;

/** Keeps a record of each command in the journal. */
export class CommandRecords {
  private readonly records = new WeakMap<Command, CommandRecord>();

  constructor(private readonly journal: Journal) {}

  /** For a command that has begun, has gained a line, or has ended. */
  update(command: Command): void {
    const { text, actor, prompt, where, durationMs, status } = command;
    const line = text.trimEnd().slice(0, MAX_LINE);
    const record =
      this.records.get(command) ??
      this.journal.addCommand({ line, actor, prompt, ...(where && { where }), startedAt: Date.now() });
    this.records.set(command, record);
    if (line !== record.line) record.line = line;
    if (durationMs !== undefined) record.durationMs = durationMs;
    if (status !== undefined) record.exitCode = status;
  }
}
