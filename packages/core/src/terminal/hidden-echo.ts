/** What a shell prints while it takes a line of shuck's own. None of that is shown, but for what has nothing to do with it. */
import ansiRegex from 'ansi-regex';
import { splitUnfinished } from '../screen/sequences.js';
import type { View } from '../screen/view.js';

/** Modes have to stay in step, and a shell may wait for the terminal to say what it is. */
const STILL_COUNTS = /\x1b\[\?[\d;]+[hl]|\x1b\[[>=]?0?c/g;
const CONTROL_STRING = /\x1b[\]Pk_][^\x07\x1b]*(?:\x07|\x1b\\)?/g;
/** A line that shares so many characters in a row with what was typed is a part of its echo. */
const TELLING_LENGTH = 10;

const squeezed = (text: string): string => text.replace(/\^\[\[[\d;?]*[~Rc]|[\s\p{Cc}]/gu, '');
/** A prompt may hold the time, or a status. */
const shapeOf = (line: string): string => squeezed(line).replace(/\d+/g, '0');

function isEchoOf(typed: string, line: string): boolean {
  const text = squeezed(line);
  if (typed.includes(text)) return true;
  for (let at = 0; at + TELLING_LENGTH <= text.length; at++)
    if (typed.includes(text.slice(at, at + TELLING_LENGTH))) return true;
  return false;
}

export class HiddenEcho {
  text = '';
  private typed = '';
  private unfinished = '';

  /** `view` is the screen as it stands, and stays, with the prompt at which the line is typed. */
  constructor(
    private readonly view: View,
    private readonly lead: string,
  ) {}

  expect(line: string): void {
    this.typed += squeezed(line);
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
    const lines = this.lines();
    const last =
      lines
        .pop()
        ?.split('\r')
        .findLast((part) => part.trim()) ?? '';
    const isEchoed = squeezed(lines.join('')).includes(this.typed.slice(-TELLING_LENGTH));
    return isEchoed && shapeOf(last) === shapeOf(this.view.line.slice(this.lead.length));
  }

  /** The whole lines that are neither the echo nor the prompt, and the lines of the prompt that stand above its last. */
  sort(): { others: string[]; promptLines: string[] } {
    const lines = this.lines().slice(0, -1);
    const printed = lines
      .filter((line) => !isEchoOf(this.typed, line))
      .map((line) => line.split('\r').findLast((part) => part.trim()) ?? '')
      .filter((line) => shapeOf(line) !== shapeOf(this.view.line.slice(this.lead.length)));
    const shapes = new Set(printed.map(shapeOf));
    const above = this.view.above.split('\n').slice(0, -1);
    const top = above.findLastIndex((line) => !shapes.has(shapeOf(line))) + 1;
    const startsBlank = above[top - 1] === '' && lines.some((line) => !squeezed(line));
    const promptLines = above.slice(startsBlank ? top - 1 : top);
    const ofPrompt = new Set(promptLines.map(shapeOf));
    return { others: printed.filter((line) => !ofPrompt.has(shapeOf(line))), promptLines };
  }

  /** What takes the old prompt off the screen, and puts in its place what was printed meanwhile. */
  inPlaceOfPrompt(cols: number): string {
    const { others, promptLines } = this.sort();
    const rowsOf = (line: string): number => Math.max(Math.ceil([...line].length / cols), 1);
    const rows = [...promptLines, this.view.line].reduce((sum, line) => sum + rowsOf(line), -1);
    const erase = rows > 0 ? `\r\x1b[${rows}A\x1b[J` : '\r\x1b[K';
    return erase + this.lead + others.map((line) => `${line}\r\n`).join('');
  }

  private lines(): string[] {
    return this.text.replace(CONTROL_STRING, '').replace(ansiRegex(), '').split('\n');
  }
}
