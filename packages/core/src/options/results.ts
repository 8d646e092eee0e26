import type { RunResult, WaitKind } from '../types.js';
import { snakeCase } from './option.js';

const text = { type: 'string' };
const count = { type: 'integer' };
const KINDS: WaitKind[] = ['question', 'password', 'continuation', 'screen', 'prompt', 'user'];

export const RESULT_FIELDS: Record<keyof RunResult | 'userUrl', [schema: object, about: string]> = {
  stdout: [text, 'What a person would have read, standard error included.'],
  exitCode: [{ type: ['integer', 'null'] }, "The program's status, or `null` if it did not end by itself."],
  durationMs: [count, 'How long the call took.'],
  timedOut: [{ type: 'boolean' }, 'The program was still busy at the timeout.'],
  note: [text, 'What happened, and what to send next. Advice comes once for each terminal and kind of wait.'],
  waiting: [
    { type: 'object', properties: { kind: { enum: KINDS }, prompt: text } },
    `The \`prompt\`, and its \`kind\`: ${KINDS.map((kind) => `\`${kind}\``).join(', ')}.`,
  ],
  lastExitCode: [count, "The status of an open shell's last command."],
  where: [text, "`user@host:folder`, for a shell that is elsewhere or another user's."],
  highlighted: [{ type: 'array' }, "A screen's texts that stand out by their background."],
  matched: [text, 'The text that `stop_on` or `until` matched.'],
  signal: [text, "The signal, not shuck's, that ended the program. `exit_code` is 128 plus its number."],
  timeoutCapMs: [count, "The server's cap, if that cut the call short."],
  preamble: [text, 'The greeting or login before the first command. A stream holds back up to 8 KB for it.'],
  omittedBytes: [count, 'How much was cut from the middle of `stdout`.'],
  outputFile: [text, 'The file that holds the whole output.'],
  unsentLines: [count, 'How many lines were never typed.'],
  unsentKeys: [count, 'How many keys were never pressed.'],
  sessionId: [text, "The terminal's id or name, if it is still open."],
  ports: [{ type: 'array', items: count }, 'The TCP ports on which a named terminal listens.'],
  terminals: [
    { type: 'array', items: { type: 'object' } },
    "For a list, or a wait on several: each one's `session_id`, `command`, `cwd`, `where`, `state`, `waiting`, `exit_code`, `idle_secs` and `last_line`. The state is `running`, `waiting` or `exited`.",
  ],
  userUrl: [text, 'The link to give to the person.'],
  imageFile: [text, 'The picture, as a PNG. It has no glyphs for braille, CJK or emoji.'],
};

/** A result under the names that the tool, and the command's JSON, give its fields. */
export function withToolNames(result: object): Record<string, unknown> {
  const renamed = (value: unknown): unknown =>
    Array.isArray(value)
      ? value.map((item) => (typeof item === 'object' ? withToolNames(item) : item))
      : value;
  return Object.fromEntries(Object.entries(result).map(([name, value]) => [snakeCase(name), renamed(value)]));
}
