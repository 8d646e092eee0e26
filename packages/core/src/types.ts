/** Text or bytes, at once or as they come. 8 MiB at most. */
export type Input = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Who types. */
export type Actor = 'agent' | 'person';

export interface Size {
  rows: number;
  cols: number;
}

export interface RunOptions {
  /** Typed a line per prompt. A filter gets exactly these bytes. */
  input?: Input;
  /** Part of a question, in any letter case, and its reply. Tried before `input`. */
  answers?: Readonly<Record<string, string>>;
  /** Key names such as `Enter` and `Ctrl+C`, or text. Sent after `input`. */
  keys?: readonly string[];
  /** A regular expression for the end of the reader's prompt. Lines of `input` then go only there. It holds until another is given. */
  prompt?: string;
  /** Return once the output, the echo of input aside, holds this text. */
  waitFor?: string;
  /** Once the output, the echo of input aside, holds one of these texts, nothing more is typed. */
  stopOn?: readonly string[];
  /** Once all is typed, go on until one of these holds: `exit`, `now`, `match:REGEX`, `gone:TEXT` or `quiet:SECS`. */
  until?: string | readonly string[];
  /** Type nothing more after a line has failed, at a shell or a REPL. */
  stopOnFailure?: boolean;
  /** A line for `bash -c`, or for PowerShell on Windows, in place of the command and its arguments. */
  shell?: string;
  /** Default 30,000. */
  timeoutMs?: number;
  cwd?: string;
  /** Added to this process's own environment. */
  env?: Readonly<Record<string, string>>;
  /** The cap on `stdout`. Default 16 MiB. 0 keeps nothing, for callers of `onOutput`. */
  maxOutputBytes?: number;
  /**
   * `transcript` keeps the greeting, prompts and typed lines in `stdout`. `image` adds a picture of the screen.
   * `changes` gives only a screen's rows that differ from the last. `all` reads a terminal's text from its start.
   * `commands` gives each typed line with its output and its status, as a script for `replay`.
   */
  view?: 'transcript' | 'image' | 'changes' | 'all' | 'commands';
  /** Keep only the numbered lines that match this regular expression, with two lines around each. */
  grep?: string;
  /** Keep only the numbered lines from this one on. A negative number counts from the end. */
  fromLine?: number;
  /** Run nothing, and read or search this file of an earlier result. */
  outputFile?: string;
  /** Run nothing, and list the open terminals. */
  list?: boolean;
  /** Part of a question for a password, and the name of the secret that answers it. */
  secrets?: Readonly<Record<string, string>>;
  /** Why a person should take the open terminal. */
  askUser?: string;
  /** Copy this file to the shell at which the terminal of `sessionId` stands. */
  put?: string;
  /** Copy this file from that shell. */
  get?: string;
  /** The file or the folder that `put` or `get` writes. Default: the working folder on that side. */
  to?: string;
  /** Start a terminal that stays open under this name. */
  name?: string;
  /** Default 50. */
  rows?: number;
  /** Default 200. */
  cols?: number;
  /** Leave the program running, and return a `sessionId`. */
  keepOpen?: boolean;
  /** Go on with the terminal of that id or name. It stays open unless `keepOpen` is `false`. `a,b,c` waits on several. */
  sessionId?: string;
  /** Aborting rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** Receives all of `stdout`, uncut, as it becomes final. A returned promise holds the program back. */
  onOutput?: (text: string) => unknown;
  /** Receives the preamble as soon as it is known to be one. */
  onPreamble?: (text: string) => unknown;
  /** Receives the latest line of output about once a second; an empty string before there is any. */
  onProgress?: (line: string) => unknown;
}

export type WaitKind = 'question' | 'password' | 'continuation' | 'screen' | 'prompt' | 'user';

export interface Waiting {
  kind: WaitKind;
  /** For a menu, the highlighted item. */
  prompt: string;
}

