/** The caller's `prompt` says which line is the reader's prompt. No guess overrules it. */
import { createContext, Script } from 'node:vm';
import { FIRMWARE_PROMPT } from '../../programs/devices.js';
import { SHELL_PROMPTS } from '../../programs/shell-prompts.js';
import { patternOf, tailOf } from '../../text.js';
import { question } from './rule-helpers.js';
import type { CommandPrompt, Observation, Reading } from './situation.js';
import { outputBeforeIn } from './wording.js';

const LONGEST_LINE = 500;
/** A pattern may take for ever, and every terminal shares this thread. */
const LIMIT_MS = 250;

export class DeclaredPrompt {
  /** It has been given up, and matches nothing any more. */
  isTooCostly = false;
  private readonly script = new Script('(pattern.exec(line) ?? pattern.exec(line.trimEnd()))?.[0].trimEnd()');
  private readonly context: Record<string, unknown>;
  private last: { line: string; match?: string } = { line: '' };

  constructor(readonly source: string) {
    const { source: body, flags } = patternOf(source);
    this.context = createContext({ pattern: new RegExp(`(?:${body})\\s*$`, flags) });
  }

  /** The match has to reach the cursor. A blank after the prompt counts only if the pattern has it. */
  matchIn(beforeCursor: string): string | undefined {
    const line = beforeCursor.slice(-LONGEST_LINE);
    if (this.isTooCostly || !line.trim()) return undefined;
    try {
      this.context.line = line;
      if (line !== this.last.line)
        this.last = { line, match: this.script.runInContext(this.context, { timeout: LIMIT_MS }) };
      return this.last.match;
    } catch {
      this.isTooCostly = true;
      return undefined;
    }
  }

  matches(beforeCursor: string): boolean {
    return this.matchIn(beforeCursor) !== undefined;
  }
}

/** A pattern may fit only the end of a prompt. But what no earlier prompt has started with is output that lacks a newline. */
function lengthOfNew(line: string, match: string, earlier: string[]): number {
  const before = line.slice(0, line.length - match.length);
  const isOutput =
    /\p{L}/u.test(match) &&
    earlier.length > 0 &&
    !earlier.some((prompt) => prompt.startsWith(before.slice(0, 3)));
  return isOutput ? match.length : line.length;
}

const isShells = (prompt: string): boolean =>
  !FIRMWARE_PROMPT.test(prompt) &&
  (/^#$|[$%]$/.test(prompt) || SHELL_PROMPTS.some((form) => form.test(prompt)));

function atDeclared(
  { view: { beforeCursor }, turn, declared }: Observation,
  guess: Reading | undefined,
): Reading {
  const line = beforeCursor.trimEnd();
  const known = turn.prompts.filter((prompt) => line.endsWith(prompt));
  const { kind, isMarked } = { ...guess?.situation } as Partial<CommandPrompt>;
  // Either takes lines too. One has a status, and the other gets no end-of-file.
  if (guess && (isMarked || kind === 'continuation'))
    return { ...guess, situation: { ...(guess.situation as CommandPrompt), isDeclared: true } };
  const length =
    Math.max(...known.map((prompt) => prompt.length), 0) ||
    lengthOfNew(line, declared?.matchIn(beforeCursor) ?? '', turn.prompts);
  const outputBefore = outputBeforeIn(line, length);
  const prompt = tailOf(line.slice(outputBefore.length));
  return {
    situation: {
      kind: 'command',
      prompt,
      outputBefore,
      trust: 'sure',
      isDeclared: true,
      isDevices: !isShells(prompt),
    },
    confidence: known.length > 0 ? 'certain' : 'clear',
  };
}

/** What becomes of a guess once a prompt is declared. Any other prompt is a question, and nothing is a filter. */
export function withDeclared(guess: Reading | undefined, seen: Observation): Reading | undefined {
  if (seen.declared?.matches(seen.view.beforeCursor)) return atDeclared(seen, guess);
  const situation = guess?.situation;
  if (situation?.kind === 'filter')
    return seen.evidence.state === 'reading' ? question('', 'none') : undefined;
  if (situation?.kind !== 'command' || situation.isMarked || situation.wakes) return guess;
  return question(situation.prompt, guess?.confidence === 'none' ? 'none' : 'weak');
}
