import { useWidths } from '@shuck/core/widths';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal } from '@xterm/xterm';
import { byId } from '../dom.js';
import { followGestures } from './gestures.js';
import { HeldOutput } from './held-output.js';
import { type KeyContext, useOf } from './key-use.js';
import { Zoom } from './zoom.js';

const MAX_SIDE = 1000;
const RECORDING_SCROLLBACK = 2000;
const MIDDLE_BUTTON = 1;
/** The server sends each mode in a sequence of its own. */
const MOUSE_MODE = /\x1b\[\?(100[023])([hl])|\x1bc/g;
const PANS: Record<string, [cols: number, rows: number]> = {
  ArrowLeft: [-8, 0],
  ArrowRight: [8, 0],
  ArrowUp: [0, -3],
  ArrowDown: [0, 3],
};

/** The live terminal that the screen shows. A recording has none. */
export interface ScreenListener {
  keyContext(): Pick<KeyContext, 'takesKeys' | 'hasControl' | 'isAsked'>;
  onKeys(text: string): void;
  onLeave(): void;
  onScrollBack(pixels: number): void;
  onSearch(): void;
  /** The screen has to be sent anew. */
  onOutputDropped(): void;
}

/** The content security policy takes a style element only with the page's nonce, and xterm.js makes several. */
function passNonceToStyles(): void {
  const nonce = document.querySelector('script')?.nonce ?? '';
  const create = document.createElement.bind(document);
  document.createElement = (tag: string, options?: ElementCreationOptions) =>
    tag === 'style' ? Object.assign(create(tag), { nonce }) : create(tag, options);
}

/** The terminal's screen on the page, for a live program or a recording. */
export class ScreenView {
  readonly zoom: Zoom;
  private readonly frame = byId('screen');
  private readonly terminal: Terminal;
  private listener: ScreenListener | undefined;
  private readonly held: HeldOutput;
  /** The word that a phone's keyboard has shown, and has not yet handed over. */
  private composing = '';
  /** The program gets the mouse only from one who has control. For anyone else it selects text. */
  private readonly mouse = { wanted: '', given: '', isAllowed: false };

  constructor() {
    passNonceToStyles();
    this.terminal = new Terminal({
      fontFamily: getComputedStyle(document.body).getPropertyValue('--mono'),
      allowProposedApi: true,
      allowTransparency: true,
      altClickMovesCursor: false,
      minimumContrastRatio: 4.5,
      theme: { background: '#0b0d1000', foreground: '#e8eaed' },
    });
    useWidths(this.terminal, new Unicode11Addon());
    this.zoom = new Zoom(this.frame, this.terminal);
    this.held = new HeldOutput(this.frame, this.terminal, () => this.listener?.onOutputDropped());
    this.frame.addEventListener('compositionupdate', ({ data }) => (this.composing = data));
    this.frame.addEventListener('compositionend', () => (this.composing = ''));
    this.terminal.onData((text) => this.listener?.onKeys(text));
    this.terminal.attachCustomKeyEventHandler((event) => this.isForProgram(event));
    followGestures(this.frame, this.zoom, {
      passesWheel: () =>
        this.listener ? this.mouse.isAllowed && this.isFullScreen : !this.zoom.canPanUp && this.hasScrollback,
      onScrollBack: (pixels) => this.listener?.onScrollBack(pixels),
    });
    // On Linux it would paste what is selected.
    this.frame.onmouseup = (event) => event.button !== MIDDLE_BUTTON || this.mouse.isAllowed;
  }

  get hasFocus(): boolean {
    return this.frame.contains(document.activeElement);
  }

  get usesApplicationCursor(): boolean {
    return this.terminal.modes.applicationCursorKeysMode;
  }

  /** Empties the screen for another terminal, or for a recording. */
  begin(listener?: ScreenListener): void {
    this.listener = listener;
    this.held.reset(listener !== undefined);
    this.terminal.options.scrollback = listener ? 0 : RECORDING_SCROLLBACK;
    this.allow({ keys: false, mouse: false });
    this.clear();
    this.zoom.reset();
  }

  /** It has to be in sight when it is first opened, to be measured. */
  open(): void {
    const { terminal } = this;
    if (terminal.element || this.frame.offsetWidth === 0) return;
    terminal.open(this.frame);
    if (terminal.element) this.zoom.observe(terminal.element);
  }

  allow({ keys, mouse }: { keys: boolean; mouse: boolean }): void {
    this.terminal.options.disableStdin = !keys;
    if (this.mouse.isAllowed === mouse) return;
    this.mouse.isAllowed = mouse;
    this.write('');
  }

  /** Like `resize`, it takes its turn after what has been written. */
  clear(): void {
    this.write('\x1bc');
  }

  resize({ rows, cols }: { rows: number; cols: number }): void {
    const side = (cells: number): number => Math.min(Math.max(cells || 2, 2), MAX_SIDE);
    this.held.write('', () => this.terminal.resize(side(cols), side(rows)));
  }

  write(text: string, then?: () => void): void {
    const { mouse } = this;
    const drawn = text.replace(MOUSE_MODE, (sequence, mode, state) => {
      mouse.wanted = state === 'h' ? mode : '';
      if (!mode) mouse.given = '';
      return mode ? '' : sequence;
    });
    const due = mouse.isAllowed ? mouse.wanted : '';
    const change = due ? `\x1b[?${due}h` : '\x1b[?1000l';
    this.held.write(due === mouse.given ? drawn : drawn + change, () => this.zoom.noteOutput(), then);
    mouse.given = due;
  }

  /** Types that word, so that a key of the page's own cannot overtake it. xterm.js forgets it when its field loses the focus. */
  endComposition(): void {
    const { composing, terminal } = this;
    if (!composing) return;
    this.composing = '';
    terminal.blur();
    terminal.focus();
    this.listener?.onKeys(composing);
  }

  paste(text: string): void {
    this.terminal.paste(text);
  }

  focus(): void {
    this.terminal.focus();
  }

  private get isFullScreen(): boolean {
    return this.terminal.buffer.active.type === 'alternate';
  }

  private get hasScrollback(): boolean {
    return this.terminal.buffer.active.baseY > 0;
  }

  private isForProgram(event: KeyboardEvent): boolean {
    const { listener, terminal } = this;
    const use = useOf(event, {
      ...(listener?.keyContext() ?? { takesKeys: false, hasControl: false, isAsked: false }),
      hasSelection: terminal.hasSelection(),
      isMac: /Mac|iPhone|iPad/.test(navigator.platform),
    });
    if (use === 'type' || use === 'browser' || event.type !== 'keydown') return use === 'type';
    const acts = {
      // The clipboard's own interface is missing where a page is served without TLS.
      copy: () => document.execCommand('copy'),
      deselect: () => terminal.clearSelection(),
      leave: () => listener?.onLeave(),
      search: () => listener?.onSearch(),
      'scroll-back': () =>
        listener ? listener.onScrollBack(this.frame.clientHeight) : terminal.scrollPages(-1),
      pan: () =>
        this.zoom.pan(...(PANS[event.key] ?? [0, 0])) || event.key !== 'ArrowUp' || listener?.onScrollBack(0),
    };
    event.preventDefault();
    acts[use]();
    return false;
  }
}