export interface OpenTerminal {
  sessionId: string;
  command: string;
  /** The present folder, where that is known, and otherwise the first. */
  cwd: string;
  where?: string;
  state: 'running' | 'waiting' | 'exited';
  waiting?: Waiting;
  exitCode: number | null;
  /** Since it last printed or was typed at. */
  idleSecs: number;
  lastLine: string;
}

export interface RunResult {
  stdout: string;
  /** `null` unless the program ended by itself. */
  exitCode: number | null;
  durationMs: number;
  timedOut: boolean;
  /** A signal that shuck did not send ended it. `exitCode` is 128 plus its number. */
  signal?: string;
  waiting?: Waiting;
  /** What happened, where the other fields do not say it. */
  note?: string;
  /** The status of the last command in an open shell that is back at its prompt. */
  lastExitCode?: number;
  /** `user@host:folder` of an open shell that is behind a relay, or is another user's. */
  where?: string;
  /** On a screen, the texts that stand out by their background. */
  highlighted?: string[];
  /** The text of `stopOn` that came, or the text that a condition of `until` matched. */
  matched?: string;
  /** What came before the first command prompt at which a line was typed. */
  preamble?: string;
  omittedBytes?: number;
  /** Holds the whole output when `stdout` was cut. */
  outputFile?: string;
  unsentLines?: number;
  unsentKeys?: number;
  /** The TCP ports on which a named terminal's processes listen. */
  ports?: number[];
  terminals?: OpenTerminal[];
  /** The screen, as a PNG. */
  imageFile?: string;
  /** The terminal is still open. */
  sessionId?: string;
  /** The call timed out at this limit of the operator's, which is less than it asked for. */
  timeoutCapMs?: number;
}

export interface ReplayOptions extends Pick<RunOptions, 'signal'> {
  /** The program's folder, unless the script names one. */
  cwd?: string;
  /** For each step. Default 30,000. */
  timeoutMs?: number;
  /** Write the outputs and statuses that differ into the script, and go on. */
  update?: boolean;
  /** Is told when a step waits for the owner's approval. */
  onNotice?: (text: string) => unknown;
}

export interface ReplayResult {
  passed: boolean;
  /** The first. Nothing was typed after it, and the script was not changed. */
  difference?: { line: number; message: string; expected: string; actual: string };
  /** With `update`, how many steps were rewritten. */
  updated?: number;
}

/** What an operator allows. */
export interface Limits {
  /** Names or paths of the only programs that may run. */
  allowCommands?: readonly string[];
  /** The only names that `env` may set. With `allowCommands` the default is none. */
  allowEnv?: readonly string[];
  /** The cap on every call's timeout. */
  maxTimeoutMs?: number;
  /** Programs being started and driven at once. Default 64. */
  maxRunning?: number;
  /** Calls that may wait for their turn. Default 256. */
  maxQueued?: number;
  /** Open terminals. Default 64. */
  maxSessions?: number;
  /** An open terminal that gets no call for this long is ended. Default 30 minutes. */
  idleTimeoutMs?: number;
  /** Keep the ids of unnamed terminals out of lists and refusals, for when they belong to other callers. */
  hideSessionIds?: boolean;
  /** Named secrets, beside those in `SHUCK_SECRET_*` variables. */
  secrets?: Readonly<Record<string, string>>;
  /** A folder in which each file is a named secret. */
  secretsDir?: string;
  /** For a secret's name, the only programs that may read it. */
  secretsFor?: Readonly<Record<string, readonly string[]>>;
  /** A file with the owner's rules. `connect` and the servers are also bound by the one in SHUCK_HOME. */
  policy?: string;
  /** Write a recording of each program to this folder. */
  recordDir?: string;
  /** Type the hooks at shells behind ssh and in containers, to learn their statuses. Default true. */
  remoteHooks?: boolean;
  /** Confine each program with bubblewrap. */
  sandbox?: boolean;
  /** Paths that a confined program may write, beside the working folder. */
  sandboxWrite?: readonly string[];
  /** Paths that it cannot see, beside the usual credentials. */
  sandboxHide?: readonly string[];
  /** Let it use the network. */
  sandboxNet?: boolean;
}
