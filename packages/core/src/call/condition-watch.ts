/** Tells when one of the conditions of `until` holds on a terminal. It takes no output, and so serves any number of waits. */
import { StringDecoder } from 'node:string_decoder';
import type { Situation } from '../detect/situation.js';
import { CALL_MS } from '../detect/timings.js';
import { quote } from '../errors.js';
import { keystrokesOf, type Typing } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';
import type { Transcript } from '../transcript/transcript.js';
import { BoundedMatch } from './bounded-match.js';
import { type Condition, parseCondition } from './conditions.js';

const PIECE_BYTES = 256 * 1024;
/** A match has to lie within this much of one line. */
const MAX_CARRIED = 64 * 1024;
const MAX_ECHOES = 16;
/** Stands after a line that may still grow, so that `$` does not hold there. */
const UNFINISHED = '\uffff';

export interface Met {
  matched?: string;
  remark?: string;
  /** The wait has ended without any condition holding. */
  hasFailed?: boolean;
}

export class ConditionWatch {
  readonly stop: () => void;
  private readonly conditions: Condition[];
  private readonly patterns: BoundedMatch[];
  private readonly decoder = new StringDecoder();
  private unreadFrom: number;
  private position: number;
  private carried = '';
  private found: Met | undefined;
  private hasNewOutput = true;
  /** What was typed, and will stand in the output or on the screen. */
  private echoes: string[] = [];
  private typedAt: number;
  private changed: { at: number; text?: string };
  /** For each text of `gone` that has been on the screen, since when it has not. */
  private readonly absentSince = new Map<string, number>();

  constructor(
    until: readonly string[],
    private readonly terminal: Terminal,
    private readonly transcript: Transcript,
    private readonly caller: string,
  ) {
    this.conditions = until.map(parseCondition);
    this.patterns = this.conditions.flatMap((one) =>
      one.type === 'match' ? [new BoundedMatch(one.pattern)] : [],
    );
    this.unreadFrom = transcript.unreadFrom;
    this.position = this.unreadFrom;
    this.typedAt = terminal.clock.now();
    this.changed = { at: this.typedAt };
    this.noteOutput();
    this.stop = terminal.listen({
      onTyping: (typing) => this.noteTyping(typing),
      onState: () => this.noteOutput(),
      onEvent: ({ type }) => type === 'output' && this.noteOutput(),
    });
  }

  has(type: Condition['type']): boolean {
    return this.conditions.some((condition) => condition.type === type);
  }

  /** In a shell, `exit` is the end of the command. */
  endsAt({ kind }: Situation): boolean {
    return kind === 'command' && this.has('exit') && this.terminal.shells.layers.top?.isShell === true;
  }

  /** Until a condition could come to hold with no more output. */
  get pauseMs(): number {
    const behind = this.patterns.length > 0 && !this.found && this.position < this.transcript.journal.end;
    const dueAt = Math.min(...this.conditions.map((condition) => this.dueAt(condition)));
    return behind ? 0 : Math.max(dueAt - this.terminal.clock.now(), 0);
  }

  /** Output that another call has taken since is no longer new. */
  skipTaken(): void {
    const { unreadFrom } = this.transcript;
    if (unreadFrom === this.unreadFrom) return;
    Object.assign(this, {
      unreadFrom,
      position: unreadFrom,
      carried: '',
      found: undefined,
      hasNewOutput: true,
    });
  }

  /** What holds now. With `toTheEnd`, all output is searched, however long that takes. */
  async check(signal?: AbortSignal, toTheEnd = false): Promise<Met | undefined> {
    const { journal } = this.transcript;
    do this.found ??= await this.search(signal);
    while (toTheEnd && !this.found && this.patterns.length > 0 && this.position < journal.end);
    const due = this.conditions.find((condition) => this.dueAt(condition) <= this.terminal.clock.now());
    if (this.found || !due) return this.found;
    const neverCame = due.type === 'gone' && !this.absentSince.has(due.text);
    return neverCame ? { remark: `${quote(due.text)} did not come onto the screen within two seconds.` } : {};
  }

