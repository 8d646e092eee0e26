/** The rules for a cursor that stands after some text. */
import { LOGIN } from '../../programs/devices.js';
import { KNOWN_GREETING, KNOWN_PROMPTS } from '../../programs/prompts.js';
import { lastWords } from '../../text.js';
import { asks, asksForSecret, asksForText, asksOutright } from './asking.js';
import { followsListing } from './numbered-list.js';
import { isLineEditor, isUnderTypedLine, ownLastWords, printedLines, question } from './rule-helpers.js';
import type { Confidence, Observation, Rule } from './situation.js';
import {
  hasContinuingSign,
  isBarePrompt,
  isCommandPrompt,
  isContinuation,
  isSamePrompt,
  promptStart,
  showsProgress,
} from './wording.js';

const LIST_ITEM = /^\s*\*?[[(]?(?:\d+|[a-z])[\]).:] /i;
const LONGEST_PROMPT = 80;
/** A value that the program has put after its question, for the user to edit. */
const PREFILLED = /^(.*[:?>›»]) +([^\s[(](?:.*[^\s:?>])?)$/;

const ASKS_TO_EXIT =
  /^(?:(?:are|do|you|sure|really|want|wish|to) )*(?:exit|quit|leave)\W+y(?:es)?\W+no?\W*$/i;
const YES_BY_DEFAULT = /\[y(?:es)?\]|Y(?:es)?\/n/;

/** It tells how to use a REPL, and asks nothing, whatever its form. */
const GREETING = /\b(?:for help|to (?:quit|exit))\b[^?]*$/i;

const hasWords = (text: string): boolean => /\p{L}/u.test(text);

/** The last line above the cursor, or the question that heads the numbered list which ends there. */
function wordsAboveList({ view, turn }: Observation): string {
  if (!printedLines(turn)) return '';
  const lines = view.above.split('\n');
  const at = lines.findLastIndex((line) => line.trim() && !LIST_ITEM.test(line));
  const [heading = '', { repliedTo, typed, newlines }] = [lines[at], turn];
  // The line that took the last reply heads no list.
  const isEcho =
    (typed === '' && lines.length - 1 - at === newlines) ||
    (typed !== '' && heading.startsWith(repliedTo?.line ?? '') && heading.trimEnd().endsWith(typed));
  return asks(heading) && !(repliedTo && isEcho) ? heading.trim() : lastWords(view.above);
}

const followsList = (seen: Observation): boolean =>
  printedLines(seen.turn) && LIST_ITEM.test(lastWords(seen.view.above)) && !followsListing(seen);

interface Parts {
  /** Output that lacks a newline, which the prompt follows. */
  outputBefore: string;
  prompt: string;
  cameBack: boolean;
  isNew: boolean;
}

function partsOf({ view: { line }, display, turn }: Observation): Parts {
  const start = promptStart(line, turn.prompts, display.bracketedPaste ? display.beforeEditor : undefined);
  const prompt = line.slice(start).trim();
  const cameBack = turn.typedAt.some((before) => isSamePrompt(prompt, before));
  return {
    outputBefore: line.slice(0, start),
    prompt,
    cameBack,
    isNew: !cameBack && !turn.prompts.includes(prompt),
  };
}

function wordsBefore(seen: Observation): string {
  const { outputBefore, isNew } = partsOf(seen);
  if (outputBefore.trim()) return outputBefore;
  return isNew ? wordsAboveList(seen) : ownLastWords(seen);
}

function isKnownPrompt(prompt: string, { evidence, reader, view }: Observation): boolean {
  const isShells =
    /[$#%❯]$/.test(prompt) && (reader.isShell || evidence.relay !== undefined || !evidence.readerName);
  return (
    isShells ||
    reader.isRepl ||
    (/^\(?(\w{3,})[ )>]/.exec(prompt)?.[1] ?? '-') === evidence.readerName ||
    KNOWN_PROMPTS.some((form) => form.test(prompt)) ||
    (!hasWords(prompt) && KNOWN_GREETING.test(view.above))
  );
}

/** A shell has not marked a command's start, and its editor shows a prompt right below what it was given. */
function isBelowUnstartedLine({ turn, view, display }: Observation): boolean {
  const isPrompt = isContinuation(view.line, true) && view.line.endsWith(' ');
  const isBelow = view.above.trimEnd().endsWith(turn.typed.trimEnd().slice(-20).split(/\s/).at(-1) ?? '');
  return turn.statement?.isUnstarted === true && display.bracketedPaste && isPrompt && isBelow;
}

const commandNotStarted: Rule = {
  name: 'command-not-started',
  // A shell that marks its commands has not started this one, so whatever it shows is its second prompt.
  read(seen) {
    const { view, modes, turn, evidence } = seen;
    const [{ line }, { statement, newlines }] = [view, turn];
    const isSameShell = statement?.isUnstarted && statement.reader === evidence.reader;
    if (!isSameShell || modes.canonical || newlines === 0 || (hasWords(line) && asks(line))) return undefined;
    if (statement.prompt && line.trim().startsWith(statement.prompt)) return undefined;
    return {
      situation: { kind: 'continuation', prompt: line.trim(), outputBefore: '' },
      confidence: isBelowUnstartedLine(seen) ? 'certain' : 'clear',
    };
  },
};

const continuationPrompt: Rule = {
  name: 'continuation-prompt',
  // Only a program that has shown a command prompt, or lines up with the last line, is in the middle of a statement.
  read(seen) {
    const { view, modes, turn } = seen;
    const { line, beforeCursor } = view;
    const prompt = line.trim();
    const isVariant = turn.statement !== undefined && hasContinuingSign(prompt, turn.statement.prompt);
    const isShells = seen.reader.isShell && seen.evidence.reader === turn.statement?.reader && prompt === '?';
    const hasForm =
      turn.prompts.length > 0 && (isVariant || isShells || isContinuation(line, !printedLines(turn)));
    if (turn.prompts.includes(prompt) || !(hasForm || isUnderTypedLine(seen))) return undefined;
    const indented = !modes.canonical && beforeCursor.endsWith('  ');
    const confidence = isBelowUnstartedLine(seen) ? 'certain' : 'clear';
    return { situation: { kind: 'continuation', prompt, outputBefore: '', indented }, confidence };
  },
};

const promptBelowQuestion: Rule = {
  name: 'prompt-below-question',
  // A prompt with no words only marks where the answer goes.
  read(seen) {
    const { prompt, isNew } = partsOf(seen);
    const isBare = isBarePrompt(prompt);
    const isOnlySigns = isNew && /^\W+$/.test(prompt) && !(/[$#]$/.test(prompt) && seen.evidence.relay);
    if (!isBare && !isOnlySigns) return undefined;
    const words = wordsBefore(seen);
    if (seen.turn.sent === 'nothing' && GREETING.test(words) && !asksForText(words)) return undefined;
    return (isBare ? asks : asksOutright)(words) ? question(words, 'likely') : undefined;
  },
};

const promptCameBack: Rule = {
  name: 'prompt-came-back',
  // What comes back after a line is a command prompt, whatever it looks like. But so does a question whose
  // reply was refused, and a prompt for the rest of a statement. What may be either gets no end-of-file.
  read(seen) {
    const { outputBefore, prompt, cameBack } = partsOf(seen);
    if (!cameBack) return undefined;
    const isSecondPrompt = !isCommandPrompt(prompt) && seen.turn.prompts.some(isCommandPrompt);
    const mayBeLoop = (hasWords(prompt) ? asks(prompt) : isSecondPrompt) && !isKnownPrompt(prompt, seen);
    return {
      situation: { kind: 'command', prompt, outputBefore, trust: mayBeLoop ? 'repeated' : 'sure' },
      confidence: 'certain',
    };
  },
};

const commandPrompt: Rule = {
  name: 'command-prompt',
  // Its form alone does not tell `db> ` from `confirm> `, and below a numbered list it asks for a number.
  read(seen) {
    const { outputBefore, prompt, isNew } = partsOf(seen);
    if (!isCommandPrompt(prompt)) return undefined;
    const trust = isKnownPrompt(prompt, seen) ? 'sure' : 'unproven';
    if (trust === 'unproven' && followsList(seen)) return undefined;
    const byForm = [seen.view.line, seen.view.beforeCursor].some((text) => text.endsWith(' '))
      ? 'clear'
      : 'weak';
    return {
      situation: { kind: 'command', prompt, outputBefore, trust },
      confidence: isNew ? byForm : 'certain',
    };
  },
};

const prefilledField: Rule = {
  name: 'prefilled-field',
  // A prompt ends in a blank. Where an editor's cursor stands straight after a word, that word is a value.
  read(seen) {
    const { view, evidence, modes } = seen;
    const [, words, value] = (view.line.length < 500 && PREFILLED.exec(view.line)) || [];
    const edits = !modes.canonical && (isLineEditor(seen) || evidence.state === 'watching');
    if (!edits || !words || !value || view.beforeCursor !== view.line || !asks(words)) return undefined;
    if (asksOutright(value) || showsProgress(value)) return undefined;
    const { situation } = question(view.line, 'weak', words);
    return {
      situation: { ...situation, value },
      confidence: seen.display.parked || seen.display.bracketedPaste ? 'likely' : 'none',
    };
  },
};

function confidenceInQuestion({ view: { line, beforeCursor }, display }: Observation): Confidence {
  if (display.parked || asks(line) || isCommandPrompt(line)) return 'likely';
  return beforeCursor.endsWith(' ') && !showsProgress(line) ? 'weak' : 'none';
}

/** End-of-file at a prompt has brought no word but whether it was meant, and the default is that it was. */
function confirmsExit({ view, turn }: Observation): boolean {
  const line = view.line.trim();
  if (turn.sent !== 'end-of-file' || !ASKS_TO_EXIT.test(line) || !YES_BY_DEFAULT.test(line)) return false;
  return turn.prompts.includes(lastWords(view.above).replace('^D', '').trim());
}

const questionOnLine: Rule = {
  name: 'question-on-line',
  // Whatever else stands before a waiting cursor is taken for a question, since that is never answered unasked.
  read(seen) {
    const { line } = seen.view;
    // "[y/N]" on a line of its own belongs to the line above.
    const isOnlyChoices = /^\s*[[(][^\])]*[\])]\W*$/.test(line) || !hasWords(line);
    const { situation, confidence } = question(
      line,
      confidenceInQuestion(seen),
      isOnlyChoices ? `${wordsBefore(seen)} ${line}` : line,
    );
    const isSentence = hasWords(line) && asksOutright(line);
    const mayBePrompt =
      !isSentence &&
      !asksForSecret(line) &&
      !LOGIN.test(line.trim()) &&
      !followsList(seen) &&
      line.length <= LONGEST_PROMPT;
    const more = {
      ...(mayBePrompt && { mayBePrompt: line.trim() }),
      ...(confirmsExit(seen) && { confirmsExit: true }),
    };
    return { situation: { ...situation, ...more }, confidence };
  },
};

export const PROMPT_RULES: Rule[] = [
  continuationPrompt,
  commandNotStarted,
  promptBelowQuestion,
  promptCameBack,
  commandPrompt,
  prefilledField,
  questionOnLine,
];
