import type { Entry } from '../../programs/entry.js';
import type { Actor } from '../../types.js';

/** A line that was entered at a command prompt, with the lines that continued it. Its texts hold no secret. */
export interface Command {
  text: string;
  actor: Actor;
  prompt: string;
  /** `user@host:folder`, for a shell that is not the caller's own. */
  where?: string;
  /** What it is meant to enter. The parser's answer comes a moment after the line. */
  entry?: Entry;
  /** A layer that it started has shown a prompt, or has taken data. */
  hasEntered?: boolean;
  /** The shell has marked the start of its output. */
  hasStarted?: boolean;
  /** On the terminal's clock. Absent for a line that runs nothing. */
  since?: number;
  /** Absent while it runs. */
  durationMs?: number;
  /** Absent unless a shell has given it. */
  status?: number;
  /** For a line of shuck's own, after which the shell still has its earlier status. */
  ownStatus?: number;
}

/** Times the commands of a terminal, on whichever layer, and whoever types them. */
export class CommandTimer {
  count = 0;
  firstAt: number | undefined;
  private latest: Command | undefined;

  constructor(private readonly onEnd: (command: Command) => void) {}

  /** The one before it has ended with the last activity, if no prompt has said so. */
  begin(command: Command, now: number, lastActivityAt: number): void {
    if (command.since !== undefined) return;
    this.end(lastActivityAt);
    this.count++;
    this.firstAt ??= now;
    this.latest = Object.assign(command, { since: now });
  }

  end(at: number, command = this.latest, status?: number): void {
    if (command?.since === undefined || (command.durationMs !== undefined && status === undefined)) return;
    Object.assign(command, {
      durationMs: Math.round(Math.max(at - command.since, 0)),
      status: command.ownStatus ?? status,
    });
    this.onEnd(command);
  }
}
