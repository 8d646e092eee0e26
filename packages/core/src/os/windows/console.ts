/** The console that the leader runs in: its modes, its input queue and its title. */
import { setTimeout as sleep } from 'node:timers/promises';
import { TITLE_PREFIX } from '../device.js';
import { lazyDll } from '../platform/dll.js';
import { forLineMode, keyEvents, NUDGE, RECORD_BYTES, textIn } from './key-events.js';
import { ECHO_INPUT, LINE_INPUT, PROCESSED_INPUT } from './modes.js';
import { type ConsoleState, UNECHOED_MARK } from './protocol.js';

const kernel = lazyDll('kernel32.dll', {
  CreateFileW: 'intptr_t (str16, uint32, uint32, void *, uint32, uint32, void *)',
  GetConsoleMode: 'int (intptr_t, void *)',
  SetConsoleMode: 'int (intptr_t, uint32)',
  SetConsoleCtrlHandler: 'int (void *, int)',
  GenerateConsoleCtrlEvent: 'int (uint32, uint32)',
  SetConsoleCP: 'int (uint32)',
  SetConsoleOutputCP: 'int (uint32)',
  SetConsoleTitleW: 'int (str16)',
  GetConsoleProcessList: 'uint32 (void *, uint32)',
  GetNumberOfConsoleInputEvents: 'int (intptr_t, void *)',
  PeekConsoleInputW: 'int (intptr_t, void *, uint32, void *)',
  WriteConsoleInputW: 'int (intptr_t, void *, uint32, void *)',
  FlushConsoleInputBuffer: 'int (intptr_t)',
});

const READ_AND_WRITE = 0xc000_0000;
const SHARE_READ_AND_WRITE = 3;
const OPEN_EXISTING = 3;
const CTRL_C_EVENT = 0;
/** SECURITY_ATTRIBUTES with its length, and with `bInheritHandle` set. */
const INHERITED = Uint32Array.of(24, 0, 0, 0, 1, 0);
const UTF_8 = 65001;
const VIRTUAL_TERMINAL_PROCESSING = 4;
const MAX_PROCESSES = 1024;
const MAX_PEEKED = 16 * 1024;
/** A blocked reader takes an event at once. An event loop has to wake first. */
const READER_MS = 10;

const open = (device: string): number =>
  kernel().CreateFileW(device, READ_AND_WRITE, SHARE_READ_AND_WRITE, INHERITED, OPEN_EXISTING, 0, null);

function numberFrom(call: (result: Uint32Array) => unknown): number {
  const result = new Uint32Array(1);
  call(result);
  return result[0] ?? 0;
}

const modeOf = (handle: number): number => numberFrom((mode) => kernel().GetConsoleMode(handle, mode));

export class Console {
  private readonly input = open('CONIN$');
  private readonly output = open('CONOUT$');
  /** node-pty has given the leader none. */
  readonly standardHandles: number[] = [this.input, this.output, this.output];

  /** Without the flag, the console would break a line that ends at the margin, and print sequences as text. */
  constructor() {
    kernel().SetConsoleMode(this.output, modeOf(this.output) | VIRTUAL_TERMINAL_PROCESSING);
    kernel().SetConsoleCP(UTF_8);
    kernel().SetConsoleOutputCP(UTF_8);
  }

  state(): ConsoleState {
    const records = Buffer.alloc(Math.min(this.queued, MAX_PEEKED) * RECORD_BYTES);
    const peek = (count: Uint32Array): unknown =>
      records.length && kernel().PeekConsoleInputW(this.input, records, records.length / RECORD_BYTES, count);
    return { mode: modeOf(this.input), unread: textIn(records.subarray(0, numberFrom(peek) * RECORD_BYTES)) };
  }

  /** A program that is started after this would inherit it. */
  ignoreInterrupts(): void {
    kernel().SetConsoleCtrlHandler(null, 1);
  }

  pids(): number[] {
    const pids = new Uint32Array(MAX_PROCESSES);
    return [...pids.subarray(0, kernel().GetConsoleProcessList(pids, pids.length))];
  }

  mark(text: string): void {
    kernel().SetConsoleTitleW(TITLE_PREFIX + text);
  }

  discardInput(): void {
    kernel().FlushConsoleInputBuffer(this.input);
  }

  async type(keys: string): Promise<void> {
    this.write(keyEvents(modeOf(this.input) & LINE_INPUT ? forLineMode(keys) : keys));
    await this.empties(() => !this.state().unread);
  }

  /** Says whether it could. Only the console itself can break off a read with Ctrl+C. */
  async interrupt(): Promise<boolean> {
    if (!(modeOf(this.input) & PROCESSED_INPUT)) await this.type('\x03');
    else if (await this.isRead()) return false;
    else kernel().GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
    return true;
  }

  /**
   * Whether something waits for input. A nudge that nobody takes stays in the queue, as a key's release does. A program
   * may have seen it there, and would throw away the next key in its place.
   */
  async isRead(): Promise<boolean> {
    if (this.state().unread) return false;
    if (this.queued === 0) this.write(NUDGE);
    if (!(await this.empties(() => this.queued === 0))) return false;
    if (!(modeOf(this.input) & LINE_INPUT)) return true;
    // .NET's KeyAvailable throws events away too. Only a read that is blocked takes one as it is written.
    this.write(NUDGE);
    return this.queued === 0;
  }

  /** Only for a reader that waits, so that the line cannot lie in the queue for another. */
  async feed(line: string): Promise<void> {
    const mode = modeOf(this.input);
    const muted = mode & ~ECHO_INPUT;
    kernel().SetConsoleMode(this.input, muted);
    if (mode & LINE_INPUT) this.mark(UNECHOED_MARK);
    this.write(keyEvents(`${line}\r`, true));
    await this.empties(() => !this.state().unread);
    // The program may have set modes of its own since.
    if (modeOf(this.input) === muted) kernel().SetConsoleMode(this.input, mode);
  }

  private get queued(): number {
    return numberFrom((count) => kernel().GetNumberOfConsoleInputEvents(this.input, count));
  }

  private write(records: Buffer): void {
    kernel().WriteConsoleInputW(this.input, records, records.length / RECORD_BYTES, new Uint32Array(1));
  }

  /** A timer takes 16 ms on Windows, which is too slow for each line of a filter's data. */
  private async empties(isEmpty: () => boolean): Promise<boolean> {
    for (const startedAt = performance.now(); !isEmpty(); ) {
      const waitedMs = performance.now() - startedAt;
      if (waitedMs > READER_MS) return false;
      if (waitedMs > 1) await sleep(1);
    }
    return true;
  }
}
