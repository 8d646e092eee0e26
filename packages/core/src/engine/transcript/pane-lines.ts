import { type Notice, notice } from '../../notices.js';
import type { Command } from '../commands/commands.js';
import type { Terminal } from '../terminal/terminal.js';

const MAX_LINES = 64;
const COMPARED = 60;

const squeezed = (text: string): string => text.replace(/\s/g, '');

/** A multiplexer draws only its window. A command whose own line has left that has lost output too. */
export class PaneLines {
  /** The lines whose output no result has had whole. */
  private typed: string[] = [];

  constructor(private readonly terminal: Terminal) {}

  /** The pane has been told to leave, and its window still shows output that would go with it. */
  get isAboutToGo(): boolean {
    const { isPane, isBeingLeft } = this.terminal.reader;
    return Boolean(isPane && isBeingLeft) && this.typed.length > 0;
  }

  add({ prompt, text }: Command): void {
    const { isPane, isBeingLeft } = this.terminal.reader;
    if (!isPane || text.includes('\n')) return;
    if (isBeingLeft) this.typed = [];
    else if (this.typed.length < MAX_LINES) this.typed.push(squeezed(prompt + text).slice(0, COMPARED));
  }

  /** For each time that the window is handed on. */
  notice(): Notice | undefined {
    const { screen, reader, turns } = this.terminal;
    if (this.typed.length === 0 || !turns.latest.printed) return undefined;
    const shown = screen.display.alternate ? squeezed(screen.text()) : '';
    const isWhole = this.typed.every((line) => shown.includes(line));
    this.typed = isWhole && reader.command ? this.typed.slice(-1) : [];
    return isWhole ? undefined : notice('paneScrolled');
  }
}
