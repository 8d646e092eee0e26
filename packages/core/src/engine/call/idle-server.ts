import type { Observation } from '../detect/situation.js';
import { CALL_MS } from '../detect/timings.js';
import type { Terminal } from '../terminal/terminal.js';

/** Tells when a server or a watcher has come up, and only stands ready. */
export class IdleServerCheck {
  private idleSince: number | undefined;

  constructor(private readonly terminal: Terminal) {}

  /** For each look that finds no prompt. */
  async isAtRest({ evidence, turn, now, lastActivityAt }: Observation): Promise<boolean> {
    // A REPL that holds a port is at work while it shows no prompt.
    if (evidence.running || turn.prompts.length > 0) this.idleSince = undefined;
    else this.idleSince = Math.max(this.idleSince ?? now, lastActivityAt);
    if (this.idleSince === undefined || now - this.idleSince < CALL_MS.rest) return false;
    const { ports, watchesFiles, isWorking } = await this.terminal.services(false);
    if (isWorking) this.idleSince = undefined;
    return !isWorking && (ports.length > 0 || watchesFiles);
  }
}
