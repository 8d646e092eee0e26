import { CLACK_TITLE, INQUIRER_TITLE, NODE_WARNING } from '../../programs/prompts.js';
import { wholeText } from '../../screen/view.js';
import { asks, asksOutright } from './asking.js';
import {
  type Field,
  fieldAtDrawnCursor,
  isGreyedOut,
  rowOfChoices,
  toggleIn,
  valueAfter,
} from './drawn-widgets.js';
import { bars, oddOneOut, pointedLine, readItem } from './highlight.js';
import { isLegend, saysSpaceTicks } from './legend.js';
import { followsListing } from './numbered-list.js';
import type { Confidence, MenuQuestion, Observation } from './situation.js';
import { isCommandPrompt } from './wording.js';

const TICKED = /[●◉◼■⬢☑☒✔✓xX*]|.•/;
const TWO_CHOICES = /([●○]) (.+?) \/ [●○] (.+)/;
const MAX_MENU_LINES = 30;

function menuOf(question: string, line: string, top: number, seen: Observation): MenuQuestion | undefined {
  const item = readItem(line);
  if (!item) return undefined;
  // Round marks are radio buttons, unless the legend says that Space ticks them.
  const legend = wholeText(seen.view).split('\n').slice(top);
  const isRound = /[●○]/.test(item.mark) || (/^[(•]/.test(item.mark) && !item.pointed);
  const multiple = item.mark !== '' && (!isRound || legend.some(saysSpaceTicks));
  const checked =
    multiple && TICKED.test(item.mark) && !(/[✔✓]/.test(item.mark) && isGreyedOut(item.mark, line, seen));
  const active = { label: item.label, checked };
  return { kind: 'menu', prompt: item.label, question, active, multiple, sideways: false, top };
}

/** The line among `lines` that only its colours set apart. */
function colouredLine(lines: string[], seen: Observation, byForegroundToo: boolean): number | undefined {
  const rows = seen.styledRows();
  const texts = lines.map((line) => line.trimEnd());
  const start = rows.findLastIndex((_, y) => texts.every((text, offset) => rows[y + offset]?.text === text));
  const own = start < 0 ? [] : rows.slice(start, start + lines.length);
  const isWholeItem = ({ row, text }: { row: number; text: string }): boolean =>
    own.length > 1 && text.length * 2 > (readItem(texts[row] ?? '')?.label.length ?? Infinity);
  return (bars(own).findLast(isWholeItem) ?? (byForegroundToo ? oddOneOut(own) : undefined))?.row;
}

function activeItem(lines: string[], seen: Observation): number | undefined {
  // A line that starts with ">" under a field is its complaint about the last reply.
  const hasPointer = lines.some((line) => /^\s?❯/.test(line));
  if (!seen.display.cursorHidden && !hasPointer) return undefined;
  const pointed = pointedLine(lines, !hasPointer);
  const items = lines.filter((line) => readItem(line)?.mark);
  const isList = items.length > 1 && lines.every((line, at) => items.includes(line) || isLegend(lines, at));
  if (pointed !== undefined || !isList) return pointed;
  const row = seen
    .styledRows()
    .findLast(({ runs, text }) => items.includes(text) && runs.some(({ underlined }) => underlined));
  return row ? lines.indexOf(row.text) : colouredLine(lines, seen, true);
}

function clackWidget(lines: string[], seen: Observation): MenuQuestion | Field | undefined {
  const top = lines.findLastIndex((line) => CLACK_TITLE.test(line));
  const end = lines.findIndex((line, at) => at > top && line.startsWith('└'));
  if (top < 0 || end < 0 || lines.length - end > 4 || lines.slice(top).some((line) => /^[◇■]/.test(line)))
    return undefined;
  const title = CLACK_TITLE.exec(lines[top] ?? '')?.[1]?.trim() ?? '';
  const body = lines.slice(top + 1, end);
  const [, firstMark, first = '', second = ''] = TWO_CHOICES.exec(body.join('\n')) ?? [];
  if (firstMark) {
    const menu = menuOf(title, firstMark === '●' ? first : second, top, seen);
    return menu && { ...menu, sideways: true };
  }
  if (!body.some((line) => readItem(line)?.mark)) {
    const line = body.at(-1) ?? '';
    return {
      kind: 'field',
      title,
      value: line.slice(1).trim(),
      prefilled: valueAfter(line.charAt(0), line, seen),
    };
  }
  const active = pointedLine(body, false) ?? colouredLine(body, seen, true) ?? 0;
  return menuOf(title, body[active] ?? '', top, seen);
}

function inquirerWidget(
  lines: string[],
  cursorLine: number,
  seen: Observation,
): MenuQuestion | Field | undefined {
  const top = lines.findLastIndex((line) => INQUIRER_TITLE.test(line));
  const [title, warning] =
    INQUIRER_TITLE.exec(lines[top] ?? '')?.[1]
      ?.trim()
      .split(NODE_WARNING) ?? [];
  if (title === undefined || top > cursorLine) return undefined;
  const body = lines.slice(top + 1);
  const active = activeItem(body, seen);
  if (active !== undefined) return menuOf(title, body[active] ?? '', top, seen);
  const toggle = toggleIn(title, lines[top] ?? '', top, seen);
  if (toggle) return toggle;
  return top === cursorLine ||
    (warning !== undefined && !lines.slice(top).some((line) => line.startsWith('✔')))
    ? { kind: 'field', title, value: title }
    : undefined;
}

/** A program that only prints leaves the cursor on show, and at the end of its text. */
const drawsInPlace = ({ display, evidence }: Observation): boolean =>
  display.cursorHidden || display.movedUp || display.addressed || evidence.state === 'reading';

const offersList = (line: string): boolean => asksOutright(line) || /\b(?:select|choose|pick)\b/i.test(line);

/** The line that a pointer or a colour sets apart in a list of unknown make. */
function lineSetApart(lines: string[], seen: Observation): number | undefined {
  const { cursorHidden, movedUp } = seen.display;
  const mayBeColoured = cursorHidden || !asksOutright(lines.at(-1) ?? '') || movedUp;
  return pointedLine(lines, true) ?? (mayBeColoured ? colouredLine(lines, seen, cursorHidden) : undefined);
}

/** A list of any other make, at the end of the output. */
function plainMenu(lines: string[], seen: Observation): MenuQuestion | undefined {
  const { display, view } = seen;
  if (!display.cursorHidden && (isCommandPrompt(view.line) || asks(view.line))) return undefined;
  const from = Math.max(lines.length - MAX_MENU_LINES, 0);
  const recent = lines.slice(from);
  const isDrawn = drawsInPlace(seen);
  if (!isDrawn && (seen.evidence.relay || !recent.slice(0, -2).some(offersList))) return undefined;
  const active = lineSetApart(recent, seen);
  if (active === undefined) return undefined;
  const { column, mark } = readItem(recent[active] ?? '') ?? {};
  const isItem = (line: string): boolean => {
    const item = readItem(line);
    return item !== undefined && item.column === column && !(mark && !item.mark) && !asks(line);
  };
  const isOther = (line: string, at: number): boolean =>
    line.trim() !== '' && !isItem(line) && !isLegend(recent, at);
  const trailing = recent.filter((line, at) => at > active && isOther(line, at));
  const top = recent.findLastIndex((line, at) => at < active && isOther(line, at));
  const title = recent[top]?.trim() ?? '';
  // A log may point at one of its lines too, but it is no list that stands alone under a question.
  if (isDrawn ? trailing.length > 2 : trailing.length > 0 || !offersList(title)) return undefined;
  return menuOf(title, recent[active] ?? '', from + Math.max(top, 0), seen);
}

/** The menu or wizard's field that is drawn at the end of the output, and how plainly it is one. */
export function findWidget(
  seen: Observation,
): { widget: MenuQuestion | Field; confidence: Confidence } | undefined {
  const lines = wholeText(seen.view).trimEnd().split('\n');
  const cursorLine = seen.view.above.split('\n').length - 1;
  const known = clackWidget(lines, seen) ?? inquirerWidget(lines, cursorLine, seen);
  if (known) return { widget: known, confidence: 'clear' };
  const drawn = fieldAtDrawnCursor(seen) ?? rowOfChoices(lines, seen);
  const widget = drawn ?? (followsListing(seen) ? undefined : plainMenu(lines, seen));
  return widget && { widget, confidence: drawsInPlace(seen) ? 'likely' : 'weak' };
}
