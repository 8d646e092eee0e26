import type { Screen } from '../../screen/screen.js';
import { bars } from './highlight.js';
import { screenPrompt } from './screen-prompt.js';

const MAX_TEXTS = 5;
const MAX_LENGTH = 120;

type Bar = ReturnType<typeof bars>[number];

const tidy = (text: string): string => text.replace(/\s{2,}/g, '  ');
const isSamePlace = (one: Bar, other: Bar): boolean =>
  one.row === other.row && one.background === other.background && Math.abs(one.start - other.start) < 2;

/** What stands out on a screen. A title, a status line and a selection look alike, but only the last follows the keys. */
export class Selection {
  private beforeKey: Bar[] | undefined;
  /** The selection, as the keys before the last one have shown it. */
  private selected: Bar | undefined;

  constructor(
    private readonly screen: Screen,
    private readonly hide: (text: string) => string,
  ) {}

  /** For a key that is about to go to a screen. Anything else that is typed starts afresh. */
  noteTyping(isKeyAtScreen: boolean): void {
    const now = isKeyAtScreen ? bars(this.screen.styledRows()) : undefined;
    this.selected = now && this.movedAmong(now);
    this.beforeKey = now;
  }

  read(): { prompt: string; highlighted: string[] } {
    const { screen } = this;
    const rows = screen.styledRows();
    const all = bars(rows).map((bar) => ({ ...bar, text: this.hide(bar.text) }));
    const moved = this.movedAmong(all);
    const likeliest = screenPrompt(rows, screen.cursor(), screen.display.cursorHidden);
    const pieces = all.filter(({ row, background }) => row === moved?.row && background === moved.background);
    const text = tidy(pieces.map((bar) => bar.text).join('  '));
    // A dialog's item comes with its button, since that is what Enter would press.
    const prompt = moved && !likeliest.includes(tidy(moved.text)) ? text : likeliest;
    const texts = [text, ...all.filter((bar) => !pieces.includes(bar)).map((bar) => tidy(bar.text))];
    const highlighted = [...new Set(texts.filter(Boolean))]
      .slice(0, MAX_TEXTS)
      .map((one) => one.slice(0, MAX_LENGTH));
    return { prompt, highlighted };
  }

  private movedAmong(now: Bar[]): Bar | undefined {
    const { beforeKey, selected } = this;
    if (!beforeKey) return undefined;
    const isNew = (bar: Bar, among: Bar[]): boolean => !among.some((other) => isSamePlace(other, bar));
    const left = beforeKey.filter((before) => isNew(before, now));
    // A heading that only changes its width stays on its row, and a selection does not.
    const arrived = now.filter(
      (bar) => !beforeKey.some(({ row, background }) => row === bar.row && background === bar.background),
    );
    const moved = arrived.filter((bar) => left.some(({ background }) => background === bar.background));
    // A list that scrolls keeps its selection in one place.
    const stayed = selected && now.find((bar) => isSamePlace(selected, bar));
    const isInner = ({ row }: Bar): boolean => row > 0 && row < this.screen.size.rows - 2;
    // Where the cursor shows, that is what has the focus, and a new bar is only new text.
    const opened = this.screen.display.cursorHidden ? arrived.findLast(isInner) : undefined;
    return moved.find(isInner) ?? moved[0] ?? stayed ?? opened;
  }
}
