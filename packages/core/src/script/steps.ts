/** What was done at a terminal, as the view `commands` shows it and a script repeats it. */

/** Users keep scripts, so every later release has to read each format that one has written. */
export const SCRIPT_FORMAT = 1;

export type Verb = keyof typeof WORDS;

/** How many words each verb takes, at least and at most. */
export const WORDS = {
  run: [1, Infinity],
  format: [1, 1],
  cwd: [1, 1],
  env: [1, 1],
  size: [2, 2],
  prompt: [1, 1],
  line: [1, 1],
  reply: [2, 2],
  answer: [2, 2],
  secret: [1, 2],
  key: [1, Infinity],
  data: [1, 1],
  eof: [0, 0],
  put: [2, 2],
  get: [2, 2],
  /** What a script cannot hold, such as a person's keys. */
  omitted: [1, 1],
} as const;

export interface Action {
  verb: Verb;
  words: string[];
  /** A shell's line may show by its words that it holds a secret. In other languages too many would seem to. */
  isForShell?: boolean;
}

/** How things stand after a step. */
export interface Ending {
  /** That of a command which has ended. */
  status?: number;
  /** That of the program. */
  exit?: number;
  /** The next step does not wait for the program. */
  isRunning?: boolean;
  /** The last step has left a statement or a transaction open, or a question or a reader with no prompt waiting. */
  isUnfinished?: boolean;
}

export interface Step extends Action, Ending {
  /** The offset of its output in the journal. That ends where the next step's begins. */
  start: number;
  /** A screen that was read again before the next step, and so is left out. */
  skipped?: [from: number, to: number];
  /** For the launch, its folder and the like. */
  settings?: Action[];
  /** For the launch, all of its variables. They are never written. */
  env?: Record<string, string>;
}

const quoted = (word: string): string =>
  /^[^\s"'\\\p{C}]+$/u.test(word)
    ? word
    : JSON.stringify(word).replace(
        /[\x7f-\x9f\u2028\u2029\ufeff]/g,
        (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`,
      );

/** An editor may take the blanks off a line's end, so a line that needs them is quoted. */
export function spell({ verb, words }: Action): string {
  if (verb !== 'line') return `${[verb, ...words.map(quoted)].join(' ')}\n`;
  const spellLine = (line: string): string =>
    /\s$|[^\t\P{Cc}]/u.test(line) ? `line ${quoted(line)}\n` : `>${line && ' '}${line}\n`;
  return (words[0] ?? '').split('\n').map(spellLine).join('');
}

export function spellEnding({ status, exit, isRunning, isUnfinished }: Ending): string {
  const lines = [
    status && `status ${status}`,
    exit !== undefined && `exit ${exit}`,
    isRunning && 'running',
    isUnfinished && 'unfinished',
  ];
  return lines.map((line) => (line ? `${line}\n` : '')).join('');
}
