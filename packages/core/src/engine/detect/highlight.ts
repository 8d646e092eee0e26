import type { Run, StyledRow } from '../../screen/view.js';

const WORDS = /[\p{L}\p{N}]/u;
/** Any arrow or wedge that points to the right. */
const POINTER = String.raw`[-=]?>|[❯❭❱›»‣→⇒⇨▶-▻➔-➾⮕⮞👉]\ufe0f?`;
const MARK = String.raw`[●○◉◯◻◼□■⬡⬢☐☑☒✔✓•]|[[(][ xX*•✓✔][\])]`;
const ITEM = new RegExp(String.raw`^([\s│┃|]*)((?:${POINTER}) ?)?\s*((?:${MARK}) ?)?\s*(\S.*?)[\s│┃]*$`, 'u');

export interface ItemLine {
  pointed: boolean;
  /** A radio button or a tick box. */
  mark: string;
  label: string;
  column: number;
}

export function readItem(line: string): ItemLine | undefined {
  const [, , pointer, mark = '', label] =
    (line.length <= 1000 && ITEM.exec(line.replace(/\s{40,}.*/, ''))) || [];
  if (!label || !WORDS.test(label)) return undefined;
  return { pointed: Boolean(pointer), mark: mark.trim(), label, column: line.lastIndexOf(label) };
}

const isFilledRadio = ({ mark }: ItemLine): boolean => /^(?:●|\(\S\))$/.test(mark);

/** A pointer with no box of its own, straight above a list of boxes, marks that list's title. */
function readItems(lines: string[]): (ItemLine | undefined)[] {
  const isTitle = (item: ItemLine | undefined, [next, after]: (ItemLine | undefined)[]): boolean =>
    item?.pointed === true &&
    !item.mark &&
    Boolean(next?.mark && after?.mark) &&
    next?.column === item.column;
  return lines
    .map(readItem)
    .map((item, at, all) => (isTitle(item, all.slice(at + 1, at + 3)) ? undefined : item));
}

/** The one line that a pointer or a filled radio button sets apart from a neighbour that lines up with it. */
export function pointedLine(lines: string[], needsNeighbour: boolean): number | undefined {
  const items = readItems(lines);
  const find = (isActive: (item: ItemLine) => boolean): number | undefined => {
    const index = items.findLastIndex((item, at) => {
      const fits = (other: ItemLine | undefined): boolean =>
        other?.column === item?.column && !!other && !isActive(other);
      return item && isActive(item) && (!needsNeighbour || fits(items[at - 1]) || fits(items[at + 1]));
    });
    return index < 0 ? undefined : index;
  };
  const hasRadios = items.some((item) => item?.mark === '○' || item?.mark === '( )') || !needsNeighbour;
  return find((item) => item.pointed) ?? (hasRadios ? find(isFilledRadio) : undefined);
}

const runAt = (row: StyledRow | undefined, column: number): Run | undefined =>
  row?.runs.findLast(({ start }) => start <= column);

export interface Highlight {
  row: number;
  text: string;
}

/** The stretches of text whose background differs from the rows above and below, as a selection bar's does. */
export function bars(rows: StyledRow[]): (Highlight & { background: string; start: number; end: number })[] {
  return rows.flatMap((row, y) => {
    const stretches: Run[] = [];
    for (const run of row.runs) {
      const last = stretches.at(-1);
      if (last?.background === run.background) last.text += run.text;
      else stretches.push({ ...run });
    }
    return stretches
      .filter(({ background, text, start }) => {
        const column = start + text.search(WORDS);
        const standsOut = [y - 1, y + 1].every(
          (other) => runAt(rows[other], column)?.background !== background,
        );
        return background !== '' && WORDS.test(text) && standsOut;
      })
      .map(({ text, background, start }) => ({
        row: y,
        text: text.trim(),
        background,
        start,
        end: start + text.length,
      }));
  });
}

/** Among rows whose labels line up, the one whose colour or weight differs from what the others share. */
export function oddOneOut(rows: StyledRow[]): Highlight | undefined {
  const lists: (Highlight & { column: number; run: Run })[][] = [];
  readItems(rows.map(({ text }) => text)).forEach((item, row) => {
    const run = item && runAt(rows[row], item.column);
    if (!item || !run) return;
    const entry = { row, text: item.label, column: item.column, run };
    const last = lists.at(-1)?.at(-1);
    if (last?.row === row - 1 && last.column === item.column) lists.at(-1)?.push(entry);
    else lists.push([entry]);
  });
  for (const list of lists.reverse().filter(({ length }) => length > 1)) {
    const lone = list.filter(
      ({ run }) => list.filter((other) => other.run.foreground === run.foreground).length === 1,
    );
    const bright = lone.filter(({ run }) => !run.dim);
    // A title is often set in a style of its own, and an item that is merely plain is not the active one.
    const best =
      bright.findLast(({ run }) => run.foreground !== '') ??
      (list.some(({ run }) => run.dim) ? bright[0] : undefined);
    if (best) return { row: best.row, text: best.text };
  }
  return undefined;
}
