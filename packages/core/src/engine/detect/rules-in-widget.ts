/** The rules for a program in raw mode that draws its own fields and menus. */
import { wholeText } from '../../screen/view.js';
import { asks, asksForSecret } from './asking.js';
import type { Field } from './drawn-widgets.js';
import type { Observation, Question, Reading, Rule, Turn } from './situation.js';
import { findWidget } from './widgets.js';

const MASK = /^[*•●▪]+[_█]?$/;

/** The field of the question that was last replied to, if it is that one. */
function sameField({ title, value }: Field, { repliedTo, sent, typed }: Turn): Reading | undefined {
  const before = repliedTo?.situation;
  if (!before || !title.startsWith(before.question)) return undefined;
  if (sent === 'text') return { situation: { ...before, continued: true, value }, confidence: 'clear' };
  const rest = title.slice(before.question.length).trim();
  const last = value.slice(value.lastIndexOf(' ') + 1);
  const holdsReply = typed !== '' && (value.replace(/█$/, '').endsWith(typed) || MASK.test(last));
  if (!holdsReply && !/^(?:[[(].*[\])])?$/.test(rest)) return undefined;
  // It looks the same while it is still checking the reply, so a refusal has to stand for a while.
  const situation: Question = { ...before, value: undefined, leftOver: holdsReply ? typed.length : 0 };
  return { situation, confidence: sent === 'enter' ? 'weak' : 'clear' };
}

function newField({ title, prefilled, mayBeBar }: Field): Reading {
  const words = title.replace(/ (?:\([^()]*\)|\[input is masked\]|›.*)$/, '');
  const kind = asksForSecret(title) || asksForSecret(words) ? 'password' : 'question';
  return {
    situation: {
      kind,
      prompt: title,
      question: prefilled ? words.replace(prefilled, '').trim() : words,
      value: prefilled,
      takesOneKey: false,
    },
    confidence: mayBeBar ? 'weak' : 'clear',
  };
}

const widget: Rule = {
  name: 'widget',
  read(seen: Observation) {
    const { turn, view } = seen;
    // After `? 6` has been typed at the prompt `? `, that line looks like a wizard's question.
    const isOwnText = turn.sent === 'text' && turn.repliedTo?.situation.mayBePrompt !== undefined;
    const found = isOwnText || turn.prompts.includes(view.line.trim()) ? undefined : findWidget(seen);
    if (!found) return undefined;
    if (found.widget.kind === 'field') return sameField(found.widget, turn) ?? newField(found.widget);
    return { situation: found.widget, confidence: turn.sent === 'key' ? 'clear' : found.confidence };
  },
};

const takingReply: Rule = {
  name: 'taking-reply',
  // A reply is typed in parts, because a question may take one key and leave the rest to the next.
  read({ view, turn: { repliedTo, typed, sent, newlines, lineWithReply } }) {
    if (repliedTo && view.line === lineWithReply)
      return {
        situation: { ...repliedTo.situation, continued: true, value: undefined },
        confidence: 'clear',
      };
    if (sent !== 'text' || !repliedTo || newlines > 0) return undefined;
    const before = repliedTo.line.trimEnd();
    const added = view.line.startsWith(before) ? view.line.slice(before.length).trim() : '?';
    const squeezed = (text: string): string => text.replace(/\s/g, '');
    const showsIt = squeezed(view.line).endsWith(squeezed(typed)) || MASK.test(added) || added === '';
    const value =
      added === '' && view.line.trimEnd() === before && !repliedTo.situation.value ? undefined : view.line;
    return showsIt || repliedTo.situation.value
      ? { situation: { ...repliedTo.situation, continued: true, value }, confidence: 'clear' }
      : undefined;
  },
};

/** The line at the cursor or, where that is hidden, the last one with these words that no other question follows. */
function lineBeingEdited({ view, display }: Observation, words: string): string {
  if (!display.cursorHidden) return view.beforeCursor;
  const lines = wholeText(view).trimEnd().split('\n');
  const at = lines.findLastIndex((line) => line.includes(words));
  return lines.slice(at + 1).some(asks) ? '' : (lines[at] ?? '');
}

const redrawnWithReply: Rule = {
  name: 'redrawn-with-reply',
  // A field of any make goes back up to draw itself again, with what was typed. So may a question that has taken its
  // one key, but the cursor or the next question then stands below it.
  read(seen) {
    const { repliedTo, typed, sent } = seen.turn;
    if (sent !== 'text' || !repliedTo?.situation.question || !seen.display.movedUp) return undefined;
    const { situation } = repliedTo;
    const [, ...after] = lineBeingEdited(seen, situation.question).split(situation.question);
    const value = after.join(situation.question);
    const endings = [value.trimEnd(), value.replace(/[\s▀-▟_|]+$/, '')];
    if (after.length === 0 || !endings.some((text) => text.endsWith(typed.trimEnd()))) return undefined;
    return { situation: { ...situation, continued: true, value }, confidence: 'likely' };
  },
};

export const WIDGET_RULES: Rule[] = [widget, takingReply, redrawnWithReply];
