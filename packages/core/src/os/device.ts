/**
 * All that the engine asks of the operating system. `Pty` and `ConsoleDevice` are the real things, and a trace's replay stands in
 * for them. Descriptors, signals and /proc stay behind this interface. What differs between Linux and macOS is in
 * linux/ and darwin/, and system.ts chooses between them.
 */
import type { Size } from '../types.js';
import type { Evidence } from './evidence.js';

/** Every descendant inherits this variable, so even a daemon that left its parent and session is found. */
export const TAG_VARIABLE = 'SHUCK_TERMINAL';

/** What the session leader calls itself, in place of its first argument. */
export const LEADER_TITLE = 'shuck-session-leader';

/**
 * A console on Windows keeps its title in order with its text, and passes it on. So a title that starts like this is a
 * message to shuck: a mark of the leader's, or the body of a control string that a shell wants to send.
 */
export const TITLE_PREFIX = 'shuck:';

/** Set in such a console. It says how many milliseconds a title may lag behind the text that follows it. */
export const LAG_VARIABLE = 'SHUCK_CONSOLE_LAG';

/** A path that has to exist while a sandbox runs. If it is absent it is made, as a file with this text or as a folder. */
export interface Placeholder {
  path: string;
  text?: string;
}

/** What to run, with every choice made. */
export interface Launch {
  file: string;
  /** Windows has only a line, so there they are quoted. */
  args: readonly string[];
  cwd: string;
  env: Record<string, string>;
  /** The command line that starts Perl, with any wrapper before it, for a program that runs under shuck's session leader. */
  sessionLeader?: readonly string[];
  /** With these, the wrapper is bubblewrap. */
  placeholders?: readonly Placeholder[];
  /** Nothing outside can reach its ports. */
  hasOwnNetwork?: boolean;
  /** The caller's, where that is another process. */
  umask?: number;
}

/** What processes stand ready for, apart from the terminal. */
export interface Services {
  /** The TCP ports on which they listen. */
  ports: number[];
  watchesFiles: boolean;
  isWorking: boolean;
}

export interface Modes {
  /** The kernel edits lines, and the program gets them whole. */
  canonical: boolean;
  echo: boolean;
  /** Ctrl+C is a signal, not a key. */
  signals: boolean;
  /** Enter arrives as a newline. Line editors switch this off, or swap the two; readers of a single key seldom do. */
  mapsReturn: boolean;
  /** A newline that is printed does not return the cursor. No line editor sets this. */
  isOutputRaw?: boolean;
}

export interface Exit {
  code: number;
  /** Its number, or 0. */
  signal: number;
}

export interface DeviceEvents {
  onText(text: string): void;
  /** Some of the next text stands for bytes that are no UTF-8. */
  onBadBytes(): void;
  /** Comes after all that the program printed. */
  onExit(exit: Exit): void;
}

/** How this system differs from others. */
export interface Traits {
  /** The kernel says what a process is blocked on, so a look is cheap and sure. */
  kernelTells: boolean;
  /** A line may be written with its newline quoted, and then be pushed to its reader with Ctrl+D. */
  pushesLines: boolean;
  /** A longer line has to be pushed on in pieces, or the terminal would drop its end. */
  pieceBytes: number;
  /** Finding a program's ports takes no other program, so it can be done at each turn. */
  listsPortsQuickly: boolean;
  /** End-of-file is a character, which some readers take for data. */
  endIsText?: boolean;
}

/** The terminal's line discipline, where shuck can see and set it. */
export interface Discipline {
  /** Input passes through a relay on this machine, and the modes are those of the relay's own terminal. */
  readonly isRelayed: boolean;
  /** The terminal itself has asked where the cursor is, whatever the modes are. */
  readonly awaitsReply: boolean;
  modes(): Modes;
  hasUnreadInput(): boolean;
  /** Switches the echo off, and returns the way back. */
  mute(): () => void;
  /** From now on each key goes to the program at once, with no echo. */
  leaveLineMode(): void;
  /** Keeps the terminal from printing anything for a Ctrl+D. */
  hideEndOfFile(): void;
  /** Takes back, and returns, the input that the program has not read. */
  retract(): Buffer;
}

/** The processes on the terminal, where shuck can see them. */
export interface ProcessView {
  /** The process group that has the terminal. */
  foreground(): number;
  /** What the foreground processes are doing. Nothing if that cannot be told now. */
  probe(quietMs: number): Promise<Evidence | undefined>;
  /** Of the foreground processes, or of all that the program started. */
  services(everywhere: boolean): Promise<Services>;
  /** Whether one that was started within so long still runs, apart from this reader and those that it runs under. */
  hasJobs(withinMs: number, reader: number | undefined): Promise<boolean>;
  /** The working folder of this process, or of the program, where the system shows it. */
  folderOf(pid?: number): string | undefined;
}

/** A stream of bytes in both directions. What it cannot tell or do, it leaves out. */
export interface Device extends Partial<Discipline>, Partial<ProcessView> {
  readonly traits: Traits;
  /** Written, but not yet taken by the terminal. */
  readonly queuedBytes: number;
  write(bytes: Buffer): void;
  /** Delivers what has been printed and not yet read. */
  drain(): void;
  /** While paused, the terminal fills and the program has to wait. */
  setPaused(paused: boolean): void;
  resize(size: Size): void;
  /** Ends all that the program started. It asks first, unless `noHandlerMayRun`. */
  end(noHandlerMayRun: () => Promise<boolean>): Promise<void>;
  /** From now on it does not keep this process from ending. */
  unref?(): void;
  close(): void;
}

export type FullDevice = Required<Device>;

/** The far side of ssh is the known case of a terminal that shows nothing but its text, so this is how that looks. */
const UNKNOWN: Discipline & ProcessView & Pick<FullDevice, 'unref'> = {
  isRelayed: false,
  awaitsReply: false,
  modes: () => ({ canonical: false, echo: false, signals: false, mapsReturn: false }),
  hasUnreadInput: () => false,
  mute: () => () => {},
  leaveLineMode() {},
  hideEndOfFile() {},
  retract: () => Buffer.alloc(0),
  foreground: () => 0,
  probe: async () => ({ state: 'watching', running: false, group: 0, relay: 'remote' }),
  services: async () => ({ ports: [], watchesFiles: false, isWorking: false }),
  hasJobs: async () => false,
  folderOf: () => undefined,
  unref() {},
};

export const withUnknowns = (device: Device): FullDevice =>
  Object.assign(
    device,
    Object.fromEntries(Object.entries(UNKNOWN).filter(([name]) => !(name in device))),
  ) as FullDevice;

export type OpenDevice = (events: DeviceEvents) => Device;

/** What node-pty's child prints, before it exits with 1, when the system refuses to start the program. */
export const failedStart = (reason: string): string => `execvp(3) failed.: ${reason}\r\n`;

/** As a shell reports it. */
export const exitCodeOf = ({ code, signal }: Exit): number => (signal ? 128 + signal : code);
