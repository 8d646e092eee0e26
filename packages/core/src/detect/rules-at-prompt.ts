/** The rules for a cursor that stands after some text. */
import { lastWords } from '../text.js';
import { ownLastWords, printedLines, question } from './clues.js';
import type { Confidence, Observation, Rule } from './situation.js';
import {
  asks,
  asksOutright,
  isBarePrompt,
  isCommandPrompt,
  isContinuation,
  promptStart,
  showsProgress,
} from './wording.js';

const LIST_ITEM = /^\s*[[(]?(?:\d+|[a-z])[\]).] /i;

/** The last line above the cursor, or the question that heads the numbered list which ends there. */
function wordsAboveList({ view, past }: Observation): string {
  if (!printedLines(past)) return '';
  const heading = view.above.split('\n').findLast((line) => line.trim() && !LIST_ITEM.test(line)) ?? '';
  return asks(heading) ? heading.trim() : lastWords(view.above);
}

/** The cursor's line, as output that lacks a newline and the prompt that follows it. */
function partsOf({ view: { line }, display, past }: Observation): {
  lead: string;
  prompt: string;
  isNew: boolean;
} {
  const start = promptStart(line, past.prompts, display.bracketedPaste ? display.beforeEditor : undefined);
  const prompt = line.slice(start).trim();
  return { lead: line.slice(0, start), prompt, isNew: !past.prompts.includes(prompt) };
}

function wordsBefore(seen: Observation): string {
  const { lead, isNew } = partsOf(seen);
  if (lead.trim()) return lead;
  return isNew ? wordsAboveList(seen) : ownLastWords(seen);
}

const continuationPrompt: Rule = {
  name: 'continuation-prompt',
  // Only a program that has shown a command prompt can be in the middle of a statement.
  read({ view: { line, beforeCursor }, modes, past }) {
    const prompt = line.trim();
    if (past.prompts.length === 0 || past.prompts.includes(prompt)) return undefined;
    if (!isContinuation(line, !printedLines(past))) return undefined;
    const indented = !modes.canonical && beforeCursor.endsWith('  ');
    return { situation: { kind: 'continuation', prompt, lead: '', indented }, confidence: 'clear' };
  },
};

const promptBelowQuestion: Rule = {
  name: 'prompt-below-question',
  // A prompt with no words only marks where the answer goes.
  read(seen) {
    const { prompt, isNew } = partsOf(seen);
    const isBare = isBarePrompt(prompt);
    if (!isBare && !(isNew && /^\W+$/.test(prompt))) return undefined;
    const words = wordsBefore(seen);
    return (isBare ? asks : asksOutright)(words) ? question(words, 'likely') : undefined;
  },
};

const commandPrompt: Rule = {
  name: 'command-prompt',
  read(seen) {
    const { lead, prompt, isNew } = partsOf(seen);
    if (!isCommandPrompt(prompt)) return undefined;
    const byForm = seen.view.line.endsWith(' ') ? 'clear' : 'weak';
    return { situation: { kind: 'command', prompt, lead }, confidence: isNew ? byForm : 'certain' };
  },
};

function confidenceInQuestion({ view: { line }, display }: Observation): Confidence {
  if (display.parked || asks(line)) return 'likely';
  return line.endsWith(' ') && !showsProgress(line) ? 'weak' : 'none';
}

const questionOnLine: Rule = {
  name: 'question-on-line',
  // Whatever else stands before a waiting cursor is taken for a question, since that is never answered unasked.
  read(seen) {
    const { line } = seen.view;
    // "[y/N]" on a line of its own belongs to the line above.
    const isOnlyChoices = /^\s*[[(][^\])]*[\])]\W*$/.test(line) || !/\p{L}/u.test(line);
    return question(line, confidenceInQuestion(seen), isOnlyChoices ? `${wordsBefore(seen)} ${line}` : line);
  },
};

export const PROMPT_RULES: Rule[] = [continuationPrompt, promptBelowQuestion, commandPrompt, questionOnLine];
