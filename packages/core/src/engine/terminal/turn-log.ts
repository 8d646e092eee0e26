import type { Evidence } from '../../os/evidence.js';
import { type Mark, outputBeforePrompt } from '../../screen/marks.js';
import type { View } from '../../screen/view.js';
import { lastWords } from '../../text.js';
import type { Actor } from '../../types.js';
import type { EnteredLine } from '../commands/line-model.js';
import { asksOutright, repeats } from '../detect/asking.js';
import {
  type CommandPrompt,
  endsInPersonsText,
  isAtPrompt,
  isIdle,
  type Observation,
  type Situation,
  type Turn,
} from '../detect/situation.js';
import { interrupts, type Key } from '../keyboard/keys.js';
import { replyIn, type Typing } from '../keyboard/typing.js';
import { asksByItself } from './ending.js';

const MAX_PROMPTS = 32;
const MAX_CALLERS = 32;
const MAX_FED = 16 * 1024 * 1024;

type Latest = Omit<Turn, 'prompts' | 'typedAt' | 'hasAsked' | 'loopHasPrompted'>;

/** Enough for the lines of a question. */
const MAX_NEWLINES = 12;

function sentBy(key: Key): Turn['sent'] {
  if (/[\r\n\x04]$/.test(key.bytes) || interrupts(key)) return 'enter';
  return key.bytes === '\x1b' ? 'escape' : 'key';
}

function statementOf({ at, statement }: EnteredLine, current: Latest, reader?: number): Latest['statement'] {
  const isUnstarted =
    at.kind === 'command' ? at.isMarked && current.marked?.marksCommands : current.statement?.isUnstarted;
  return { ...statement, reader, isUnstarted };
}

/** The prompt that would prove to be one if it came back after this. */
function promptLeftBy(typing: Typing): { prompt: string; line: string; isMarked?: boolean } | undefined {
  const opened = replyIn(typing);
  if (opened?.to.mayBePrompt) return { prompt: opened.to.mayBePrompt, line: opened.reply };
  const at = 'at' in typing && typing.at?.kind === 'command' ? typing.at : undefined;
  return at?.prompt
    ? {
        prompt: at.prompt,
        line: typing.type === 'line' ? typing.text.slice(0, 200) : '',
        isMarked: at.isMarked,
      }
    : undefined;
}

/** What `typing` changes. All else about the turn is forgotten, but for the last reply and its question. */
function changesBy(typing: Typing, current: Latest): Partial<Latest> {
  switch (typing.type) {
    case 'line':
      return { sent: 'enter', typed: typing.text, repliedTo: undefined };
    case 'reply':
      return { sent: 'enter', typed: typing.text };
    case 'text':
      return { sent: 'text', typed: current.typed + typing.text };
    case 'key':
      return {
        sent: sentBy(typing.key),
        isPasted: typing.key.isPaste,
        ...(typing.at &&
          isAtPrompt(typing.at) && { repliedTo: undefined, isIdleInterrupt: interrupts(typing.key) }),
      };
    case 'data': {
      const fed = ((current.fed ?? '') + typing.bytes.toString().toLowerCase()).slice(-MAX_FED);
      return { sent: 'data', fed, fedReader: typing.reader };
    }
    case 'end-of-file':
      if (typing.outputBefore !== undefined) return { sent: 'end-of-file', typed: '' };
      // No newline is echoed for it, so the first one is already the program's own.
      return { sent: 'end-of-file', fed: current.fed, newlines: current.fed === undefined ? 1 : 0 };
  }
}

/** What one terminal has been sent and has shown. Its terminal writes to it, whoever types, and a call adds what it reported. */
export class TurnLog {
  private current: Latest = { sent: 'nothing', printed: false, newlines: 0, typed: '' };
  private before = this.current;
  private prompts: { group: number; prompt: string; isMarked?: boolean }[] = [];
  private typedAt: { group: number; prompt: string; line: string; isMarked?: boolean }[] = [];
  /** Who was last found waiting. */
  private waiter: Pick<Evidence, 'group' | 'reader'> = { group: 0 };
  private promptingLoop = 0;
  private askingGroup: number | undefined;
  private outputAt = 0;

  constructor(private sentAt: number) {}

  /** Since the last thing sent. */
  get latest(): Readonly<Latest> {
    return this.current;
  }

  /** The process that was last found waiting. */
  get reader(): number | undefined {
    return this.waiter.reader;
  }

  get lastSentAt(): number {
    return this.sentAt;
  }

  get lastActivityAt(): number {
    return Math.max(this.sentAt, this.outputAt);
  }

  turnIn(foreground: number): Turn {
    const prompts = this.prompts.filter(({ group }) => group === foreground).map(({ prompt }) => prompt);
    const typedAt = this.typedAt.filter(({ group }) => group === foreground);
    const hasAsked = this.askingGroup === foreground;
    return {
      prompts,
      typedAt,
      hasAsked,
      loopHasPrompted: this.promptingLoop === foreground,
      ...this.current,
    };
  }

  noteOutput(text: string, now: number): void {
    const { current } = this;
    this.outputAt = now;
    current.printed = true;
    // Behind a relay, data may have answered a question before any look has seen that.
    const words = current.fed !== undefined && text.endsWith(' ') ? lastWords(text) : '';
    if (words && asksOutright(words) && !repeats(words, current.fed ?? '')) {
      this.askingGroup = this.waiter.group;
      current.askedOfData = words;
    }
    if (text) current.onlyRang = current.onlyRang !== false && text === '\x07';
    for (
      let at = text.indexOf('\n');
      at >= 0 && current.newlines < MAX_NEWLINES;
      at = text.indexOf('\n', at + 1)
    )
      current.newlines++;
  }

