/** What a probe learned about the terminal's foreground processes. */
export interface Evidence extends Activity {
  /** The foreground process group. */
  group: number;
  /** `local`: this is about the program behind a relay. `remote`: it is about a relay that hides its program. */
  relay?: 'local' | 'remote';
  /** One of them is a client such as ssh or `docker exec`, whose program runs elsewhere. */
  hasClient?: boolean;
}

export interface Activity {
  /**
   * - `reading`: one is blocked on the terminal alone.
   * - `watching`: an event loop watches the terminal among other things, as it may do at any time.
   * - `busy`: none is listening.
   * - `unknown`: they sleep, and nothing says on what.
   */
  state: 'reading' | 'watching' | 'busy' | 'unknown';
  /** A thread is at work, so more output may be on its way. */
  running: boolean;
  /** The process that listens. */
  reader?: number;
  readerName?: string;
  /** The reader is a shell that was started with no script, and has the terminal to itself. Absent where it is no shell, or the system does not say. */
  isInteractiveShell?: boolean;
  /** The reader is a shell that runs a script. */
  isScript?: boolean;
  /** The PS1 with which that shell was started. */
  givenPrompt?: string;
  /** The name of a process that the terminal has stopped for using it from the background, where all else waits for it. */
  stopped?: string;
  /** An event loop that has no timer, socket or child, so that only the terminal can wake it. */
  dormant?: boolean;
  /** The shortest time limit among the waits of a reader that watches. Absent if it may pass keys on to another. */
  soonestTimerMs?: number;
  /** A program such as `watch` has shown its command's output, and sleeps until the next run. */
  isBetweenRuns?: boolean;
  /** The reader has written something, and its output goes to a pipe or a file, where a prompt may be stuck. */
  wroteElsewhere?: boolean;
  /** It is busy, but may look for a key from time to time, which cannot be seen. */
  mayPoll?: boolean;
  /** The kernel did not say so: it follows from what any process can see of another. */
  inferred?: boolean;
}