  private dueAt(condition: Condition): number {
    if (condition.type === 'quiet') return Math.max(this.changed.at, this.typedAt) + condition.ms;
    if (condition.type !== 'gone') return condition.type === 'now' ? -Infinity : Infinity;
    const absentSince = this.absentSince.get(condition.text);
    return absentSince === undefined ? this.typedAt + CALL_MS.neverCame : absentSince + CALL_MS.redraw;
  }

  private noteTyping(typing: Typing): void {
    this.typedAt = this.terminal.clock.now();
    this.absentSince.clear();
    this.noteOutput();
    const isEchoed =
      typing.type === 'reply' || typing.type === 'text' || (typing.type === 'key' && typing.key.isText);
    const isInPane = typing.type === 'line' && this.terminal.screen.display.alternate;
    if (isEchoed || isInPane)
      this.echoes = [...this.echoes, ...keystrokesOf(typing).split('\r').filter(Boolean)].slice(-MAX_ECHOES);
  }

  private noteOutput(): void {
    this.hasNewOutput = true;
    if (!this.has('gone') && !this.has('quiet')) return;
    const { screen, clock } = this.terminal;
    const shown = screen.display.alternate ? screen.text() : screen.rest();
    const text = `${this.transcript.journal.end} ${shown}`;
    if (text !== this.changed.text) this.changed = { at: clock.now(), text };
    for (const condition of this.conditions) {
      if (condition.type !== 'gone') continue;
      if (shown.includes(condition.text)) this.absentSince.set(condition.text, Infinity);
      else if (this.absentSince.get(condition.text) === Infinity)
        this.absentSince.set(condition.text, clock.now());
    }
  }

  /** A piece of the journal or, once that has been read, what is still on the screen. */
  private nextText(): string {
    const { transcript } = this;
    const { journal } = transcript;
    const from = Math.max(this.position, journal.start);
    this.position = Math.min(from + PIECE_BYTES, journal.end);
    const text = this.carried + this.decoder.write(journal.read(from, this.position));
    const lastLine = text.lastIndexOf('\n') + 1;
    this.carried = text.slice(lastLine).slice(-MAX_CARRIED);
    if (this.position < journal.end) return text.slice(0, lastLine || undefined);
    this.hasNewOutput = false;
    return text + transcript.unseenBy(this.caller);
  }

  /** No line follows the last line end, not even an empty one. */
  private asLines(text: string): string {
    const { screen, monitor } = this.terminal;
    if (text.endsWith('\n')) return text.slice(0, -1);
    return text && monitor.state.type === 'running' && !screen.display.alternate ? text + UNFINISHED : text;
  }

  private async search(signal?: AbortSignal): Promise<Met | undefined> {
    const isBehind = this.position < this.transcript.journal.end;
    if (this.patterns.length === 0 || !(this.hasNewOutput || isBehind)) return undefined;
    const whole = this.asLines(this.nextText());
    for (const pattern of this.patterns) {
      let found = await pattern.in(whole, signal);
      const first = 'output' in found ? found.output : undefined;
      if (first && this.echoes.some((echo) => echo.includes(first)))
        found = await pattern.in(this.withoutEchoes(whole), signal);
      if ('failure' in found)
        return {
          hasFailed: true,
          remark: `The wait for ${quote(pattern.pattern.source)} was given up: ${found.failure}. Use a pattern with no nested repeats.`,
        };
      if (found.output !== undefined && whole)
        return { matched: this.terminal.redactor.hide(found.output.replace(UNFINISHED, '')) };
    }
    return undefined;
  }

  /** A screen may show what was typed in more than one place. */
  private withoutEchoes(text: string): string {
    const remove = this.terminal.screen.display.alternate ? 'replaceAll' : 'replace';
    return this.echoes.reduce((rest, echo) => rest[remove](echo, ''), text);
  }
}
