/**
 * A program may refuse a password and end, where most would ask again. A person who then types it once more would give it
 * to the shell, where the agent reads it.
 */
import type { Command } from '../../engine/commands/commands.js';
import { TERMINAL_MS } from '../../engine/detect/timings.js';
import type { Terminal } from '../../engine/terminal/terminal.js';
import { comesToWait } from './secret-reply.js';

/** Typed or pasted. */
const TEXT = /^\P{Cc}|^\x1b\[200~/u;
const ONLY_ERASES = /^[\x08\x7f\x15\x17]+$/;

export class SecondTry {
  /** The shell's command that has been given a password, until the person is known to mean something else. */
  private asker: { command: Command; at: number } | undefined;

  constructor(private readonly terminal: Terminal) {}

  /** That command has ended, and was not seen to succeed. */
  get isLikely(): boolean {
    const { asker, terminal } = this;
    if (!asker || terminal.clock.now() - asker.at > TERMINAL_MS.secondTry) return false;
    const { text, status, hasEntered, since = 0, durationMs = 0 } = asker.command;
    // The status of a pipeline or a list is that of its last command.
    const hidesFailure =
      /[|;\n]/.test(text.replace(/'[^']*'|"[^"]*"/g, '')) &&
      since + durationMs - asker.at < TERMINAL_MS.checkingPassword;
    return terminal.reader.command !== asker.command && (status !== 0 || hidesFailure) && !hasEntered;
  }

  notePassword(): void {
    const { reader, clock } = this.terminal;
    this.asker = reader.isShell && reader.command ? { command: reader.command, at: clock.now() } : undefined;
  }

  /** Whether these keys may begin a second try. One that is typed while the first is being checked waits for the outcome. */
  async isBegunBy(keys: string, isAtPassword: () => boolean): Promise<boolean> {
    const { asker, terminal } = this;
    if (!asker) return false;
    if (ONLY_ERASES.test(keys)) return false;
    const isText = TEXT.test(keys);
    const leftMs = asker.at + TERMINAL_MS.checkingPassword - terminal.clock.now();
    if (isText && leftMs > 0) await comesToWait(terminal, leftMs);
    const isBegun = isText && this.isLikely && !isAtPassword();
    this.asker = undefined;
    return isBegun;
  }
}
