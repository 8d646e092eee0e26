import { exitCodeOf } from '../os/device.js';
import { type Entered, logCommand } from '../storage/history.js';
import type { Command } from '../terminal/events.js';
import { HIDDEN } from '../terminal/gaps.js';
import { Redactor } from '../terminal/redactor.js';
import type { Terminal } from '../terminal/terminal.js';
import type { Entering } from './pending-line.js';

export type Line = Pick<Entered, 'line' | 'caller' | 'by' | 'decision'>;

interface Running {
  since: number;
  end: ReturnType<typeof logCommand>;
}

interface Surroundings {
  place(): Pick<Entered, 'terminal' | 'where' | 'cwd'>;
  /** For a person's line, which comes with no call. */
  isOn(): boolean;
  /** The operator's named secrets, be they used in this terminal or not. */
  secrets: readonly string[];
  onProblem(text: string): void;
}

export function withoutSecrets(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor.hide(text);
}

/** Writes one terminal's launch and lines to the owner's history, and adds how each ended. */
export class HistoryWriter {
  /** The line that is about to be typed has been written already. */
  private isNextWritten = false;
  private latest: Running | undefined;
  private launch: Running | undefined;
  /** Its echo will tell whether it is a password. */
  private reply: Line | undefined;
  private readonly running = new WeakMap<Command, Running>();

  constructor(
    private readonly terminal: Terminal,
    private readonly surroundings: Surroundings,
  ) {
    const { clock, turns } = terminal;
    terminal.listen({
      onLine: ({ text }, actor) => {
        if (actor === 'person' && !this.isNextWritten && surroundings.isOn())
          this.noteLine({ line: text, caller: 'viewer', by: 'person', decision: 'allowed' });
        this.isNextWritten = false;
      },
      onCommand: (command) => this.latest && this.running.set(command, this.latest),
      onStatus: (command, status) => this.end(this.running.get(command), clock.now(), status),
      onEvent: (event) => event.type === 'input' && event.text.includes('\r') && this.settleReply(event.text),
      onState: (state) => {
        if (state.type === 'exited') this.finish(terminal.wasEnded ? undefined : exitCodeOf(state.exit));
        else if (state.type === 'waiting' && state.situation.kind === 'command')
          this.end(this.latest, turns.lastActivityAt);
      },
      onClosed: () => this.finish(undefined),
    });
  }

  noteLaunch(line: Line): void {
    this.launch = this.write(line);
  }

  /** For the agent's line, just before it is typed. What goes to a screen or a filter is no command, and may be anything. */
  noteEntering(line: Line, { isProven, isReply }: Entering): void {
    if (isProven) this.noteLine(line);
    else if (line.line.trim() && (isReply || line.decision === 'approved')) this.reply = line;
  }

  withoutSecrets(text: string): string {
    return withoutSecrets(this.terminal.redactor.hideInPlace(text), this.surroundings.secrets);
  }

  /** For a line that is not typed. */
  noteRefused(line: Line): void {
    this.write(line);
  }

  private noteLine(line: Line): void {
    this.isNextWritten = true;
    this.latest = line.line.trim() ? this.write(line) : undefined;
  }

  private settleReply(typed: string): void {
    if (this.reply && !typed.includes(HIDDEN)) this.write(this.reply);
    this.reply = undefined;
  }

  private write({ line, ...about }: Line): Running {
    const { terminal, surroundings } = this;
    const hidden = this.withoutSecrets(line);
    const end = logCommand({ line: hidden, ...about, ...surroundings.place() }, surroundings.onProblem);
    return { end, since: terminal.clock.now() };
  }

  /** A command that entered a layer seems to end at that layer's first prompt. Its status brings its real end. */
  private end(running: Running | undefined, at: number, status?: number): void {
    running?.end(status, at - running.since);
    if (running === this.latest) this.latest = undefined;
  }

  private finish(status: number | undefined): void {
    const now = this.terminal.clock.now();
    this.end(this.latest, now);
    this.end(this.launch, now, status);
    this.launch = undefined;
  }
}
