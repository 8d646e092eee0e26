/** The text that something about to be typed would enter, with all that stands on its line and in its statement already. */
import { type CommandPrompt, promptOf, type Situation } from '../detect/situation.js';
import type { Reader } from '../policy/judge.js';
import { profileOf } from '../programs/profile.js';
import { SQL_PROMPT } from '../programs/prompts.js';
import { RECALLS } from '../terminal/entered-lines.js';
import { keystrokesOf, type Typing } from '../terminal/events.js';
import { afterEditing } from '../terminal/keys.js';
import type { Terminal } from '../terminal/terminal.js';

/** The judge reads no more than this, and asks about the rest. */
const MAX_LENGTH = 1024 * 1024 + 1;
/** Ctrl+O enters a line in bash and zsh. */
const ENTER = /\r\n?|[\n\x0f]/;
const UP_TO_ENTER = /^.*[\r\n\x0f\x03]/s;
const UP_TO_PROMPT = /^.*?[$#%>❯] /;

/** What is about to be typed. `strokes` has a return wherever it presses Enter. */
export interface Strokes {
  strokes: string;
  at?: Situation;
  /** A paste or a whole line, in which a tab or an escape is text and no key. */
  isText?: boolean;
}

export interface Entering {
  /** With the earlier lines of its statement. Absent if nothing says what it is. */
  statement?: string;
  /** Without them. */
  line: string;
  reader: Reader;
  /** Another text that it may amount to. */
  guess?: string;
  isContinued: boolean;
  /** Its prompt is surely one for commands. Any other may turn out to take a password. */
  isProven?: boolean;
  /** It answers a question or a menu. */
  isReply?: boolean;
  takesSql?: boolean;
}

export class PendingLine {
  private keys = '';
  /** The prompt at which the first of the keys was pressed. */
  private keysAt: CommandPrompt | undefined;
  private statement = '';

  constructor(private readonly terminal: Terminal) {
    terminal.listen({
      onTyping: (typing) => this.follow(typing),
      onLine: ({ text, at }) => {
        this.statement = (at.kind === 'continuation' ? `${this.statement}\n${text}` : text).slice(
          0,
          MAX_LENGTH,
        );
      },
    });
  }

  get isEmpty(): boolean {
    return this.keys === '';
  }

  /** What was typed since the last Enter, as a reader with no editor has it. */
  get typed(): string {
    return afterEditing('', this.keys, MAX_LENGTH);
  }

  /** Nothing if these strokes enter no line. */
  enteredBy({ strokes, at, isText }: Strokes): Entering | undefined {
    const lines = this.linesEndedBy(strokes);
    const isSecret = at?.kind === 'password';
    if (lines.length <= Number(isSecret)) return undefined;
    const added = lines.slice(Number(isSecret)).join('\n');
    const edited = (before: string): string =>
      isText ? before + added : afterEditing(before, added, MAX_LENGTH);
    const prompt = (at && promptOf(at)) ?? this.keysAt;
    if (isSecret) return { statement: added, line: added, reader: 'reply', isContinued: false };
    if (prompt) {
      const before = !isText && RECALLS.test(added) ? undefined : this.standingAt(prompt);
      return this.enteringAt(prompt, before === undefined ? undefined : edited(before), added);
    }
    const line = edited(this.typed);
    const guess = this.keys ? this.row.replace(UP_TO_PROMPT, '') + added : undefined;
    return {
      statement: line,
      line,
      reader: 'reply',
      guess,
      isContinued: false,
      isReply: at !== undefined && 'question' in at,
    };
  }

  /** A reader with no editor runs a half line at end-of-file. */
  private linesEndedBy(strokes: string): string[] {
    const isPushed =
      strokes.includes('\x04') && (this.keys + strokes).length > 1 && this.terminal.modes.canonical;
    return (isPushed ? strokes.replaceAll('\x04', '\r') : strokes).split(ENTER).slice(0, -1);
  }

  private enteringAt(
    { kind, trust, prompt }: CommandPrompt,
    line: string | undefined,
    added: string,
  ): Entering {
    const { top } = this.terminal.shells.layers;
    const isContinued = kind === 'continuation';
    const isProven = isContinued || trust === 'sure';
    const shell = top?.hooks?.dialect === 'fish' || top?.name === 'fish' ? 'fish' : 'shell';
    const reader = isProven && top?.isShell ? shell : 'other';
    const takesSql = reader === 'other' && (SQL_PROMPT.test(prompt) || profileOf(top?.name).takesSql);
    // In a transaction, the statements that were ended have run.
    const earlier = takesSql
      ? this.statement.replace(/^.*;\s*$/s, '').replace(/^.*; *\n/s, '')
      : this.statement;
    const about = {
      reader,
      isContinued: isContinued && earlier !== '',
      isProven,
      takesSql,
      isReply: !isProven,
    } as const;
    if (line === undefined) return { ...about, line: this.row + added };
    return { ...about, statement: about.isContinued ? `${earlier}\n${line}` : line, line };
  }

  /** The cursor's line, without a prompt on its right. */
  private get row(): string {
    const { screen } = this.terminal;
    const { line, beforeCursor } = screen.view();
    const { before, after } = screen.display.alternate
      ? screen.aroundCursor()
      : { before: beforeCursor, after: line.slice(beforeCursor.length) };
    return before + after.replace(/ {3}.*| +$/s, '');
  }

  /** Keys such as Up and Tab put text there that only the screen shows, and so do keys that were typed ahead. */
  private standingAt(at: CommandPrompt): string | undefined {
    if (this.isEmpty || (this.keysAt && !RECALLS.test(this.keys))) return this.typed;
    const { row } = this;
    const prompt = [this.keysAt, at].find((one) => one?.prompt && row.includes(one.prompt))?.prompt;
    return prompt && row.slice(row.indexOf(prompt) + prompt.length).trimStart();
  }

  private follow(typing: Typing): void {
    const isPaste =
      typing.type === 'key' && typing.key.isPaste && this.terminal.screen.display.bracketedPaste;
    const isWhole = typing.type === 'line' || typing.type === 'reply' || typing.type === 'end-of-file';
    // Only the end of a filter's data can be the start of a line.
    const strokes =
      typing.type === 'data'
        ? typing.bytes.toString('utf8', Math.max(typing.bytes.lastIndexOf('\n'), 0))
        : keystrokesOf(typing);
    const ended = isPaste ? 0 : (UP_TO_ENTER.exec(strokes)?.[0].length ?? 0);
    if (isWhole || ended > 0) [this.keys, this.keysAt] = ['', undefined];
    else if (this.isEmpty && typing.type === 'key')
      this.keysAt = (typing.at && promptOf(typing.at)) ?? this.terminal.turns.latest.restingAt;
    if (isWhole) return;
    const added = isPaste ? strokes.replaceAll('\r', '\n').replaceAll('\t', ' ') : strokes.slice(ended);
    this.keys = (this.keys + added).slice(0, MAX_LENGTH);
  }
}
