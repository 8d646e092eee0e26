/** Tells when what a caller waits for has come: a text of `stopOn` or `waitFor`, or a condition of `until`. */

import { type Notice, notice } from '../../notices.js';
import type { Situation } from '../detect/situation.js';
import { CALL_MS } from '../detect/timings.js';
import type { Terminal } from '../terminal/terminal.js';
import type { Transcript } from '../transcript/transcript.js';
import type { Call } from './call.js';
import { type Condition, parseCondition } from './conditions.js';
import { OutputSearch } from './output-search.js';

export interface Met {
  matched?: string;
  notice?: Notice;
  /** The wait has ended without any condition holding. */
  hasFailed?: boolean;
  /** What was waited for has never come. */
  isMissed?: boolean;
}

export type Conditions = Pick<Call, 'until' | 'waitFor' | 'stopOn' | 'caller'>;

const withNewlines = (text: string): string => text.replaceAll('\r\n', '\n');

export class ConditionWatch {
  readonly stop: () => void;
  private readonly conditions: Condition[];
  private readonly awaitedTexts: string[];
  private readonly stopTexts: string[];
  private readonly patterns: RegExp[];
  /** For what ends the wait, and for what stops the typing. */
  private search: OutputSearch;
  private readonly stopSearch: OutputSearch;
  private hasTyped = false;
  private unreadFrom: number;
  private typedAt: number;
  private changed: { at: number; text?: string };
  /** For each text of `gone` that has been on the screen, since when it has not. */
  private readonly absentSince = new Map<string, number>();

  constructor(
    private readonly awaited: Conditions,
    private readonly terminal: Terminal,
    private readonly transcript: Transcript,
    /** Output from before the call's first typing meets no wait. */
    private readonly willType = (): boolean => false,
  ) {
    const { until, stopOn = [], waitFor = [] } = awaited;
    this.conditions = until.map(parseCondition);
    this.awaitedTexts = [waitFor].flat().map(withNewlines);
    this.stopTexts = [...new Set(stopOn.map(withNewlines))];
    this.patterns = this.conditions.flatMap((one) => (one.type === 'match' ? one.pattern : []));
    this.unreadFrom = transcript.unreadFrom;
    this.search = this.newSearch();
    this.stopSearch = new OutputSearch(this.stopTexts, terminal, transcript, awaited.caller);
    this.typedAt = terminal.clock.now();
    this.changed = { at: this.typedAt };
    this.noteOutput();
    this.stop = terminal.listen((event) => {
      if (event.type === 'typing') {
        this.typedAt = terminal.clock.now();
        this.absentSince.clear();
        if (!this.hasTyped && event.actor === 'agent' && event.typing.type !== 'end-of-file')
          this.startAnew();
        for (const search of [this.search, this.stopSearch]) search.noteTyping(event);
      }
      if (event.type === 'typing' || event.type === 'state' || event.type === 'output') this.noteOutput();
    });
  }

  get hasTexts(): boolean {
    return this.awaitedTexts.length + this.stopTexts.length > 0;
  }

  /** As of the last check. */
  get hasTextCome(): boolean {
    return this.stoppedOn !== undefined || this.awaitedTexts.some((text) => this.search.found.has(text));
  }

  /** The text of `stopOn` that has come. */
  get stoppedOn(): string | undefined {
    return this.awaited.stopOn?.find((text) => this.stopSearch.found.has(withNewlines(text)));
  }

  has(type: Condition['type']): boolean {
    return this.conditions.some((condition) => condition.type === type);
  }

  /** In a shell, `exit` is the end of the command. */
  endsAt({ kind }: Situation): boolean {
    return kind === 'command' && this.has('exit') && this.terminal.reader.isShell === true;
  }

  /** Until a condition could come to hold with no more output. */
  get pauseMs(): number {
    const dueAt = Math.min(...this.conditions.map((condition) => this.dueAt(condition)));
    return this.search.isBehind && !this.isBeforeTyping ? 0 : Math.max(dueAt - this.terminal.clock.now(), 0);
  }

  /** Output that another call has taken since is no longer new. */
  skipTaken(): void {
    if (this.transcript.unreadFrom === this.unreadFrom) return;
    this.unreadFrom = this.transcript.unreadFrom;
    this.search = this.newSearch();
  }

  /** What holds of `until`. A text decides whether more is typed, so for that all output is searched, as it is `toTheEnd`. */
  async check(signal?: AbortSignal, toTheEnd = false): Promise<Met | undefined> {
    const { search, stopSearch } = this;
    // Output that comes while a costly pattern is tried is for the next check.
    const { end } = this.transcript.journal;
    do await stopSearch.advance(signal);
    while (stopSearch.isBehind && stopSearch.position < end);
    if (!this.isBeforeTyping)
      do await search.advance(signal);
      while (
        search.isBehind &&
        search.position < end &&
        (this.awaitedTexts.length > 0 || (toTheEnd && !this.matched))
      );
    const due = this.conditions.find((condition) => this.dueAt(condition) <= this.terminal.clock.now());
    const neverCame = due?.type === 'gone' && !this.absentSince.has(due.text);
    return (
      this.matched ?? (neverCame ? { isMissed: true, notice: notice('neverCame', due.text) } : due && {})
    );
  }

  private get isBeforeTyping(): boolean {
    return !this.hasTyped && this.willType();
  }

  private startAnew(): void {
    this.hasTyped = true;
    this.search = this.newSearch();
    this.transcript.typingBegan ??= this.transcript.place();
    this.search.skipTo(this.transcript.typingBegan);
  }

  private get matched(): Met | undefined {
    for (const pattern of this.patterns) {
      const found = this.search.found.get(pattern);
      if (found && 'output' in found) return { matched: this.terminal.hide(found.output) };
      if (found) return { hasFailed: true, notice: notice('waitGivenUp', pattern.source, found.failure) };
    }
    return undefined;
  }

  private newSearch(): OutputSearch {
    return new OutputSearch(
      [...this.awaitedTexts, ...this.patterns],
      this.terminal,
      this.transcript,
      this.awaited.caller,
    );
  }

  private dueAt(condition: Condition): number {
    if (condition.type === 'quiet') return Math.max(this.changed.at, this.typedAt) + condition.ms;
    if (condition.type !== 'gone') return condition.type === 'now' ? -Infinity : Infinity;
    const absentSince = this.absentSince.get(condition.text);
    return absentSince === undefined ? this.typedAt + CALL_MS.neverCame : absentSince + CALL_MS.redraw;
  }

  private noteOutput(): void {
    this.search.hasNewOutput = true;
    this.stopSearch.hasNewOutput = true;
    if (!this.has('gone') && !this.has('quiet')) return;
    const { screen, clock } = this.terminal;
    const shown = screen.shown();
    const text = `${this.transcript.journal.end} ${shown}`;
    if (text !== this.changed.text) this.changed = { at: clock.now(), text };
    for (const condition of this.conditions) {
      if (condition.type !== 'gone') continue;
      if (shown.includes(condition.text)) this.absentSince.set(condition.text, Infinity);
      else if (this.absentSince.get(condition.text) === Infinity)
        this.absentSince.set(condition.text, clock.now());
    }
  }
}
