/** The menus of whiptail, dialog and their kin: a box with a question, perhaps a list, and a row of buttons. */
import type { StyledRow } from '../../screen/view.js';
import { bars } from './highlight.js';
import type { MenuQuestion } from './situation.js';

const BUTTON = /<\s*([^<>]*\w)\s*>/g;
const FRAME = /[─-╿▀-▟↑↓▮]/g;
const BOX = /^[[(]([ *xX])[\])] */;

const wordsOf = (text: string): string => text.replace(FRAME, ' ').replace(/\s+/g, ' ').trim();

/** Nothing for a box with a text field, or for any other screen. */
export function dialogMenu(rows: StyledRow[], cursorRow: number): MenuQuestion | undefined {
  const buttonRow = rows.findLastIndex(({ text }) => /^[\s─-╿]*(?:<[^<>]+>\s*)+[\s─-╿]*$/.test(text));
  const top = rows.findIndex(({ text }) => /[┌╭╔]/.test(text));
  if (top < 0 || buttonRow <= top) return undefined;
  const lit = bars(rows).filter(({ row }) => row > top && row <= buttonRow);
  // whiptail shows the active item of a checklist by nothing but the cursor in its box.
  const isInBox = BOX.test(wordsOf(rows[cursorRow]?.text ?? ''));
  const itemRow = isInBox ? cursorRow : lit.findLast(({ row }) => row < buttonRow)?.row;
  const above = rows.slice(top, itemRow ?? buttonRow).map(({ text }) => wordsOf(text));
  // The question ends at the first empty row below it, or at the frame of the list.
  const start = above.findIndex((line, at) => at > 0 && line !== '');
  const end = above.indexOf('', start);
  const question = above
    .slice(0, end < 0 ? start + 1 : end)
    .join(' ')
    .trim();
  const menu = { kind: 'menu', question, top: 0 } as const;
  if (itemRow !== undefined) {
    const line = wordsOf(rows[itemRow]?.text ?? '');
    const [box = '', tick] = BOX.exec(line) ?? [];
    const label = line.slice(box.length).replace(' ', '  ');
    const active = { label, checked: tick !== undefined && tick !== ' ' };
    const kind = { multiple: box.startsWith('['), isRadio: box.startsWith('('), sideways: false };
    return /__$/.test(line) ? undefined : { ...menu, ...kind, prompt: label, active };
  }
  const buttons = [...(rows[buttonRow]?.text.matchAll(BUTTON) ?? [])].map(([, name = '']) => name);
  const focused = lit
    .map(({ text }) => text)
    .join('')
    .replace(/[<>\s]/g, '');
  const label = buttons.find((name) => name.replace(/\s/g, '') === focused);
  if (!label || cursorRow !== buttonRow) return undefined;
  return { ...menu, prompt: label, active: { label, checked: false }, multiple: false, sideways: true };
}
