/** The caller's `prompt` says which line is the reader's prompt. No guess overrules it. */
import { createContext, Script } from 'node:vm';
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
  private readonly script = new Script('forms.some((form) => pattern.test(form))');
  private readonly context: Record<string, unknown>;
  private last = { line: '', matches: false };

  constructor(readonly source: string) {
    const { source: body, flags } = patternOf(source);
    this.context = createContext({ pattern: new RegExp(`(?:${body})\\s*$`, flags) });
  }

  /** The match has to reach the cursor. A blank after the prompt counts only if the pattern has it. */
  matches(beforeCursor: string): boolean {
    const line = beforeCursor.slice(-LONGEST_LINE);
    if (this.isTooCostly || !line.trim()) return false;
    try {
      this.context.forms = [line, line.trimEnd()];
      if (line !== this.last.line)
        this.last = { line, matches: this.script.runInContext(this.context, { timeout: LIMIT_MS }) };
      return this.last.matches;
    } catch {
      this.isTooCostly = true;
      return false;
    }
  }
}

function atDeclared({ view: { beforeCursor }, turn }: Observation, guess: Reading | undefined): Reading {
  const line = beforeCursor.trimEnd();
  const known = turn.prompts.filter((prompt) => line.endsWith(prompt));
  const { kind, isMarked } = { ...guess?.situation } as Partial<CommandPrompt>;
  // Either takes lines too. One has a status, and the other gets no end-of-file.
  if (guess && (isMarked || kind === 'continuation'))
    return { ...guess, situation: { ...(guess.situation as CommandPrompt), isDeclared: true } };
  const length = Math.max(...known.map((prompt) => prompt.length), 0) || line.length;
  const outputBefore = outputBeforeIn(line, length);
  const prompt = tailOf(line.slice(outputBefore.length));
  return {
    situation: { kind: 'command', prompt, outputBefore, trust: 'sure', isDeclared: true },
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
