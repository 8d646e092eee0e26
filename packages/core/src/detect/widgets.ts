import { CLACK_TITLE, INQUIRER_TITLE, NODE_WARNING } from '../known-programs.js';
import { wholeText } from '../screen/page.js';
import { bars, oddOneOut, pointedLine, readItem } from './highlight.js';
import type { MenuQuestion, Observation } from './situation.js';
import { asks, asksOutright, isCommandPrompt } from './wording.js';

/** A text field of a wizard. `value` is what stands in it, where that can be told from the title. */
export interface Field {
  kind: 'field';
  title: string;
  value: string;
}

const TICKED = /[◉◼☑☒✔✓xX*]/;
const TWO_CHOICES = /([●○]) (.+?) \/ [●○] (.+)/;
const MAX_MENU_LINES = 30;

function menuOf(question: string, line: string, top: number): MenuQuestion | undefined {
  const item = readItem(line);
  if (!item) return undefined;
  const multiple = item.mark !== '' && !/[●○]/.test(item.mark);
  const active = { label: item.label, checked: multiple && TICKED.test(item.mark) };
  return { kind: 'menu', prompt: item.label, question, active, multiple, sideways: false, top };
}

/** The line among `lines` that only its colours set apart. */
function colouredLine(lines: string[], seen: Observation, byInkToo: boolean): number | undefined {
  const rows = seen.styledRows();
  const texts = lines.map((line) => line.trimEnd());
  const start = rows.findLastIndex((_, y) => texts.every((text, offset) => rows[y + offset]?.text === text));
  const own = start < 0 ? [] : rows.slice(start, start + lines.length);
  const isWholeItem = ({ row, text }: { row: number; text: string }): boolean =>
    own.length > 1 && text.length * 2 > (readItem(texts[row] ?? '')?.label.length ?? Infinity);
  return (bars(own).findLast(isWholeItem) ?? (byInkToo ? oddOneOut(own) : undefined))?.row;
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
    const menu = menuOf(title, firstMark === '●' ? first : second, top);
    return menu && { ...menu, sideways: true };
  }
  if (!body.some((line) => readItem(line)?.mark))
    return { kind: 'field', title, value: body.at(-1)?.slice(1).trim() ?? '' };
  const active = pointedLine(body, false) ?? colouredLine(body, seen, true) ?? 0;
  return menuOf(title, body[active] ?? '', top);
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
  // A line that starts with ">" under a field is its complaint about the last reply.
  const body = lines.slice(top + 1);
  const isList = seen.display.cursorHidden || body.some((line) => /^\s?❯/.test(line));
  const active = isList ? pointedLine(body, !body.some((line) => /^\s?❯/.test(line))) : undefined;
  if (active !== undefined) return menuOf(title, body[active] ?? '', top);
  return top === cursorLine ||
    (warning !== undefined && !lines.slice(top).some((line) => line.startsWith('✔')))
    ? { kind: 'field', title, value: title }
    : undefined;
}

/** A list of any other make, at the end of the output. */
function plainMenu(lines: string[], seen: Observation): MenuQuestion | undefined {
  const { display, evidence, view } = seen;
  const atPrompt = !display.cursorHidden && (isCommandPrompt(view.line) || asks(view.line));
  if (atPrompt || (!display.cursorHidden && evidence.state !== 'reading' && !display.movedUp))
    return undefined;
  const from = Math.max(lines.length - MAX_MENU_LINES, 0);
  const recent = lines.slice(from);
  const mayBeColoured = display.cursorHidden || !asksOutright(recent.at(-1) ?? '') || display.movedUp;
  const active =
    pointedLine(recent, true) ??
    (mayBeColoured ? colouredLine(recent, seen, display.cursorHidden) : undefined);
  if (active === undefined) return undefined;
  const column = readItem(recent[active] ?? '')?.column;
  const isItem = (line: string): boolean => readItem(line)?.column === column && !asks(line);
  const trailing = recent.slice(active + 1).filter((line) => line.trim() && !isItem(line));
  if (trailing.length > 2) return undefined;
  const title = recent.findLastIndex((line, at) => at < active && line.trim() !== '' && !isItem(line));
  return menuOf(recent[title]?.trim() ?? '', recent[active] ?? '', from + Math.max(title, 0));
}

/** The menu or wizard's field that is drawn at the end of the output. `known` says that its make is. */
export function findWidget(seen: Observation): { widget: MenuQuestion | Field; known: boolean } | undefined {
  const lines = wholeText(seen.view).trimEnd().split('\n');
  const cursorLine = seen.view.above.split('\n').length - 1;
  const known = clackWidget(lines, seen) ?? inquirerWidget(lines, cursorLine, seen);
  const widget = known ?? plainMenu(lines, seen);
  return widget && { widget, known: Boolean(known) };
}