  /** `line` is what the cursor's line shows. */
  noteTyping(
    typing: Typing,
    entered: EnteredLine | undefined,
    actor: Actor,
    line: string,
    now: number,
  ): void {
    this.before = this.current;
    const opened = replyIn(typing);
    const current = opened
      ? { ...this.current, typed: '', repliedTo: { situation: opened.to, line } }
      : this.current;
    const { sent, typed, repliedTo } = current;
    this.current = {
      sent,
      printed: false,
      newlines: 0,
      typed,
      repliedTo,
      statement: entered && statementOf(entered, current, this.waiter.reader),
      ...changesBy(typing, current),
    };
    if (actor === 'person' && this.current.sent !== 'enter')
      this.current.beforePersonsKeys = current.beforePersonsKeys ?? line;
    if ('at' in typing && typing.at?.kind === 'command') this.notePrompt(typing.at);
    const left = promptLeftBy(typing);
    if (left)
      this.typedAt = [
        ...this.typedAt.filter(({ prompt }) => prompt !== left.prompt).slice(-MAX_PROMPTS),
        { ...left, group: this.waiter.group },
      ];
    this.sentAt = now;
  }

  /** `line` is the cursor's line, up to the cursor. */
  noteMark(mark: Mark, line: string): void {
    const { current } = this;
    if (mark.type !== 'ready') current.statement &&= { ...current.statement, isUnstarted: false };
    if (mark.type === 'prompt') {
      const { report } = mark;
      if (report) this.forgetUnmarked();
      current.restingAt = undefined;
      current.marked = {
        atStart: outputBeforePrompt(mark, line),
        isOwn: report !== undefined,
        marksCommands: report?.marksCommands ?? true,
      };
    } else
      current.marked =
        mark.type === 'ready' && current.marked ? { ...current.marked, atEnd: line } : undefined;
  }

  /** All of this reply has arrived. It may have been the last that its question took, which has then gone from the cursor. */
  noteReadBack(reply: string, { line, beforeCursor }: View): void {
    const row = beforeCursor.replace(/^\W/, '');
    if (row.endsWith(reply) || (row.trim() && reply.endsWith(row))) this.current.lineWithReply = line;
  }

  /** A call has returned, and has told its caller of this wait, or of none. */
  noteReported(situation: Situation | undefined, caller: string): void {
    const { reported, reportedTo = [] } = this.current;
    const isSame = situation && ('prompt' in situation ? situation.prompt : undefined) === reported?.prompt;
    this.current.reportedTo = isSame
      ? [...reportedTo.filter((other) => other !== caller).slice(-MAX_CALLERS), caller]
      : [caller];
    this.current.isWaitReported = situation !== undefined;
    this.current.reported =
      situation?.kind === 'question' || situation?.kind === 'password' ? situation : undefined;
  }

  /** The last thing sent was taken back unread. */
  noteWithdrawn(): void {
    const { printed, newlines } = this.current;
    const before = this.before;
    this.current = {
      ...before,
      printed: before.printed || printed,
      newlines: before.newlines + (printed ? newlines : 0),
    };
  }

  notePageTurned(now: number): void {
    this.sentAt = now;
  }

  /** What was taken for a prompt may be none. */
  forgetPrompt(): void {
    this.current.restingAt = undefined;
  }

  /** The program will redraw as it does after a key. */
  noteResize(isFullScreen: boolean, now: number): void {
    this.sentAt = now;
    if (isFullScreen) this.current.printed = false;
  }

  noteWaiting(situation: Situation, seen: Observation): void {
    const { evidence, modes, view } = seen;
    const { group, reader, state, inferred } = evidence;
    this.waiter = { group, reader };
    if (endsInPersonsText(this.current, view.line)) return;
    const isSurelyLoop = state === 'watching' && !(inferred && modes.canonical);
    if (situation.kind !== 'filter' && !isIdle(situation) && isSurelyLoop) this.promptingLoop = group;
    const isRelaysOwn = seen.reader.isRemoteRelay && asksByItself(seen);
    if ('prompt' in situation && situation.prompt && !isIdle(situation) && !isRelaysOwn)
      this.askingGroup = group;
    if (!isAtPrompt(situation)) return;
    this.current.restingAt = situation;
    this.notePrompt(situation);
  }

  /** A shell's `read` is in the shell's own process group. If a later command asks the same, no prompt has come back. */
  private forgetUnmarked(): void {
    this.prompts = this.prompts.filter(({ isMarked }) => isMarked);
    this.typedAt = this.typedAt.filter(({ isMarked }) => isMarked);
  }

  private notePrompt({ kind, prompt, isMarked }: CommandPrompt): void {
    if (kind !== 'command' || !prompt) return;
    const { group } = this.waiter;
    const others = this.prompts.filter((known) => known.group !== group || known.prompt !== prompt);
    this.prompts = [...others.slice(-MAX_PROMPTS), { group, prompt, isMarked }];
  }
}

export type TurnView = Pick<TurnLog, 'latest' | 'lastSentAt' | 'lastActivityAt' | 'noteReported'>;
