import { type CommandPrompt, isAtPrompt } from '../detect/situation.js';
import type { Mark } from '../screen/marks.js';
import type { CommandRecord, Journal } from '../storage/journal.js';
import type { Actor, Typing } from '../terminal/events.js';
import { afterEditing } from '../terminal/keys.js';
import type { Terminal } from '../terminal/terminal.js';

const MAX_LINE = 2000;
/** Keys such as Up and Tab put text on the line that only the screen shows. */
const RECALLS = /[\x00-\x07\t\x0b\x0c\x0e-\x14\x16-\x1f]/;

/** Writes a record to the journal for each command, whether it comes as a line or as keys, and whoever types it. */
export class CommandTracker {
  private readonly listeners = new Set<(record: CommandRecord) => void>();
  private latest:
    | { record: CommandRecord; since: number; awaitsStatus: boolean; hasStarted: boolean }
    | undefined;
  /** The keys that have been pressed at a prompt, up to now. */
  private draft: { at: CommandPrompt; keys: string } | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly journal: Journal,
  ) {
    terminal.listen({
      onTyping: (typing, actor) => this.follow(typing, actor),
      onMark: (mark) => this.followMark(mark),
      onState: (state) => {
        if (state.type === 'exited') this.end(state.since);
        else if (state.type === 'waiting' && state.situation.kind === 'command')
          this.end(terminal.turns.lastActivityAt);
      },
    });
  }

  /** Calls back with each new record, whose status comes later. Returns the way to stop. */
  listen(listener: (record: CommandRecord) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private follow(typing: Typing, actor: Actor): void {
    if (typing.type === 'key') {
      this.followKeys(typing, actor);
      return;
    }
    this.draft = undefined;
    if (typing.type === 'line') this.enter(typing.text, typing.at, actor);
  }

  private followKeys({ key, at: given }: Typing & { type: 'key' }, actor: Actor): void {
    const { turns, screen } = this.terminal;
    const { restingAt, marked, newlines } = turns.latest;
    const shellsOwn =
      marked && ({ kind: 'command', prompt: marked.atEnd?.trim() ?? '', lead: '', isMarked: true } as const);
    const at = given && isAtPrompt(given) ? given : (restingAt ?? shellsOwn);
    if (newlines > 0 || screen.display.alternate) this.draft = undefined;
    const draft = this.draft ?? (at && { at, keys: '' });
    if (!draft) return;
    const [keys = '', end] = key.bytes.split(/([\r\n\x03])/, 2);
    draft.keys = (draft.keys + keys).slice(0, MAX_LINE * 2);
    this.draft = end ? undefined : draft;
    if (!end || end === '\x03') return;
    const { line } = screen.view();
    const shown = line.slice(line.indexOf(draft.at.prompt) + draft.at.prompt.length).trim();
    this.enter(RECALLS.test(draft.keys) ? shown : afterEditing('', draft.keys, MAX_LINE), draft.at, actor);
  }

  private enter(text: string, at: CommandPrompt, actor: Actor): void {
    const { terminal, latest } = this;
    const line = terminal.redactor.hide(text).slice(0, MAX_LINE);
    if (at.kind === 'continuation') {
      if (latest) latest.record.line = `${latest.record.line}\n${line}`.trimEnd().slice(0, MAX_LINE);
      return;
    }
    this.end(terminal.turns.lastActivityAt);
    this.latest = undefined;
    // A shell repeats the last status for a line that runs nothing.
    if (!line.trim() || (at.isMarked && /^\s*#/.test(line))) return;
    const record = this.journal.addCommand({
      line,
      actor,
      prompt: terminal.redactor.hide(at.prompt),
      startedAt: Date.now(),
    });
    this.latest = {
      record,
      since: terminal.clock.now(),
      awaitsStatus: at.isMarked === true,
      hasStarted: false,
    };
    for (const listener of this.listeners) listener(record);
  }

  private followMark(mark: Mark): void {
    const { latest } = this;
    if (!latest?.awaitsStatus) return;
    latest.hasStarted ||= mark.type === 'command';
    if (mark.type !== 'status') return;
    // A line that the shell could not parse has a status, though it never ran.
    if (latest.hasStarted || mark.code <= 2) latest.record.exitCode = mark.code;
    latest.awaitsStatus = false;
    this.end(this.terminal.clock.now());
  }

  private end(at: number): void {
    const { latest } = this;
    if (latest) latest.record.durationMs ??= Math.round(Math.max(at - latest.since, 0));
  }
}
