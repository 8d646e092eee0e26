import type { CommandPrompt, Question, Situation } from '../detect/situation.js';
import type { TerminalState } from '../detect/wait-monitor.js';
import type { Exit } from '../os/device.js';
import type { Entry } from '../programs/entry.js';
import type { Mark } from '../screen/marks.js';
import type { Size } from '../screen/view.js';
import type { ControlState } from './control.js';
import type { Key } from './keys.js';

/** Who types. */
export type Actor = 'agent' | 'person';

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
  /** `lead` is given at a prompt: the output that the prompt follows on its line. */
  | { type: 'end-of-file'; lead?: string };

/** A line that was entered at a command prompt, with the lines that continued it. */
export interface Command {
  text: string;
  actor: Actor;
  prompt: string;
  /** `user@host:folder`, for a shell that is not the caller's own. */
  where?: string;
  /** What it is meant to enter. The parser's answer comes a moment after the line. */
  entry?: Entry;
  /** A layer that it started has shown a prompt, or has taken data. */
  hasEntered?: boolean;
  /** The shell has marked the start of its output. */
  hasStarted?: boolean;
}

/** What a subscriber is told. It holds no secret. */
export type TerminalEvent =
  | { type: 'output'; text: string }
  | { type: 'input'; actor: Actor; text: string }
  | { type: 'resize'; size: Size }
  | ({ type: 'control' } & ControlState)
  | { type: 'exit'; exit: Exit };

/** What a client in this process can follow, as it happens. It must not take long over any of it. */
export interface Listener {
  onEvent?(event: TerminalEvent): void;
  /** Comes just before the bytes are written. */
  onTyping?(typing: Typing, actor: Actor): void;
  /** The program has begun or stopped to wait, waits for something else, or has ended. */
  onState?(state: TerminalState): void;
  onMark?(mark: Mark): void;
  /** A line has been entered at a prompt, whole or as keys. */
  onLine?(line: { text: string; at: CommandPrompt }, actor: Actor): void;
  /** That line is a command. One that continues a command brings that command again. */
  onCommand?(command: Command): void;
  onStatus?(command: Command, status: number): void;
  /** The alternate screen is about to be taken down, since its program has ended without doing so. */
  onDeadScreen?(): void;
  /** The prompt has been drawn again on a row of its own, which is no output. */
  onPromptMoved?(): void;
  /** Something for the next result to say. */
  onRemark?(text: string): void;
  onClosed?(): void;
  /** Some output stands for bytes that are no UTF-8. */
  onBadBytes?(): void;
  /** Text has left the screen, and so can no longer change. */
  onFinal?(text: string): void;
  /** What follows stands on an empty screen. */
  onCleared?(): void;
  /** All so far came from a wrapper, and the program's own output starts here. */
  onStartMark?(): void;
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
