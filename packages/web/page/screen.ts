import { useWidths } from '@shuck/core/widths';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/xterm';
import { byId } from './dom.js';

const FONT = { largest: 14, smallest: 11, widthPerSize: 0.61, heightPerSize: 1.22 };
const PADDING = 28;
const MAX_SIDE = 1000;

/** The content security policy takes a style element only with the page's nonce, and xterm.js makes several. */
function passNonceToStyles(): void {
  const nonce = document.querySelector('script')?.nonce ?? '';
  const create = document.createElement.bind(document);
  document.createElement = (tag: string, options?: ElementCreationOptions) =>
    tag === 'style' ? Object.assign(create(tag), { nonce }) : create(tag, options);
}

/** The terminal on the page, for a live program or a recording. */
export class ScreenView {
  private readonly frame = byId('screen');
  private readonly terminal: Terminal;
  private isOpen = false;

  constructor(onKeys: (text: string) => void, onLeave: () => void) {
    passNonceToStyles();
    const styles = getComputedStyle(document.body);
    this.terminal = new Terminal({
      fontFamily: styles.getPropertyValue('--mono'),
      scrollback: 2000,
      allowProposedApi: true,
      allowTransparency: true,
      minimumContrastRatio: 3,
      theme: { background: '#0b0d1000', foreground: '#e8eaed' },
    });
    useWidths(this.terminal, new Unicode11Addon());
    this.terminal.onData(onKeys);
    this.terminal.attachCustomKeyEventHandler((event) => {
      const leaves = event.ctrlKey && event.key === ']';
      if (leaves) onLeave();
      // A terminal that takes no keys must not keep Tab from moving on.
      return !leaves && !(event.key === 'Tab' && this.terminal.options.disableStdin);
    });
    new ResizeObserver(() => this.fitFont()).observe(this.frame);
  }

  /** The size that would fill the frame. */
  get fittingSize(): { rows: number; cols: number } {
    const { clientWidth, clientHeight } = this.frame;
    const size = clientWidth < 600 ? FONT.smallest : FONT.largest;
    return {
      rows: Math.floor((clientHeight - PADDING) / (size * FONT.heightPerSize)),
      cols: Math.floor((clientWidth - PADDING) / (size * FONT.widthPerSize)),
    };
  }

  set takesKeys(takes: boolean) {
    this.terminal.options.disableStdin = !takes;
  }

  /** Like `resize`, it takes its turn after what has been written. */
  clear(): void {
    if (!this.isOpen) this.terminal.open(this.frame);
    this.isOpen = true;
    this.terminal.write('\x1bc');
  }

  resize({ rows, cols }: { rows: number; cols: number }): void {
    const side = (cells: number): number => Math.min(Math.max(cells || 2, 2), MAX_SIDE);
    this.terminal.write('', () => {
      this.terminal.resize(side(cols), side(rows));
      this.fitFont();
    });
  }

  write(text: string, then?: () => void): void {
    this.terminal.write(text, () => {
      this.keepCursorInSight();
      then?.();
    });
  }

  focus(): void {
    this.terminal.focus();
  }

  private fitFont(): void {
    const fitting = Math.floor((this.frame.clientWidth - PADDING) / this.terminal.cols / FONT.widthPerSize);
    const isHopeless = fitting < FONT.smallest;
    this.terminal.options.fontSize = isHopeless ? FONT.smallest + 2 : Math.min(fitting, FONT.largest);
  }

  /** The program's screen may be taller than the frame. */
  private keepCursorInSight(): void {
    const { frame, terminal } = this;
    const rowHeight = (terminal.element?.clientHeight ?? 0) / terminal.rows;
    const top = terminal.buffer.active.cursorY * rowHeight;
    const least = top + rowHeight + PADDING - frame.clientHeight;
    frame.scrollTop = Math.min(Math.max(frame.scrollTop, least), top);
  }
}
