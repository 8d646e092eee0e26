import { once } from 'node:events';
import { exitCodeOf, hasCode, type Update, type ViewerInput } from '@shuck/core/internal';
import { UserTerminals } from '@shuck/core/sharing';
import { UsageError } from './flags.js';
import { stderr, stdout } from './own-streams.js';
import { onTermination } from './termination.js';

const DETACH = '\x1d';
const INTERRUPT = '\x03';
/** Undoes every mode that a program can have set through shuck, and leaves the cursor where it is. */
const PLAIN_MODES = '\x1b[0m\x0f\x1b(B\x1b[4l\x1b[?1;1000;1002;1003;1006;2004l\x1b[?7;25h\x1b7\x1b[r\x1b8';
const CLEAR = '\x1b[H\x1b[2J';
const SWITCH = /\x1b\[\?(?:47|1047|1049)([hl])/g;

/** The person's own screen, which is always left as it was found. */
class View {
  private onAlternateScreen = false;

  /** Gives a promise while the screen is behind. */
  show(update: Update): unknown {
    if (update.type !== 'snapshot' && update.type !== 'output') return undefined;
    const text = update.type === 'snapshot' ? this.undo() + CLEAR + update.text : update.text;
    for (const [, state] of text.matchAll(SWITCH)) this.onAlternateScreen = state === 'h';
    return stdout.write(text) || once(stdout, 'drain');
  }

  undo(): string {
    const leave = this.onAlternateScreen ? '\x1b[?1049l' : '';
    this.onAlternateScreen = false;
    return leave + PLAIN_MODES;
  }
}

type ViewerAction = { type: 'keys'; text: string } | { type: 'resize'; size: { rows: number; cols: number } };

/** Sends what the person does, in order. */
function connectKeyboard(
  write: (action: ViewerAction) => Promise<void>,
  types: boolean,
  leave: () => void,
): void {
  const { stdin } = process;
  let sent: Promise<unknown> = Promise.resolve();
  // A key that comes after the program's end has nowhere to go, and the watch reports that end.
  const report = (error: Error): unknown =>
    hasCode(error, 'INVALID_OPTION') && stdout.write(`\r\nshuck: ${error.message}.\r\n`);
  const send = (action: ViewerAction): void => {
    sent = sent.then(() => write(action)).catch(report);
  };
  const fit = (): void => send({ type: 'resize', size: { rows: stdout.rows, cols: stdout.columns } });
  if (types && stdout.rows > 1) fit();
  if (types) stdout.on('resize', fit);
  stdin.setRawMode(true).setEncoding('utf8').on('end', leave).on('error', leave);
  stdin.on('data', (keys: string) => {
    const [text = '', ...after] = keys.split(DETACH);
    if (types && text) send({ type: 'keys', text });
    if (after.length > 0 || (!types && text.includes(INTERRUPT))) void sent.then(leave);
  });
}

/** Shows an open terminal on this one until the person detaches. One who `types` also gets its keyboard and size. */
export async function attach(id: string, types: boolean): Promise<number> {
  const { stdin } = process;
  if (types && !(stdin.isTTY && stdout.isTTY))
    throw new UsageError('--attach needs a terminal. From a script, use --session');
  const host = new UserTerminals();
  const viewer = crypto.randomUUID();
  const left = new AbortController();
  const leave = (): void => left.abort();
  const view = new View();
  let ending = 'It was closed';
  let hasStarted = false;
  onTermination(leave);
  stdout.on('error', leave);

  function onUpdate(update: Update): unknown {
    if (!hasStarted) {
      // The hint scrolls out of sight, and stays in the scrollback with all that was on the screen.
      if (stdout.isTTY) stdout.write(`shuck: Ctrl+] detaches.${'\r\n'.repeat(stdout.rows)}`);
      if (stdin.isTTY)
        connectKeyboard((action) => host.write(id, { ...action, viewer } as ViewerInput), types, leave);
    }
    hasStarted = true;
    if (update.type === 'exit') ending = `Its program ended, with status ${exitCodeOf(update.exit)}`;
    return view.show(update);
  }

  try {
    await host.watch(id, { viewer, signal: left.signal, onUpdate });
  } finally {
    if (hasStarted) stdout.write(`${view.undo()}\r\n`);
    if (stdin.isTTY && stdin.isRaw) stdin.on('error', () => {}).setRawMode(false);
  }
  stderr.write(`shuck: ${left.signal.aborted ? 'Detached. The terminal stays open' : ending}.\n`);
  return 0;
}
