/**
 * The line at a terminal's prompt, whether it comes whole, as keys or as a paste. The policy previews what a typing would
 * enter. The terminal commits it, and all who follow commands get that one result.
 */

import type { Modes } from '../../os/device.js';
import type { Screen } from '../../screen/screen.js';
import type { Action } from '../../script/steps.js';
import type { Actor } from '../../types.js';
import {
  type CommandPrompt,
  isBetweenStatements,
  promptOf,
  type Situation,
  type Turn,
} from '../detect/situation.js';
import { afterEditing } from '../keyboard/editing.js';
import { asPaste } from '../keyboard/encode.js';
import { type Strokes, strokesOf, type Typing } from '../keyboard/typing.js';

/** The policy reads no more than this, and asks about the rest. */
const MAX_LENGTH = 1024 * 1024 + 1;
/** Ctrl+O enters a line in bash and zsh. */
const ENTER = /\r\n?|[\n\x0f]/;
const CANCEL = '\x03';
const PASTE = /\x1b\[200~(.*?)\x1b\[201~/s;
/** Keys such as Up and Tab put text on the line that only the screen shows. */
const RECALLS = /[\x00-\x07\t\x0b\x0c\x0e-\x14\x16-\x1f]/;
const UP_TO_PROMPT = /^.*?[$#%>❯] /;

/** In the place of a caller. */
export const PERSON = 'a person';

/** In the place of the caller whose statement the policy has broken off. */
export const NOBODY = 'nobody';

export interface Preview {
  /** With all that stands on the line already. Where several lines are entered at once, it has them all. */
  text: string;
  /** Otherwise a key makes the reader put text there that nothing has shown. */
  isKnown: boolean;
  /** Absent for a question, a screen or a busy program. */
  at?: CommandPrompt;
  /** The lines of the statement that it continues. */
  earlier: string;
  /** The prompt at which those began. */
  firstPrompt?: string;
  /** Another text that it may amount to. */
  guess?: string;
}

/** The policy's word on a line. Its text may go on past the line, to the end of the statement. */
export interface Admission {
  text: string;
  caller: string;
  decision: 'allowed' | 'approved';
}

export interface EnteredLine {
  text: string;
  at: CommandPrompt;
  /** The line with those that it continues, and the prompt of the first. */
  statement: { text: string; prompt: string };
  admission?: Admission;
}

interface Surroundings {
  screen: Screen;
  modes(): Modes;
  turn(): Pick<Turn, 'restingAt' | 'marked' | 'newlines'>;
}

export class LineModel {
  /** It goes with the next line that is entered. */
  admission: Admission | undefined;
  /** A line of shuck's own, and what stands for it in the policy and in a script. */
  alias: { line: string; text: string; action: Action } | undefined;
  /** The caller whose call is on the terminal. */
  caller = '';
  /** Who has typed what stands on the line, and who has entered the last one. Absent for text that nobody meant to leave. */
  readonly typists: {
    ofKeys?: string;
    ofLastLine?: string;
    /** The other callers that know of the transaction which that line has left open. */
    told?: string[];
  } = {};
  /** All that was typed since the last Enter. */
  private keys = '';
  /** The prompt at which the first of them was pressed. */
  private keysAt: CommandPrompt | undefined;
  private statement = { text: '', prompt: '' };

  constructor(private readonly terminal: Surroundings) {}

  get isEmpty(): boolean {
    return this.keys === '';
  }

  /** What stands on the line, as a reader with no editor has it. */
  get typed(): string {
    return afterEditing('', this.keys, MAX_LENGTH);
  }

  /** The cursor's line ends in keys that were pressed at a prompt, and that no Enter has followed. */
  isUnenteredIn(shown: string): boolean {
    const last = this.keys.slice(this.keys.lastIndexOf('\n') + 1);
    const typed = afterEditing('', last, MAX_LENGTH).trim();
    return this.keysAt !== undefined && typed !== '' && shown.endsWith(typed);
  }

  hasTextAt(at: CommandPrompt): boolean {
    return Boolean(this.standingAt(at)?.trim());
  }

  /** At a prompt or a question, the keys up to their first Enter, since only the next look can tell what reads the rest. Elsewhere, all. */
  firstLineOf(keys: string, at?: Situation): string {
    const enter = /\r\n?|\n/.exec(keys);
    const isAtPrompt = at
      ? promptOf(at) || 'question' in at
      : this.promptFor(at) && !this.terminal.screen.display.alternate;
    return enter && isAtPrompt && !PASTE.test(keys) ? keys.slice(0, enter.index + enter[0].length) : keys;
  }

  /** Nothing if these strokes enter no line. A password is none. */
  preview(strokes: Strokes): Preview | undefined {
    const isSecret = strokes.at?.kind === 'password';
    const lines = this.split(strokes).slice(Number(isSecret), -1);
    if (lines.length === 0) return undefined;
    const added = lines.join('\n');
    return isSecret ? { text: added, isKnown: true, earlier: '' } : this.previewOf(added, strokes);
  }

  /** For each thing typed, before it is written. Gives the line that it enters at a prompt. */
  commit(typing: Typing, actor: Actor): EnteredLine | undefined {
    const strokes = strokesOf(typing);
    const [first = '', ...others] = this.split(strokes);
    const isTyped = typing.type === 'line' || typing.type === 'key' || typing.type === 'end-of-file';
    const mayBeCommand = isTyped && strokes.at?.kind !== 'password';
    const entered =
      others.length > 0 && mayBeCommand
        ? this.enter(typing.type === 'line' ? typing.text : first, strokes)
        : undefined;
    const left = others.at(-1) ?? first;
    const isCancelled = left.includes(CANCEL) || typing.type === 'end-of-file';
    this.typists.ofKeys = actor === 'person' ? PERSON : this.caller;
    if (others.length > 0 || isCancelled) {
      Object.assign(this, { keys: '', keysAt: undefined, admission: undefined });
      Object.assign(this.typists, { ofLastLine: this.typists.ofKeys, told: undefined });
    } else if (!mayBeCommand) this.keysAt = undefined;
    else if (!this.keysAt || this.wereTaken) this.beginAt(this.promptFor(strokes.at));
    if (typing.type !== 'end-of-file')
      this.keys = (this.keys + left.slice(left.lastIndexOf(CANCEL) + 1)).slice(0, MAX_LENGTH);
    return entered;
  }

  /** A line has not been entered, and this much of it may still stand. */
  noteLoss(left: string): void {
    this.keys = left.replaceAll('\n', ' ').slice(0, MAX_LENGTH);
    this.admission = undefined;
    this.typists.ofKeys = undefined;
  }

  /** The rest of the statement has been refused, so no caller's next line is meant to go on with it. */
  disown(): void {
    Object.assign(this.typists, { ofKeys: undefined, ofLastLine: NOBODY });
  }

  /** The shell itself has put this on the line, as after zsh's `print -z`. */
  notePrefilled(text: string): void {
    this.noteLoss(text);
    this.keysAt = { kind: 'command', prompt: '', outputBefore: '', trust: 'sure', isMarked: true };
  }

  /** The lines that these strokes end, and last what they leave standing. A paste's line ends enter nothing. */
  private split({ strokes, isText, isPaste }: Strokes): string[] {
    const { screen, modes } = this.terminal;
    // A reader with no editor runs a half line at end-of-file.
    const isPushed = strokes.includes('\x04') && (this.keys + strokes).length > 1 && modes().canonical;
    const keys = isPushed ? strokes.replaceAll('\x04', '\r') : strokes;
    if (isText || !screen.display.bracketedPaste) return keys.split(ENTER);
    const lines = [''];
    for (const [index, part] of (isPaste ? asPaste(keys) : keys).split(PASTE).entries()) {
      const isPasted = index % 2 === 1;
      const [first, ...others] = isPasted
        ? [part.replace(/\r\n?/g, '\n').replaceAll('\t', ' ')]
        : part.split(ENTER);
      lines.push(`${lines.pop()}${first}`);
      for (const line of others) lines.push(line);
    }
    return lines;
  }

  /** A person's keys come with no verdict, so their prompt is the last one that was seen or marked. */
  private promptFor(at: Situation | undefined): CommandPrompt | undefined {
    if (at) return promptOf(at);
    const { restingAt, marked } = this.terminal.turn();
    const prompt = marked?.atEnd?.trim() ?? '';
    return (
      restingAt ?? (marked && { kind: 'command', prompt, outputBefore: '', trust: 'sure', isMarked: true })
    );
  }

  /** Keys from before this prompt went to another reader, but for those that its line shows. */
  beginAt(at: CommandPrompt | undefined): void {
    const standing = at && this.standingAt(at);
    if (standing !== undefined) [this.keys, this.keysAt] = [standing, at];
  }

  private previewOf(typed: string, { at: situation, isText }: Strokes): Preview {
    const added = typed === this.alias?.line ? this.alias.text : typed;
    const edited = (before: string): string =>
      isText ? before + added : afterEditing(before, added, MAX_LENGTH);
    const at = (isText && situation && promptOf(situation)) || this.keysAt || this.promptFor(situation);
    if (!at) {
      const guess = this.isEmpty ? undefined : this.row.replace(UP_TO_PROMPT, '') + added;
      return { text: edited(this.typed), isKnown: true, earlier: '', guess };
    }
    const standing = this.standingAt(at);
    const isKnown = standing !== undefined && (isText === true || !RECALLS.test(added));
    const { text: earlier = '', prompt: firstPrompt } = isBetweenStatements(at) ? {} : this.statement;
    const text = isKnown ? edited(standing) : (standing ?? this.row) + added;
    return { text, isKnown, at, earlier, ...(firstPrompt && { firstPrompt }) };
  }

  private enter(added: string, strokes: Strokes): EnteredLine | undefined {
    const { at, earlier, ...preview } = this.previewOf(added, strokes);
    const { admission } = this;
    const isCancelled = !strokes.isText && added.includes(CANCEL);
    if (!at || (!admission && (isCancelled || this.hasLeft(at, strokes)))) return undefined;
    const text = preview.isKnown ? preview.text : afterEditing('', preview.text, MAX_LENGTH);
    this.statement = earlier
      ? { text: `${earlier}\n${text}`.slice(-MAX_LENGTH), prompt: this.statement.prompt }
      : { text, prompt: at.prompt };
    return { text, at, statement: this.statement, admission };
  }

  /** An earlier key may have started something by itself, as Ctrl+R does with fzf. */
  private hasLeft({ prompt }: CommandPrompt, { at }: Strokes): boolean {
    if (this.isEmpty || (at && promptOf(at))) return false;
    const { screen, turn } = this.terminal;
    const hasScrolled = turn().newlines > 0 && !this.keys.includes('\n');
    return (screen.display.alternate || hasScrolled) && !(prompt && this.row.includes(prompt));
  }

  /** The reader has acted on the keys without an Enter, and shows a new, empty prompt. */
  private get wereTaken(): boolean {
    const { turn, modes } = this.terminal;
    const mayBe = turn().newlines > 0 && !this.keys.includes('\n') && this.row.trim() === this.keysAt?.prompt;
    return mayBe && !modes().canonical;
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

  /** Only the screen tells that after a key that recalls, and after keys that were typed ahead. */
  private standingAt(at: CommandPrompt): string | undefined {
    if (this.isEmpty || this.wereTaken) return '';
    if (this.keysAt && !RECALLS.test(this.keys)) return this.typed;
    const { row } = this;
    const prompt = [this.keysAt, at].find((one) => one?.prompt && row.includes(one.prompt))?.prompt;
    return prompt && row.slice(row.indexOf(prompt) + prompt.length).trimStart();
  }
}
