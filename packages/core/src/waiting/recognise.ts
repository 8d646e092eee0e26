import { lastWords } from '../output/lines.js';
import { isKnownAs } from './known-programs.js';
import type { Confidence, Intent, Past, Question, Reading, Sight } from './situation.js';
import { type Field, findWidget } from './widgets.js';
import {
  asks,
  asksForSecret,
  asksOutright,
  isBarePrompt,
  isCommandPrompt,
  isContinuation,
  promptStart,
  repeats,
  showsProgress,
  tailOf,
} from './wording.js';

const FILTER: Reading = { situation: { kind: 'filter' }, confidence: 'likely' };
const LIST_ITEM = /^\s*[[(]?(?:\d+|[a-z])[\]).] /i;
const MASK = /^[*•●▪]+[_█]?$/;

function question(prompt: string, confidence: Confidence, words = prompt): Reading {
  const kind = asksForSecret(words) ? 'password' : 'question';
  return { situation: { kind, prompt: tailOf(prompt), question: tailOf(words) }, confidence };
}

/** Whether whole lines were printed since the last thing sent, its echo aside. */
function printedLines({ sent, newlines, fed }: Past): boolean {
  return newlines > (sent === 'nothing' || fed !== undefined ? 0 : 1);
}

/** The last line above the cursor, if it is new and no mere copy of what the program was given. */
function ownLastWords({ view }: Sight, past: Past): string {
  const words = printedLines(past) ? lastWords(view.above) : '';
  return asks(words) && repeats(words, past.fed ?? past.typed.toLowerCase()) ? '' : words;
}

/** The last line above the cursor, or the question that heads the numbered list which ends there. */
function wordsAboveList({ view }: Sight, past: Past): string {
  if (!printedLines(past)) return '';
  const heading = view.above.split('\n').findLast((line) => line.trim() && !LIST_ITEM.test(line)) ?? '';
  return asks(heading) ? heading.trim() : lastWords(view.above);
}

function readField({ title, value }: Field, past: Past): Reading {
  const before = past.repliedTo?.situation;
  const rest =
    before && title.startsWith(before.question) ? title.slice(before.question.length).trim() : undefined;
  if (before && rest !== undefined && past.sent === 'text') {
    return { situation: { ...before, continued: true }, confidence: 'clear' };
  }
  const last = value.slice(value.lastIndexOf(' ') + 1);
  const holdsReply = past.typed !== '' && (value.replace(/█$/, '').endsWith(past.typed) || MASK.test(last));
  if (before && rest !== undefined && (holdsReply || /^(?:[[(].*[\])])?$/.test(rest))) {
    // It looks the same while it is still checking the reply, so a refusal has to stand for a while.
    const situation: Question = { ...before, leftOver: holdsReply ? past.typed.length : 0 };
    return { situation, confidence: past.sent === 'enter' ? 'weak' : 'clear' };
  }
  const { situation } = question(title, 'clear');
  const words = title.replace(/ (?:\([^()]*\)|\[input is masked\]|›.*)$/, '');
  const isSecret = situation.kind === 'password' || asksForSecret(words);
  return {
    situation: { kind: isSecret ? 'password' : 'question', prompt: title, question: words },
    confidence: 'clear',
  };
}

/** A reply is typed in parts, because a question may take one key and leave the rest to the next. */
function stillTakingReply({ view }: Sight, past: Past): Reading | undefined {
  const { repliedTo, typed } = past;
  if (past.sent !== 'text' || !repliedTo || past.newlines > 0) return undefined;
  const added = view.line.startsWith(repliedTo.line.trimEnd())
    ? view.line.slice(repliedTo.line.trimEnd().length)
    : '?';
  const squeezed = (text: string): string => text.replace(/\s/g, '');
  const showsIt =
    squeezed(view.line).endsWith(squeezed(typed)) || MASK.test(added.trim()) || added.trim() === '';
  return showsIt
    ? { situation: { ...repliedTo.situation, continued: true }, confidence: 'clear' }
    : undefined;
}

export const isLineEditor = ({ modes, display }: Sight): boolean =>
  display.bracketedPaste || (modes.signals && !modes.echo && !modes.mapsReturn);

/** Its output is no question, whatever that says, and nor is a heading that a script printed before it. */
function isPlainFilter({ evidence, modes, view }: Sight, past: Past, intent: Intent): boolean {
  const takesData = past.fedReader === evidence.readerName || (intent.hasInput && !view.line.trim());
  return takesData && modes.canonical && isKnownAs('plainFilter', evidence.readerName ?? '');
}

