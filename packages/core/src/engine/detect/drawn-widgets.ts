/** Widgets that only their styling gives away. */
import type { Run, StyledRow } from '../../screen/view.js';
import { asks, asksOutright } from './asking.js';
import { isLegend } from './legend.js';
import type { MenuQuestion, Observation } from './situation.js';

/** A text field of a wizard. `value` is what stands in it, where that can be told from the title. */
export interface Field {
  kind: 'field';
  title: string;
  value: string;
  /** The part of `value` that is surely no part of the title, and no placeholder. */
  prefilled?: string;
  /** Its cursor is a block, which may also be the start of a progress bar. */
  mayBeBar?: boolean;
}

const TOGGLE = /^(.*?) [›‣…·] (\S.*?) \/ (\S.*)$/;
const GREYS = ['8', '240', '241', '242', '243', '244', '245'];
const LAST_ROWS = 6;

const isFaint = ({ dim, foreground }: Run): boolean => dim || GREYS.includes(foreground.replace(/\D/g, ''));

const rowOf = (line: string, seen: Observation): StyledRow | undefined =>
  seen.styledRows().findLast(({ text }) => text === line.trimEnd());

/** Some lists draw a tick on every item, and grey it out until the item is chosen. */
export function isGreyedOut(mark: string, line: string, seen: Observation): boolean {
  const run = rowOf(line, seen)?.runs.find(({ text }) => text.includes(mark));
  return run !== undefined && isFaint(run);
}

/** Two choices on the title's line, of which the active one is underlined. */
export function toggleIn(
  title: string,
  line: string,
  top: number,
  seen: Observation,
): MenuQuestion | undefined {
  const [, question, ...labels] = TOGGLE.exec(title) ?? [];
  const underlined =
    question &&
    rowOf(line, seen)
      ?.runs.find((run) => run.underlined)
      ?.text.trim();
  if (!underlined || !labels.includes(underlined)) return undefined;
  const active = { label: underlined, checked: false };
  return { kind: 'menu', prompt: underlined, question, active, multiple: false, sideways: true, top };
}

/** Buttons that are not active often have a dark grey behind them. */
const isLit = ({ background }: Run): boolean =>
  background !== '' && !/^(?:0|8|23[2-9]|24[0-3])$/.test(background);

/** Choices side by side under a question, of which the active one has a background. */
export function rowOfChoices(lines: string[], seen: Observation): MenuQuestion | undefined {
  const shown = lines.map((line, at) => (isLegend(lines, at) ? '' : line.replace(/^[\s│┃]+/, '').trimEnd()));
  const at = shown.findLastIndex(Boolean);
  const top = shown.findLastIndex((line, index) => index < at && line !== '');
  const [question = '', labels] = [shown[top], shown[at]?.split(/ {2,}/) ?? []];
  const { display, view } = seen;
  const isCursorOnIt = view.line === lines[at] && view.beforeCursor.length < view.line.trimEnd().length;
  const isAsked = isCursorOnIt
    ? asks(question)
    : (display.cursorHidden || display.addressed) && asksOutright(question);
  if (labels.length < 2 || !isAsked) return undefined;
  const runs = rowOf(lines[at] ?? '', seen)?.runs.filter(isLit) ?? [];
  const label = runs.reduce((text, run) => text + run.text, '').trim();
  if (!labels.includes(label)) return undefined;
  const active = { label, checked: false };
  return { kind: 'menu', prompt: label, question, active, multiple: false, sideways: true, top };
}

/** What stands in a wizard's field after `title`, if that is a value and no greyed placeholder. */
export function valueAfter(title: string, line: string, seen: Observation): string | undefined {
  const value = line.slice(line.indexOf(title) + title.length).replace(/^\s*[›‣…·]?\s*|[█_]?\s*$/g, '');
  const runs = value ? (rowOf(line, seen)?.runs ?? []) : [];
  const last = runs.findLast(({ start }) => start < line.lastIndexOf(value) + value.length);
  return last && !isFaint(last) && !/^[[(]/.test(value) ? value : undefined;
}

/** One block by itself. Among others of its kind it is a part of a bar. */
const BLOCK_CURSOR = /(?<=[:?>›❯\])] (?:[^▀-▟]*[^▀-▟\s|[] *)?)█(?=[^▀-▟|\]%]*$)/;

/** The row's text up to a cursor that the program has drawn: one cell in reverse, or a block. */
function beforeDrawnCursor({ text, runs }: StyledRow): string | undefined {
  const at = runs.findIndex((run) => run.background === 'reverse' && [...run.text].length === 1);
  if (at >= 0) return runs.slice(0, at).reduce((line, run) => line + run.text, '');
  const block = text.includes('█') ? text.search(BLOCK_CURSOR) : -1;
  return block < 0 ? undefined : text.slice(0, block);
}

/** A program that hides the terminal's cursor and draws its own has a text field there. */
export function fieldAtDrawnCursor(seen: Observation): Field | undefined {
  if (!seen.display.cursorHidden) return undefined;
  const all = seen.styledRows();
  const hasCursor = (row: StyledRow): boolean => beforeDrawnCursor(row) !== undefined;
  const end = all.findLastIndex((row) => row.text !== '' || hasCursor(row)) + 1;
  const rows = all.slice(Math.max(end - LAST_ROWS, 0), end);
  const at = rows.findLastIndex(hasCursor);
  const row = rows[at];
  if (!row) return undefined;
  // A sign before the label may change with each key, to say whether the value is valid.
  const text = (beforeDrawnCursor(row) ?? '').replace(/^[\s│┃]*(?:[✔✓✗✘⚠?] )?/, '');
  const [, label = '', value = text] = /^(.*?[:?>›❯](?: [[(][^\])]*[\])](?= ))?) ?(.*)$/.exec(text) ?? [];
  const above = rows
    .slice(0, at)
    .findLast((row) => asks(row.text))
    ?.text.trim();
  const title = /\p{L}/u.test(label) ? label : (above ?? label);
  return {
    kind: 'field',
    title,
    value,
    mayBeBar: row.text.includes('█'),
    ...(value.trim() && { prefilled: value }),
  };
}
