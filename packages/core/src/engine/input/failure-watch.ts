/** For `stopOnFailure`. A shell tells a failure by its status, and other readers by their own forms of an error. */

import ansiRegex from 'ansi-regex';
import { type Notice, notice } from '../../notices.js';
import { type ErrorForm, errorFormAt } from '../../programs/errors.js';
import { readsCommandsUnseen } from '../detect/shell-evidence.js';
import { isAtPrompt, isBetweenStatements, type Observation, type Situation } from '../detect/situation.js';
import { replyIn } from '../keyboard/typing.js';
import type { TerminalEvent, TypingEvent } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';

/** An error shows in a line's start. */
const MAX_LINE = 2000;

/** A console that repaints moves the cursor in place of printing a blank. */
const textOf = (line: string): string =>
  line
    .slice(0, MAX_LINE)
    .replace(/\x1b\[(\d?)C/g, (_, count) => ' '.repeat(count || 1))
    .replace(ansiRegex(), '')
    .trimEnd()
    .split('\r')
    .at(-1) ?? '';

export class FailureWatch {
  readonly stop: () => void;
  /** Absent until this call has entered a line. */
  private last: { isAtShell: boolean; form?: ErrorForm } | undefined;
  private hasError = false;
  /** The line that the last command prints if it works, until that has come. */
  private awaited: RegExp | undefined;
  /** The line of output so far. Absent while that is still the echo. */
  private line: string | undefined;
  private hasFed = false;

  constructor(private readonly terminal: Terminal) {
    this.stop = terminal.listen((event) => this.follow(event));
  }

  /** For a last line, after which there was nothing left to hold back. */
  get aboutLastLine(): Notice | undefined {
    return this.hasError ? notice('stoppedOnError') : undefined;
  }

  /** Why nothing more is typed at this reader. */
  whyStop(situation: Situation, seen: Observation): Notice | undefined {
    const { last, terminal } = this;
    const hasFedLine = this.hasFed && seen.turn.fed?.endsWith('\n');
    if (hasFedLine && this.mayRunLines(situation, seen)) return notice('stoppedOnUnknown');
    if (!last || !isAtPrompt(situation)) return undefined;
    if (this.hasError) return notice('stoppedOnError');
    if (!isBetweenStatements(situation)) return undefined;
    const { isShell, status } = terminal.reader;
    if (isShell && !situation.isMarked) return notice('stoppedOnUnknown');
    if (isShell) return status ? notice('stoppedOnFailure', status) : undefined;
    // A shell's line that has led to this prompt has not failed.
    return last.isAtShell || last.form ? undefined : notice('stoppedOnUnknown');
  }

  /** A reader with no prompt, which may take each line for a command. What a shell's command reads is its data. */
  mayRunLines({ kind }: Situation, seen: Observation): boolean {
    const { reader } = seen;
    const isClient = reader.isRemoteRelay || reader.isRepl || readsCommandsUnseen(seen);
    return kind === 'filter' && !reader.isPlainFilter && Boolean(isClient || !this.terminal.reader.isShell);
  }

  private follow(event: TerminalEvent): void {
    if (event.type === 'typing') this.followTyping(event);
    else if (event.type === 'draft') this.line = undefined;
    else if (event.type === 'output' && this.last?.form && !this.terminal.input.isDrafting)
      this.read(event.text, this.last.form);
  }

  private followTyping({ typing, line, command }: TypingEvent): void {
    const { isShell = false, name = '' } = this.terminal.reader;
    const replied = replyIn(typing)?.to;
    const prompt = command && line ? line.statement.prompt : replied?.mayBePrompt;
    this.line = undefined;
    this.hasFed = typing.type === 'data';
    // A command that asks after an error goes on, as gdb does with a breakpoint that is still to come.
    if (replied) [this.hasError, this.awaited] = [false, undefined];
    if (prompt === undefined || (isShell && !command)) return;
    const form = isShell ? undefined : errorFormAt(prompt, name);
    this.last = { isAtShell: isShell, form: form?.escape?.test(line?.text ?? '') ? undefined : form };
    this.awaited = form?.successes?.find(([command]) => command.test(line?.text.trim() ?? ''))?.[1];
  }

  private read(text: string, { error, comesLast }: ErrorForm): void {
    const [first = '', ...others] = text.split('\n');
    const lines = [this.line === undefined ? undefined : this.line + first, ...others];
    this.line = lines.pop()?.slice(0, MAX_LINE);
    for (const text of lines.map((line) => textOf(line ?? ''))) {
      if (this.awaited?.test(text)) this.awaited = undefined;
      if (text && (comesLast || !this.hasError))
        this.hasError = this.awaited !== undefined || error.test(text);
    }
  }
}
