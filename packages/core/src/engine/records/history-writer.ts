import type { Notice } from '../../notices.js';
import { exitCodeOf } from '../../os/device.js';
import { type Entered, logCommand } from '../../storage/history.js';
import { HIDDEN } from '../../text.js';
import type { Command } from '../commands/commands.js';
import { withoutSecrets } from '../secrets/redactor.js';
import type { TerminalEvent, TypingEvent } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';

export type Line = Pick<Entered, 'line' | 'caller' | 'by' | 'decision'>;
type End = ReturnType<typeof logCommand>;

interface Surroundings {
  place(): Pick<Entered, 'terminal' | 'where' | 'cwd'>;
  /** For a person's line, which comes with no call. */
  isOn(): boolean;
  /** The operator's named secrets, be they used in this terminal or not. */
  secrets: readonly string[];
  onProblem(notice: Notice): void;
}

/** Writes one terminal's launch and commands to the owner's history, and adds how each ended. */
export class HistoryWriter {
  private launch: { end: End; since: number } | undefined;
  /** Its echo will tell whether it is a password. */
  private reply: Line | undefined;
  private failure: 'timeout' | undefined;
  private readonly ends = new WeakMap<Command, End>();

  constructor(
    private readonly terminal: Terminal,
    private readonly surroundings: Surroundings,
    launch: Line | undefined,
  ) {
    this.launch = launch && { end: this.write(launch), since: terminal.clock.now() };
    terminal.listen((event) => this.follow(event));
  }

  /** For what never becomes a command: a line that is refused, or that goes to a reader with no prompt. */
  write({ line, ...about }: Line): End {
    const { place, onProblem } = this.surroundings;
    return logCommand({ line: this.withoutSecrets(line), ...about, ...place() }, onProblem);
  }

  /** For a timeout that is about to end the program, and with it the command that runs. */
  noteTimeout(): void {
    this.failure = 'timeout';
  }

  writeUnlessSecret(reply: Line): void {
    this.reply = reply;
  }

  withoutSecrets(text: string): string {
    return withoutSecrets(this.terminal.secrets.redactor.hideInPlace(text), this.surroundings.secrets);
  }

  private follow(event: TerminalEvent): void {
    const { terminal, launch, reply } = this;
    if (event.type === 'typing') this.noteLine(event);
    else if (event.type === 'command-end')
      this.ends.get(event.command)?.(event.command.status, event.command.durationMs ?? 0, this.failure);
    else if (event.type === 'input' && reply && event.text.includes('\r')) {
      if (!event.text.includes(HIDDEN)) this.write(reply);
      this.reply = undefined;
    } else if (launch && (event.type === 'exit' || event.type === 'closed')) {
      const status = event.type === 'exit' && !terminal.wasEnded ? exitCodeOf(event.exit) : undefined;
      launch.end(status, terminal.clock.now() - launch.since, this.failure);
      this.launch = undefined;
    }
  }

  /** The gate admits an agent's line only where the history is on. */
  private noteLine({ line, actor, command }: TypingEvent): void {
    if (!line || !(line.admission || (actor === 'person' && this.surroundings.isOn()))) return;
    const { text, caller, decision } = line.admission ?? {
      text: line.text,
      caller: 'viewer',
      decision: 'allowed',
    };
    const end =
      text.trim() && this.write({ line: text, caller, decision, by: line.admission ? 'agent' : 'person' });
    if (end && command) this.ends.set(command, end);
  }
}
