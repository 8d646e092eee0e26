/** The rules for a cursor on an empty line. */
import { lastWords } from '../text.js';
import { FILTER, isLineEditor, ownLastWords, printedLines, question } from './clues.js';
import type { Rule } from './situation.js';
import { asks, asksOutright } from './wording.js';

const fedFilter: Rule = {
  name: 'fed-filter',
  // A script that began as a filter may still ask something once its data has run out.
  read(seen) {
    if (seen.past.fed === undefined || !seen.modes.canonical) return undefined;
    const words = ownLastWords(seen);
    return asks(words) && !seen.intent.hasInput ? question(words, 'likely') : FILTER;
  },
};

const questionAbove: Rule = {
  name: 'question-above',
  // A raw event loop may only be logging, and logs end lines with a colon too.
  read(seen) {
    const words = ownLastWords(seen);
    const isAsking = seen.evidence.state === 'reading' || seen.modes.canonical ? asks : asksOutright;
    return isAsking(words) ? question(words, 'weak') : undefined;
  },
};

const indentOnly: Rule = {
  name: 'indent-only',
  // fish continues a statement with nothing but an indent.
  read(seen) {
    const { past, view, modes } = seen;
    const isIndented = past.prompts.length > 0 && view.beforeCursor !== '' && past.sent === 'enter';
    if (modes.canonical || !isIndented || !isLineEditor(seen)) return undefined;
    return { situation: { kind: 'continuation', prompt: '', lead: '' }, confidence: 'clear' };
  },
};

const editorWithoutPrompt: Rule = {
  name: 'editor-without-prompt',
  // bc edits lines and shows no prompt. But a script that has only printed may have asked in its own words.
  read(seen) {
    const { past, intent, modes, evidence } = seen;
    const onlyPrinted = past.sent === 'nothing' && printedLines(past) && !intent.hasInput && !intent.keepOpen;
    if (modes.canonical || evidence.state !== 'reading' || !isLineEditor(seen) || onlyPrinted)
      return undefined;
    return { situation: { kind: 'command', prompt: '', lead: '' }, confidence: 'none' };
  },
};

const loopOfferedData: Rule = {
  name: 'loop-offered-data',
  // An event loop in line mode that has never asked anything may be a filter. Data can be taken back.
  read: ({ modes, evidence, intent, past }) =>
    modes.canonical && evidence.state !== 'reading' && intent.hasInput && !past.loopHasPrompted
      ? FILTER
      : undefined,
};

const silentReader: Rule = {
  name: 'silent-reader',
  // A program that reads lines without a word is a filter, and so is one that there is data for.
  read({ modes, evidence, intent, past }) {
    const wasSilent = !printedLines(past) && !past.repliedTo && !evidence.wroteElsewhere;
    return modes.canonical && evidence.state === 'reading' && (intent.hasInput || wasSilent)
      ? FILTER
      : undefined;
  },
};

const unexplainedRead: Rule = {
  name: 'unexplained-read',
  // It printed something and then read. That may be a question in any wording.
  read(seen) {
    if (seen.modes.canonical && seen.evidence.state !== 'reading') return undefined;
    const words = ownLastWords(seen);
    return question(words || lastWords(seen.view.above), 'none', words);
  },
};

export const PROMPTLESS_RULES: Rule[] = [
  fedFilter,
  questionAbove,
  indentOnly,
  editorWithoutPrompt,
  loopOfferedData,
  silentReader,
  unexplainedRead,
];
