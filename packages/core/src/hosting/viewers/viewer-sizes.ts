import type { Terminal } from '../../engine/terminal/terminal.js';
import type { Size } from '../../types.js';

const MAX_SIDE = 1000;

interface Wish {
  viewer: string;
  size: Size;
}

const side = (cells: number): number => Math.min(Math.max(Math.floor(cells) || 2, 2), MAX_SIDE);

/** The sizes that people give a terminal. The agent's own comes back when none of them holds any longer. */
export class ViewerSizes {
  private agents: Size | undefined;
  /** It holds for as long as its viewer watches. */
  private attached: Wish | undefined;
  /** It holds for as long as its viewer has control. */
  private inControl: Wish | undefined;

  constructor(private readonly terminal: Terminal) {}

  set(viewer: string, { rows, cols }: Size, whileInControl: boolean): void {
    const wish = { viewer, size: { rows: side(rows), cols: side(cols) } };
    if (!whileInControl) this.attached = wish;
    else if (this.terminal.control.isHeldBy(viewer)) this.inControl = wish;
    else return;
    this.apply();
  }

  noteControl(): void {
    if (!this.inControl || this.terminal.control.isHeldBy(this.inControl.viewer)) return;
    this.inControl = undefined;
    this.apply();
  }

  leave(viewer: string): void {
    if (this.attached?.viewer !== viewer) return;
    this.attached = undefined;
    this.apply();
  }

  private apply(): void {
    const wanted = (this.inControl ?? this.attached)?.size;
    const agents = this.agents ?? { ...this.terminal.screen.size };
    this.agents = wanted && agents;
    this.terminal.resize(wanted ?? agents);
  }
}
