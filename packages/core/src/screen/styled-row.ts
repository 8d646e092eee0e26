import type { IBufferCell, IBufferLine } from '@xterm/headless';
import type { Run, StyledRow } from './view.js';

function looksOf(cell: IBufferCell): Pick<Run, 'foreground' | 'background' | 'dim' | 'underlined'> {
  const front = cell.isFgDefault() ? '' : String(cell.getFgColor());
  const back = cell.isBgDefault() ? '' : String(cell.getBgColor());
  const dim = Boolean(cell.isDim());
  return {
    foreground: `${front}${cell.isBold() ? 'b' : ''}${cell.isUnderline() ? 'u' : ''}${dim ? 'd' : ''}`,
    background: cell.isInverse() ? front || 'reverse' : back,
    dim,
    underlined: Boolean(cell.isUnderline()),
  };
}

export const shownIn = (cell: IBufferCell): string =>
  cell.getChars().replace(/^$|[\u{10fffc}\u{10fffd}]/u, ' ');

/** `scratch` is filled again for each cell, which saves xterm an object apiece. */
export function readStyledRow(row: IBufferLine | undefined, scratch: IBufferCell): StyledRow {
  const runs: Run[] = [];
  for (let start = 0; row && start < row.length; start++) {
    const cell = row.getCell(start, scratch);
    if (!cell || cell.getWidth() === 0) continue;
    const text = shownIn(cell);
    const looks = looksOf(cell);
    const last = runs.at(-1);
    if (last?.foreground === looks.foreground && last.background === looks.background) last.text += text;
    else runs.push({ text, start, ...looks });
  }
  const text = runs.map((run) => run.text).join('');
  return { text: text.trimEnd(), runs };
}
