import type { Terminal } from '@xterm/xterm';
import { show } from '../dom.js';

const MAX_HELD = 4 * 1024 * 1024;
const MAX_WRITES = 50_000;

/** A live screen stands still while text on it is selected. Otherwise the selection would scroll off, and Ctrl+C would interrupt. */
export class HeldOutput {
  private writes: { text: string; onDrawn(): void }[] = [];
  private length = 0;
  private isLive = false;
  private isDragging = false;

  constructor(
    frame: HTMLElement,
    private readonly terminal: Terminal,
    /** More has come than can be held. */
    private readonly onDropped: () => void,
  ) {
    const endDrag = (): void => {
      this.isDragging = false;
      this.release();
    };
    frame.addEventListener(
      'mousedown',
      () => (this.isDragging = terminal.modes.mouseTrackingMode === 'none'),
      true,
    );
    for (const end of ['mouseup', 'contextmenu', 'blur']) addEventListener(end, endDrag);
    terminal.onSelectionChange(() => queueMicrotask(() => this.release()));
  }

  /** For another terminal, or a recording, which has its own pause. */
  reset(isLive: boolean): void {
    Object.assign(this, { isLive, writes: [], length: 0 });
    this.terminal.clearSelection();
    show({ paused: false });
  }

  /** `onTaken` does not wait for the selection to go, since the server's next words wait for it. */
  write(text: string, onDrawn: () => void, onTaken?: () => void): void {
    if (!this.isHolding) {
      this.release();
      this.terminal.write(text, () => {
        onDrawn();
        onTaken?.();
      });
      return;
    }
    this.length += text.length;
    if (!this.isFull) this.writes.push({ text, onDrawn });
    show({ paused: this.length > 0 && this.terminal.hasSelection() });
    onTaken?.();
  }

  private get isHolding(): boolean {
    return this.isLive && (this.isDragging || this.terminal.hasSelection());
  }

  private get isFull(): boolean {
    return this.length > MAX_HELD || this.writes.length >= MAX_WRITES;
  }

  private release(): void {
    const { writes, isFull } = this;
    if (this.isHolding || (writes.length === 0 && !isFull)) return;
    Object.assign(this, { writes: [], length: 0 });
    show({ paused: false });
    for (const { text, onDrawn } of writes) this.terminal.write(text, onDrawn);
    if (isFull) this.onDropped();
  }
}
