import type { CommandPrompt, Question, Situation } from '../detect/situation.js';
import type { Key } from './keys.js';

/** What can be typed, by what it means. The terminal works out the bytes. */
export type Typing =
  /** A line at a command prompt. */
  | { type: 'line'; text: string; at: CommandPrompt }
  /** A whole reply, with its Enter. */
  | { type: 'reply'; text: string; to: Question; isNamedSecret?: boolean }
  /** A piece of a reply, or a key that edits it. `opens` is set on the first. */
  | { type: 'text'; text: string; opens?: { to: Question; reply: string } }
  /** `at` is absent for a key that goes to a busy program. */
  | { type: 'key'; key: Key; at?: Situation; opens?: { to: Question; reply: string } }
  /** Exact bytes for a filter. A `careful` piece is short, and leaves the modes as it found them. */
  | { type: 'data'; bytes: Buffer; careful: boolean; reader?: string }
  /** `outputBefore` is given at a prompt: the output that the prompt follows on its line. */
  | { type: 'end-of-file'; outputBefore?: string };

/** What is about to be typed. `strokes` has a return wherever it presses Enter. */
export interface Strokes {
  strokes: string;
  at?: Situation;
  /** A whole line, in which a tab or an escape is text and no key. */
  isText?: boolean;
  isPaste?: boolean;
  /** They go to a busy program, and `at` is only the last prompt. */
  isAhead?: boolean;
}

/** The question that this starts to answer, and the whole reply. */
export function replyIn(typing: Typing): { to: Question; reply: string } | undefined {
  if (typing.type === 'reply') return { to: typing.to, reply: typing.text };
  return 'opens' in typing ? typing.opens : undefined;
}

/** The password in it, if it goes to a question for one. */
export function secretIn(typing: Typing): string | undefined {
  if (typing.type === 'reply') return typing.to.kind === 'password' ? typing.text : undefined;
  const isSecretKey = typing.type === 'key' && typing.key.isText && typing.at?.kind === 'password';
  return isSecretKey ? typing.key.bytes : undefined;
}

/** As a person would have typed it. */
export function keystrokesOf(typing: Typing): string {
  switch (typing.type) {
    case 'line':
    case 'reply':
      return `${typing.text}\r`;
    case 'text':
      return typing.text;
    case 'key':
      return typing.key.bytes;
    case 'data':
      return typing.bytes.toString();
    case 'end-of-file':
      return '\x04';
  }
}

export function strokesOf(typing: Typing): Strokes {
  if (typing.type === 'data') {
    // Only the end of a filter's data can be the start of a line.
    const { bytes } = typing;
    return { strokes: bytes.toString('utf8', Math.max(bytes.lastIndexOf('\n'), 0)), at: { kind: 'filter' } };
  }
  const at = replyIn(typing)?.to ?? ('at' in typing ? typing.at : undefined);
  const isText = typing.type === 'line' || typing.type === 'reply';
  return { strokes: keystrokesOf(typing), at, isText, isPaste: typing.type === 'key' && typing.key.isPaste };
}
