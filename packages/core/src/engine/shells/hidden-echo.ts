/** What a shell prints while it takes a line of shuck's own. None of that is shown, but for what has nothing to do with it. */
import ansiRegex from 'ansi-regex';
import { isCshComplaint } from '../../launch/typed-hooks.js';
import { splitUnfinished } from '../../screen/sequences.js';
import type { View } from '../../screen/view.js';

/** Modes have to stay in step, and a shell may wait for the terminal to say what it is. */
const STILL_COUNTS = /\x1b\[\?[\d;]+[hl]|\x1b\[[>=]?0?c/g;
const CONTROL_STRING = /\x1b[\]Pk_][^\x07\x1b]*(?:\x07|\x1b\\)?/g;
/** A line that shares so many characters in a row with what was typed is a part of its echo. */
const TELLING_LENGTH = 10;

const squeezed = (text: string): string => text.replace(/\^\[\[[\d;?]*[~Rc]|[\s\p{Cc}]/gu, '');
/** A prompt may hold the time, or a status. */
const shapeOf = (line: string): string => squeezed(line).replace(/\d+/g, '0');

/** What a line shows in the end, where its parts were drawn over each other. */
const lastDrawn = (line: string): string => line.split('\r').findLast((part) => part.trim()) ?? '';

export class HiddenEcho {
  text = '';
  private readonly typed: string[] = [];
  private unfinished = '';

  /** `view` is the screen as it stands, and stays, with the prompt at which the line is typed. */
  constructor(
    private readonly view: View,
    private readonly outputBefore: string,
    /** Its editor takes a bracketed paste, and turns that off while a line runs. */
    readonly isPasted: boolean,
  ) {}

  expect(line: string): void {
    this.typed.push(squeezed(line));
  }

  /** Takes output, and returns the sequences in it that the screen must get all the same. */
  add(output: string): string {
    const [whole, unfinished] = splitUnfinished(this.unfinished + output);
    this.text += output;
    this.unfinished = unfinished;
    return whole.match(STILL_COUNTS)?.join('') ?? '';
  }

  /** The whole of what was typed has been echoed, and the same prompt stands there again. */
  get isBackAtPrompt(): boolean {
    const { lines, last } = this.split();
    return (
      this.isPrompt(last) &&
      squeezed(lines.join('')).includes(this.typed.at(-1)?.slice(-TELLING_LENGTH) ?? '')
    );
  }

  /** For when a new prompt is next: what takes the old one off the screen, and shows what was printed meanwhile. */
  inPlaceOfPrompt(cols: number): string {
    const { others, promptLines, last } = this.sort();
    // A shell marks and pads a line that it takes for unfinished, and dash prints a prompt for each line that it reads.
    const isOutput =
      /\w\w/.test(last.replaceAll(this.prompt, '')) && !this.isPrompt(last) && !this.isPart(last);
    return this.replacing(promptLines, others, cols) + (isOutput ? last : '');
  }

  /** For when none is: the screen stays as it is, unless something else was printed. */
  ifAnyOutput(cols: number): string {
    const { others, promptLines, last } = this.sort();
    const rest = this.isPart(last) ? '' : last;
    if (others.length === 0 && (!rest || this.isPrompt(rest))) return '';
    return this.isPrompt(rest)
      ? this.replacing(promptLines, [...others, ...promptLines], cols) + rest
      : `${['', ...others].join('\r\n')}\r\n${rest}`;
  }

  private get prompt(): string {
    return this.view.beforeCursor.slice(this.outputBefore.length).trim();
  }

  private isPrompt(line: string): boolean {
    return [this.prompt, this.view.line.slice(this.outputBefore.length)].map(shapeOf).includes(shapeOf(line));
  }

  private isPart(line: string): boolean {
    const text = squeezed(line);
    for (let at = 0; at + TELLING_LENGTH <= text.length; at++)
      if (this.typed.some((typed) => typed.includes(text.slice(at, at + TELLING_LENGTH)))) return true;
    return false;
  }

  /** An editor that wraps by itself leaves a short first or last row, and one that redraws leaves scraps of any length. */
  private withoutEcho(lines: string[]): string[] {
    const isPart = lines.map((line) => this.isPart(line));
    let isEditing = this.isPasted;
    const isEdited = this.text.split('\n').map((raw) => {
      const state = raw.match(/\x1b\[\?2004[hl]/g)?.at(-1);
      isEditing = state ? state.endsWith('h') : isEditing;
      return isEditing;
    });
    return lines.filter((line, at) => {
      const text = squeezed(line.replace(this.prompt, ''));
      const isScrapOf = (typed: string): boolean =>
        Boolean(
          (isEdited[at] && typed.includes(text)) ||
            (isPart[at + 1] && typed.startsWith(text)) ||
            (isPart[at - 1] && typed.endsWith(text)),
        );
      return !isPart[at] && text !== '' && !this.typed.some(isScrapOf);
    });
  }

  /** The whole lines that are neither the echo nor the prompt, and the lines of the prompt that stand above its last. */
  private sort(): { others: string[]; promptLines: string[]; last: string } {
    const { lines, last } = this.split();
    const printed = this.withoutEcho(lines)
      .map(lastDrawn)
      .filter((line) => !this.isPrompt(line) && !isCshComplaint(line) && !/^\s*[%#⏎]\s*$/.test(line));
    const shapes = new Set(printed.map(shapeOf));
    const above = this.view.above.split('\n').slice(0, -1);
    const top = above.findLastIndex((line) => !shapes.has(shapeOf(line)) || !/[^\d\s]/.test(line)) + 1;
    const startsBlank = above[top - 1] === '' && lines.some((line) => !squeezed(line));
    const promptLines = above.slice(startsBlank ? top - 1 : top);
    const ofPrompt = new Set(promptLines.map(shapeOf));
    return { others: printed.filter((line) => !ofPrompt.has(shapeOf(line))), promptLines, last };
  }

  private replacing(promptLines: string[], lines: string[], cols: number): string {
    const rowsOf = (line: string): number => Math.max(Math.ceil([...line].length / cols), 1);
    const rows = [...promptLines, this.view.line].reduce((sum, line) => sum + rowsOf(line), -1);
    const erase = rows > 0 ? `\r\x1b[${rows}A\x1b[J` : '\r\x1b[K';
    return erase + this.outputBefore + lines.map((line) => `${line}\r\n`).join('');
  }

  private split(): { lines: string[]; last: string } {
    const lines = this.text.replace(CONTROL_STRING, '').replace(ansiRegex(), '').split('\n');
    return { last: lastDrawn(lines.pop() ?? ''), lines };
  }
}
