/** Looks for texts and patterns in a terminal's output, with the echo left out. It takes none of that output from any call. */
import { StringDecoder } from 'node:string_decoder';
import type { Done } from '../../in-worker.js';
import { keystrokesOf } from '../keyboard/typing.js';
import type { TypingEvent } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';
import type { TextPlace, Transcript } from '../transcript/transcript.js';
import { boundedMatch } from './bounded-match.js';

const PIECE_BYTES = 256 * 1024;
/** A match has to lie within this much of one line. */
const MAX_CARRIED = 64 * 1024;
/** Older ones count only if they hold a text that is wanted. */
const LATEST_ECHOES = 16;
const MAX_ECHOES = 1000;
/** Stands after a line that may still grow, so that `$` does not hold there. */
const UNFINISHED = '\uffff';

export type Wanted = string | RegExp;

interface Echo {
  text: string;
  /** A screen shows what was typed among its own text, as in a list that it has narrowed down. */
  isAtScreen: boolean;
  /** It stands on the line that Enter will enter, where later keys may edit it. */
  isOnLine: boolean;
}

export class OutputSearch {
  /** For each that has come, the text that matched. For a pattern that was given up, why. */
  readonly found = new Map<Wanted, Done<string>>();
  hasNewOutput = true;
  position: number;
  private readonly decoder = new StringDecoder();
  /** A text may run over several lines. */
  private readonly overlap: number;
  private carried = '';
  /** What stood on the screen when the search began, and does not count. */
  private old = { text: '', rows: new Set<string>() };
  /** What was typed, and is still to come in the output, or stands on the screen. */
  private echoes: Echo[] = [];

  constructor(
    private readonly wanted: readonly Wanted[],
    private readonly terminal: Terminal,
    private readonly transcript: Transcript,
    private readonly caller: string,
  ) {
    this.position = transcript.unreadFrom;
    this.overlap = Math.max(0, ...wanted.map((one) => (typeof one === 'string' ? one.length - 1 : 0)));
  }

  get isBehind(): boolean {
    return this.found.size < this.wanted.length && this.position < this.transcript.journal.end;
  }

  /** Only what is printed after that place is searched. */
  skipTo({ position, ...old }: TextPlace): void {
    this.position = position;
    this.old = old;
  }

  noteTyping({ typing, line }: TypingEvent): void {
    const isAtScreen = typing.type === 'key' && typing.at?.kind === 'screen';
    const isText =
      typing.type === 'key' ? typing.key.isText : typing.type !== 'data' && typing.type !== 'end-of-file';
    const texts = isText ? keystrokesOf(typing).split('\r').filter(Boolean) : [];
    const isOnLine = typing.type === 'line' || (typing.type === 'key' && texts.length === 1);
    const all = [...this.echoes, ...texts.map((text) => ({ text, isAtScreen, isOnLine }))];
    const isDropped = line !== undefined && this.transcript.dropsEcho;
    const matters = ({ text }: Echo, at: number): boolean =>
      at >= all.length - LATEST_ECHOES ||
      this.wanted.some((one) => typeof one === 'string' && text.includes(one));
    this.echoes = all
      .filter((echo, at) => matters(echo, at) && !(isDropped && echo.isOnLine))
      .slice(-MAX_ECHOES);
  }

  /** Searches a piece of the journal and, once that has been read, what is still on the screen. */
  async advance(signal?: AbortSignal): Promise<void> {
    if (this.found.size === this.wanted.length || !(this.hasNewOutput || this.isBehind)) return;
    const { journal } = this.transcript;
    const from = Math.max(this.position, journal.start);
    this.position = Math.min(from + PIECE_BYTES, journal.end);
    const read = this.carried + this.pastOld(this.decoder.write(journal.read(from, this.position)), true);
    const isLast = this.position === journal.end;
    this.hasNewOutput = !isLast;
    const open = this.wanted.filter((one) => !this.found.has(one));
    const { forTexts, forPatterns } = isLast
      ? this.withScreen(read)
      : { forTexts: read, forPatterns: read.slice(0, read.lastIndexOf('\n') + 1 || undefined) };
    for (const one of open)
      await this.search(one, typeof one === 'string' ? forTexts : this.asLines(forPatterns), signal);
    this.carryOver(read);
  }

  /** A text may be a prompt, or stand anywhere on a screen. A pattern goes by the rows that are new to its caller. */
  private withScreen(read: string): { forTexts: string; forPatterns: string } {
    const { transcript, caller } = this;
    const pending = read + this.pastOld(transcript.pendingText(), false);
    const rows = this.newRows();
    return {
      forTexts: pending + (rows.join('\n') || transcript.lastPrompt()),
      forPatterns: [pending, ...transcript.unseenBy(caller, rows)].join('\n'),
    };
  }

  private pastOld(text: string, isFinal: boolean): string {
    const { old } = this;
    let length = 0;
    while (length < text.length && text[length] === old.text[length]) length++;
    if (isFinal) old.text = length === text.length ? old.text.slice(length) : '';
    return text.slice(length);
  }

  /** A row that has once been gone is new when it comes back. */
  private newRows(): string[] {
    const rows = this.transcript.fullScreenRows();
    const { old } = this;
    old.rows = new Set(rows.filter((row) => old.rows.has(row)));
    return rows.filter((row) => !row || !old.rows.has(row));
  }

  private carryOver(read: string): void {
    const from = read.lastIndexOf('\n', read.length - this.overlap - 1) + 1;
    let passed = read.slice(0, from);
    this.carried = read.slice(from).slice(-MAX_CARRIED);
    this.echoes = this.echoes.filter(({ text }) => {
      const hasPassed = passed.includes(text);
      passed = passed.replace(text, '');
      return !hasPassed;
    });
  }

  /** No line follows the last line end, not even an empty one. */
  private asLines(text: string): string {
    const { screen, monitor } = this.terminal;
    if (text.endsWith('\n')) return text.slice(0, -1);
    return text && monitor.state.type === 'running' && !screen.display.alternate ? text + UNFINISHED : text;
  }

  private async search(
    wanted: Wanted,
    text: string,
    signal?: AbortSignal,
    echoes = this.echoes,
  ): Promise<void> {
    const isText = typeof wanted === 'string';
    const done = isText
      ? { output: text.includes(wanted) ? wanted : undefined }
      : await boundedMatch(wanted, text, signal);
    if ('failure' in done) return void this.found.set(wanted, done);
    const output = done.output?.replace(UNFINISHED, '');
    if (output === undefined || !text) return;
    const echo = echoes.find((one) => output && one.text.includes(output) && !(isText && one.isAtScreen));
    if (!echo) return void this.found.set(wanted, { output });
    const shown = echo.isOnLine && !echo.isAtScreen && !text.includes(echo.text) ? output : echo.text;
    const rest = text[echo.isAtScreen ? 'replaceAll' : 'replace'](shown, '');
    await this.search(
      wanted,
      rest,
      signal,
      echoes.filter((one) => one !== echo),
    );
  }
}
