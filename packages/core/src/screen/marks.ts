/** What shuck's own hooks say before each prompt. */
export interface PromptReport {
  /** It grows with each prompt, and stays the same when one is only drawn again. */
  count: number;
  status: number;
  marksCommands: boolean;
  /** The prompt goes to a file, so this mark is its end as well. */
  isUnshown: boolean;
  /** A part of the prompt that stands before the mark. */
  before: string;
  folder: string;
}

/** What a shell says of itself with OSC 133. The marks of shuck's own hooks have a nonce. */
export type Mark = { nonce?: string } & (
  | { type: 'prompt'; report?: PromptReport }
  | { type: 'ready' | 'command' }
  | { type: 'status'; code: number }
  | { type: 'prefilled'; text: string }
);

const MARK = /^\x1b\]133;([A-D])(?:;([^\x07]*))?\x07?$/;
const OWN = /^nonce=(\w*)(?:;(\d+);(\d+);([bc]?);([^;]*);(.*))?/s;

export function readMark(sequence: string): Mark | undefined {
  const [, letter, details = ''] = MARK.exec(sequence) ?? [];
  const [, nonce, count, status, flag, before = '', folder = ''] = OWN.exec(details) ?? [];
  const text = nonce && letter === 'B' && details.slice(`nonce=${nonce};`.length);
  if (letter === 'B') return text ? { type: 'prefilled', nonce, text } : { type: 'ready', nonce };
  if (letter === 'C') return { type: 'command', nonce };
  if (letter === 'A' && count) {
    const report = {
      count: Number(count),
      status: Number(status),
      marksCommands: flag === 'c',
      isUnshown: flag === 'b',
      before,
      folder,
    };
    return { type: 'prompt', nonce, report };
  }
  // A second prompt, or one at the right side, starts no new command.
  if (letter === 'A') return /\bk=[scr]/.test(details) ? undefined : { type: 'prompt', nonce };
  return letter && /^\d/.test(details) ? { type: 'status', code: Number.parseInt(details, 10) } : undefined;
}

/** What is output, of the `line` on which a prompt's mark comes. */
export function outputBeforePrompt({ report }: Mark & { type: 'prompt' }, line: string): string {
  const before = report?.before.trim() ?? '';
  return before && line.trimEnd().endsWith(before) ? line.trimEnd().slice(0, -before.length) : line;
}
