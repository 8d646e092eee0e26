import { createRequire } from 'node:module';
import type { IBuffer, ITerminalAddon, Terminal as Xterm } from '@xterm/headless';
import type { Size } from '../types.js';
import { useWidths } from './widths.js';

/** What the emulator uses of xterm's private parts. Its version is pinned for this. */
export interface XtermInternals extends Xterm {
  _core: {
    /** The public `write` parses on a timer. A look at the screen must see all that was read, so it cannot wait. */
    writeSync(data: string): void;
    buffer: { scrollTop: number; scrollBottom: number; x: number; y: number };
    _inputHandler: {
      _curAttrData: { isBgDefault(): boolean };
      _resetBufferLine(y: number): void;
      _eraseInBufferLine(y: number, start: number, end: number, clearWrap: boolean): void;
      carriageReturn(): boolean;
      lineFeed(): boolean;
      backspace(): boolean;
    };
  };
}

type Serializer = ITerminalAddon & { serialize(options: { scrollback: number }): string };

const loaded = new Map<string, unknown>();

function load<Module>(name: string): Module {
  if (!loaded.has(name)) loaded.set(name, createRequire(import.meta.url)(name));
  return loaded.get(name) as Module;
}

/** For a process that cannot count on its files being there later. */
export function loadXterm(): void {
  for (const name of ['headless', 'addon-unicode11', 'addon-serialize']) load(`@xterm/${name}`);
}

export function openXterm(size: Size, lineFeedReturns: boolean): XtermInternals {
  const { Terminal } = load<{ Terminal: typeof Xterm }>('@xterm/headless');
  const { Unicode11Addon } = load<{ Unicode11Addon: new () => ITerminalAddon }>('@xterm/addon-unicode11');
  const terminal = new Terminal({
    ...size,
    scrollback: 1,
    allowProposedApi: true,
    logLevel: 'off',
    convertEol: lineFeedReturns,
  });
  useWidths(terminal, new Unicode11Addon());
  return terminal as XtermInternals;
}

/** To make a row that is not full wrap, the addon draws dashes and does not always erase them. So it is shown no wraps. */
function unwrapped(buffer: IBuffer): IBuffer {
  const getLine = (y: number): unknown => {
    const line = buffer.getLine(y);
    return line && Object.defineProperty(line, 'isWrapped', { value: false });
  };
  return Object.create(buffer, { getLine: { value: getLine } });
}

/** The addon stops at the last row with text, so the coloured ground under a box would be missing. */
function groundBelowText({ buffer: { active }, rows }: Xterm): string {
  let painting = '';
  for (let y = rows - 1; y >= 0 && !active.getLine(active.baseY + y)?.translateToString(true); y--) {
    const cell = active.getLine(active.baseY + y)?.getCell(0);
    const color = cell?.getBgColor() ?? 0;
    const ground = cell?.isBgRGB() ? `2;${color >> 16};${(color >> 8) & 255};${color & 255}` : `5;${color}`;
    if (cell && !cell.isBgDefault()) painting += `\x1b[${y + 1}H\x1b[0;48;${ground}m\x1b[K`;
  }
  return painting && `\x1b7${painting}\x1b8`;
}

/** What to write to an empty terminal for it to show the same, and to go on in the same way. */
export function serialize(terminal: XtermInternals): string {
  const serializer = new (load<{ SerializeAddon: new () => Serializer }>(
    '@xterm/addon-serialize',
  ).SerializeAddon)();
  const { normal, alternate, active } = terminal.buffer;
  const buffer = { normal: unwrapped(normal), alternate: unwrapped(alternate), active };
  serializer.activate(Object.create(terminal, { buffer: { value: buffer } }));
  // The addon would start the alternate screen in the present colour, where it means the default one.
  const grid = serializer.serialize({ scrollback: 0 }).replace('\x1b[?1049h', '\x1b[0m$&');
  const { scrollTop, scrollBottom, x, y } = terminal._core.buffer;
  // It leaves out the scroll region, and counts one cell short from a cursor that waits at the margin.
  const hasRegion = scrollTop > 0 || scrollBottom < terminal.rows - 1;
  const region = hasRegion ? `\x1b[${scrollTop + 1};${scrollBottom + 1}r` : '';
  return (
    grid +
    groundBelowText(terminal) +
    region +
    (hasRegion || x < terminal.cols ? `\x1b[${y + 1};${x + 1}H` : '')
  );
}
