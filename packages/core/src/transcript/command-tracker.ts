import type { CommandRecord, Journal } from '../storage/journal.js';
import type { Command } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';

const MAX_LINE = 2000;

/** Writes a record to the journal for each command, on whichever layer, and whoever types it. */
export class CommandTracker {
  private readonly listeners = new Set<(record: CommandRecord) => void>();
  private readonly tracked = new WeakMap<Command, { record: CommandRecord; since: number }>();
  private latest: Command | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly journal: Journal,
  ) {
    terminal.listen({
      onCommand: (command) => this.enter(command),
      onStatus: (command, status) => this.end(command, terminal.clock.now(), status),
      onState: (state) => {
        if (state.type === 'exited') this.end(this.latest, state.since);
        else if (state.type === 'waiting' && state.situation.kind === 'command')
          this.end(this.latest, terminal.turns.lastActivityAt);
      },
    });
  }

  /** Calls back with each new record, whose status comes later. Returns the way to stop. */
  listen(listener: (record: CommandRecord) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private enter(command: Command): void {
    const { redactor, clock, turns } = this.terminal;
    const line = redactor.hide(command.text).trimEnd().slice(0, MAX_LINE);
    const known = this.tracked.get(command);
    if (known) {
      known.record.line = line;
      return;
    }
    this.end(this.latest, turns.lastActivityAt);
    const { actor, prompt, where } = command;
    const place = where && { where: redactor.hide(where) };
    const record = this.journal.addCommand({
      line,
      actor,
      prompt: redactor.hide(prompt),
      ...place,
      startedAt: Date.now(),
    });
    this.tracked.set(command, { record, since: clock.now() });
    this.latest = command;
    for (const listener of this.listeners) listener(record);
  }

  /** A command that entered a layer seems to end at that layer's first prompt. Its status brings its real end. */
  private end(command: Command | undefined, at: number, status?: number): void {
    const { record, since = at } = (command && this.tracked.get(command)) ?? {};
    if (!record || (record.durationMs !== undefined && status === undefined)) return;
    record.durationMs = Math.round(Math.max(at - since, 0));
    if (status !== undefined) record.exitCode = status;
  }
}
