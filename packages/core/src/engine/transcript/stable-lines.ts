import type { Screen } from '../../screen/screen.js';

/** Ticks for which a line must stand unchanged before it is streamed. */
const TICKS = { plain: 1, redrawing: 8 };

/** Finds the lines on a screen that have stood for a while, so that a stream need not wait for them to scroll off. */
export class StableLines {
  private text = '';
  private ticks = 0;

  noteScrolledOff(text: string): void {
    this.text = this.text.startsWith(text) ? this.text.slice(text.length) : '';
  }

  /** Called at a steady rate. Gives the settled lines, from the top of the screen. */
  tick(screen: Screen): string {
    const { cursorHidden, movedUp } = screen.display;
    const { above } = screen.view();
    if (this.text && ++this.ticks < (cursorHidden || movedUp ? TICKS.redrawing : TICKS.plain)) return '';
    const lines = above.split(/(?<=\n)/);
    const earlier = this.text.split(/(?<=\n)/);
    const changed = lines.findIndex((line, index) => line !== earlier[index]);
    this.text = above;
    this.ticks = 0;
    return (changed < 0 ? lines : lines.slice(0, changed)).join('');
  }
}