function withoutPrompt(sight: Sight, past: Past, intent: Intent): Reading | undefined {
  const { modes, evidence, view } = sight;
  const words = ownLastWords(sight, past);
  const blocked = evidence.state === 'reading';
  if (past.fed !== undefined && modes.canonical) {
    return asks(words) && !intent.hasInput ? question(words, 'likely') : FILTER;
  }
  if (blocked || modes.canonical ? asks(words) : asksOutright(words)) return question(words, 'weak');
  const unasked = question(words || lastWords(view.above), 'none', words);
  if (!modes.canonical) {
    // fish continues a statement with nothing but an indent.
    const isIndented = past.prompts.length > 0 && view.beforeCursor !== '' && past.sent === 'enter';
    if (isIndented && isLineEditor(sight))
      return { situation: { kind: 'continuation', prompt: '', lead: '' }, confidence: 'clear' };
    const onlyPrinted = past.sent === 'nothing' && printedLines(past) && !intent.hasInput && !intent.keepOpen;
    if (blocked && isLineEditor(sight) && !onlyPrinted)
      return { situation: { kind: 'command', prompt: '', lead: '' }, confidence: 'none' };
    return unasked;
  }
  if (!blocked) return intent.hasInput && !past.loopHasPrompted ? FILTER : undefined;
  const wasSilent = !printedLines(past) && !past.repliedTo && !evidence.wroteElsewhere;
  return intent.hasInput || wasSilent ? FILTER : unasked;
}

/** A filter's output may end in anything. It has to look like a prompt in every way to count as one. */
function interruptsFilter(line: string, past: Past, intent: Intent): boolean {
  const spaced = line.endsWith(' ');
  const prompts =
    (asks(line) && (spaced || !intent.hasInput || asksOutright(line))) || (spaced && isCommandPrompt(line));
  return prompts && !repeats(line, past.fed ?? '');
}

function atPrompt(sight: Sight, past: Past): Reading {
  const { line, beforeCursor } = sight.view;
  const start = promptStart(
    line,
    past.prompts,
    sight.display.bracketedPaste ? sight.display.beforeEditor : undefined,
  );
  const lead = line.slice(0, start);
  const prompt = line.slice(start).trim();
  const isKnown = past.prompts.includes(line.trim());
  if (past.prompts.length > 0 && !isKnown && isContinuation(line, !printedLines(past))) {
    const indented = !sight.modes.canonical && beforeCursor.endsWith('  ');
    return {
      situation: { kind: 'continuation', prompt: line.trim(), lead: '', indented },
      confidence: 'clear',
    };
  }
  const isNew = !past.prompts.includes(prompt);
  const above = lead.trim() ? lead : isNew ? wordsAboveList(sight, past) : ownLastWords(sight, past);
  const isBareBelowQuestion = isBarePrompt(prompt)
    ? asks(above)
    : isNew && /^\W+$/.test(prompt) && asksOutright(above);
  if (isCommandPrompt(prompt) && !isBareBelowQuestion) {
    const confidence = !isNew ? 'certain' : line.endsWith(' ') ? 'clear' : 'weak';
    return { situation: { kind: 'command', prompt, lead }, confidence };
  }
  if (isBareBelowQuestion) return question(above, 'likely');
  const mayAsk = line.endsWith(' ') && !showsProgress(line);
  const confidence = sight.display.parked ? 'likely' : asks(line) ? 'likely' : mayAsk ? 'weak' : 'none';
  // "[y/N]" on a line of its own belongs to the line above.
  const isOnlyChoices = /^\s*[[(][^\])]*[\])]\W*$/.test(line) || !/\p{L}/u.test(line);
  return question(line, confidence, isOnlyChoices ? `${above} ${line}` : line);
}

/** What the terminal's text and modes say that it waits for, supposing that it waits. */
export function recognise(sight: Sight, past: Past, intent: Intent): Reading | undefined {
  const { modes, view } = sight;
  if (modes.canonical && !modes.echo) {
    const prompt = tailOf(view.line) || tailOf(lastWords(view.above));
    const confidence = view.line.trim() || asks(ownLastWords(sight, past)) ? 'clear' : 'none';
    return { situation: { kind: 'password', prompt, question: prompt }, confidence };
  }
  if (!modes.canonical) {
    const found = past.prompts.includes(view.line.trim()) ? undefined : findWidget(sight);
    if (found?.widget.kind === 'field') return readField(found.widget, past);
    if (found)
      return { situation: found.widget, confidence: found.known || past.sent === 'key' ? 'clear' : 'likely' };
    const taking = stillTakingReply(sight, past);
    if (taking) return taking;
  }
  if (isPlainFilter(sight, past, intent)) return FILTER;
  const isFilterOutput =
    past.fed !== undefined && modes.canonical && !interruptsFilter(view.line, past, intent);
  if (isFilterOutput && view.line.trim()) return FILTER;
  return view.line.trim() ? atPrompt(sight, past) : withoutPrompt(sight, past, intent);
}
