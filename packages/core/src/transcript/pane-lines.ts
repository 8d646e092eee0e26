import type { Terminal } from '../terminal/terminal.js';

const REMARK =
  "Lines have scrolled out of the multiplexer's window, or were cleared, and are not in this output. Its own history has them: see `tmux capture-pane -p -S -`, or screen's `hardcopy -h`.";

const MAX_LINES = 64;
const COMPARED = 60;

const squeezed = (text: string): string => text.replace(/\s/g, '');

/** A multiplexer draws only its window. A command whose own line has left that has lost output too. */
export class PaneLines {
  /** The lines whose output no result has had whole. */
  private typed: string[] = [];

  /** `beforeLeaving` is called while the window still shows what would go with it. */
  constructor(
    private readonly terminal: Terminal,
    beforeLeaving: () => void,
  ) {
    terminal.listen({
      onCommand: ({ prompt, text }) => {
        const { isPane, isBeingLeft } = terminal.shells.layers.top ?? {};
        if (!isPane || text.includes('\n')) return;
        if (isBeingLeft) {
          if (this.typed.length > 0) beforeLeaving();
          this.typed = [];
        } else if (this.typed.length < MAX_LINES)
          this.typed.push(squeezed(terminal.redactor.hide(prompt + text)).slice(0, COMPARED));
      },
    });
  }

  /** For each time that the window is handed on. */
  remark(): string | undefined {
    const { screen, shells, turns } = this.terminal;
    if (this.typed.length === 0 || !turns.latest.printed) return undefined;
    const shown = screen.display.alternate ? squeezed(screen.text()) : '';
    const isWhole = this.typed.every((line) => shown.includes(line));
    this.typed = isWhole && shells.layers.top?.command ? this.typed.slice(-1) : [];
    return isWhole ? undefined : REMARK;
  }
}
