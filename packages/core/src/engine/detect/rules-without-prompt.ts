/** The rules for a cursor on an empty line. */
import { lastWords } from '../../text.js';
import { asks, asksByForm, asksOutright } from './asking.js';
import {
  FILTER,
  isInDialogue,
  isLineEditor,
  isLoop,
  isUnderTypedLine,
  ownLastWords,
  printedLines,
  question,
} from './rule-helpers.js';
import type { Rule } from './situation.js';

/** "Press h for help" tells what a key would do, where "Press Enter to continue" asks for one. */
const HOLDS_UP = /\b(?:continue|proceed|confirm|any key)\b|:$/i;

const fedFilter: Rule = {
  name: 'fed-filter',
  // A script that began as a filter may still ask something once its data has run out.
  read(seen) {
    if (seen.turn.fed === undefined || !seen.modes.canonical) return undefined;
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
    if (!isAsking(words)) return undefined;
    const { situation, confidence } = question(words, 'weak');
    const isIdle = isLoop(seen) && !asksByForm(words) && /\bpress\b/i.test(words) && !HOLDS_UP.test(words);
    return { situation: { ...situation, isIdle }, confidence };
  },
};

const indentOnly: Rule = {
  name: 'indent-only',
  // fish and DuckDB continue a statement with nothing but an indent.
  read(seen) {
    const { turn, view, modes } = seen;
    const isIndented = turn.prompts.length > 0 && view.beforeCursor !== '' && turn.sent === 'enter';
    if (modes.canonical || !((isIndented && isLineEditor(seen)) || isUnderTypedLine(seen))) return undefined;
    return { situation: { kind: 'continuation', prompt: '', outputBefore: '' }, confidence: 'clear' };
  },
};

const silentAfterLine: Rule = {
  name: 'silent-after-line',
  // A REPL that took a line, and reads again with no prompt, wants the rest of the statement. A shell runs its `read`.
  read({ turn, evidence, layer, intent }) {
    const { statement, sent } = turn;
    const isSameReader =
      evidence.state === 'reading' && statement?.prompt && statement.reader === evidence.reader;
    if (!isSameReader || sent !== 'enter' || printedLines(turn)) return undefined;
    if (layer.hasHooks && !statement.isUnstarted && !intent.hasInput) return question('', 'none');
    return { situation: { kind: 'continuation', prompt: '', outputBefore: '' }, confidence: 'none' };
  },
};

const editorWithoutPrompt: Rule = {
  name: 'editor-without-prompt',
  // bc edits lines and shows no prompt. But a script that has only printed may have asked in its own words.
  read(seen) {
    const { turn, intent, modes, evidence } = seen;
    const onlyPrinted = turn.sent === 'nothing' && printedLines(turn) && !intent.hasInput && !intent.keepOpen;
    if (modes.canonical || evidence.state !== 'reading' || !isLineEditor(seen) || onlyPrinted)
      return undefined;
    return {
      situation: { kind: 'command', prompt: '', outputBefore: '', trust: 'sure' },
      confidence: 'none',
    };
  },
};

const loopOfferedData: Rule = {
  name: 'loop-offered-data',
  // An event loop in line mode that has never asked anything may be a filter. Data can be taken back.
  read(seen) {
    const { modes, evidence, intent, turn } = seen;
    const mayBeFilter = modes.canonical && evidence.state !== 'reading' && !turn.loopHasPrompted;
    return mayBeFilter && intent.hasInput && !isInDialogue(seen) ? FILTER : undefined;
  },
};

const watcherOfferedKeys: Rule = {
  name: 'watcher-offered-keys',
  // A watcher takes its shortcuts in raw mode and never prompts. A caller who has seen it run may send them.
  read({ modes, evidence, intent, turn }) {
    const isWatcher =
      !modes.canonical && evidence.state === 'watching' && !evidence.relay && !turn.loopHasPrompted;
    if (!isWatcher || !intent.goesOn || !(intent.hasInput || turn.fed !== undefined)) return undefined;
    return { ...FILTER, confidence: turn.fed === undefined ? 'weak' : 'likely' };
  },
};

const silentReader: Rule = {
  name: 'silent-reader',
  // A program that reads lines without a word is a filter, and so is one that there is data for.
  read({ modes, evidence, intent, turn }) {
    const wasSilent = !printedLines(turn) && !turn.repliedTo && !evidence.wroteElsewhere;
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
    const { situation, confidence } = question(words || lastWords(seen.view.above), 'none', words);
    return { situation: { ...situation, isIdle: isLoop(seen) }, confidence };
  },
};

export const PROMPTLESS_RULES: Rule[] = [
  fedFilter,
  questionAbove,
  indentOnly,
  silentAfterLine,
  editorWithoutPrompt,
  loopOfferedData,
  watcherOfferedKeys,
  silentReader,
  unexplainedRead,
];
