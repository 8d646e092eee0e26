import type { Notice } from '../../notices.js';
import type { Exit } from '../../os/device.js';
import type { Mark } from '../../screen/marks.js';
import type { Action } from '../../script/steps.js';
import type { Actor, Size } from '../../types.js';
import type { Command } from '../commands/commands.js';
import type { EnteredLine } from '../commands/line-model.js';
import type { CommandPrompt } from '../detect/situation.js';
import type { TerminalState } from '../detect/wait-monitor.js';
import type { Arrival, Delivery } from '../echo/draft.js';
import type { Typing } from '../keyboard/typing.js';
import type { ControlState } from './control.js';

/** The events that a viewer gets too. */
export type ViewerEvent =
  | { type: 'output'; text: string }
  /** It comes only once the echo has told whether the text is a secret. */
  | { type: 'input'; actor: Actor; text: string }
  | { type: 'resize'; size: Size }
  | ({ type: 'control' } & ControlState)
  | { type: 'exit'; exit: Exit };

/** All that happens at a terminal, in the order in which it happens, and with no known secret in it. */
export type TerminalEvent =
  | ViewerEvent
  /** It comes just before the bytes are written. A `line` that continues a `command` brings that command again. */
  | { type: 'typing'; typing: Typing; actor: Actor; line?: EnteredLine; command?: Command; arrival?: Arrival }
  /** A line's text is about to be typed ahead of its Enter. All that follows is its echo, or what comes amid that. */
  | { type: 'draft'; at: CommandPrompt }
  /** Unless it was a loss, its typing is the next event. */
  | { type: 'draft-end'; at: CommandPrompt; text: string; delivery: Delivery }
  /** One that entered a layer seems to end at that layer's first prompt, and ends again with its status. */
  | { type: 'command-end'; command: Command }
  /** A step that its typings do not tell, such as a whole reply. It comes before them. */
  | { type: 'step'; action: Action }
  | { type: 'state'; state: TerminalState }
  | { type: 'mark'; mark: Mark }
  | { type: 'notice'; notice: Notice }
  /** Text has left the screen, and so can no longer change. */
  | { type: 'final'; text: string }
  /** What follows stands on an empty screen. */
  | { type: 'cleared' }
  /** The alternate screen is about to be taken down, since its program has ended without doing so. */
  | { type: 'dead-screen' }
  /** The prompt has been drawn again on a row of its own, which is no output. */
  | { type: 'prompt-moved' }
  /** All so far came from a wrapper, and the program's own output starts here. */
  | { type: 'start-mark' }
  /** Some of the next output stands for bytes that are no UTF-8. */
  | { type: 'bad-bytes' }
  | { type: 'closed' };

export type TypingEvent = TerminalEvent & { type: 'typing' };

/** It is called at once, and must not take long. */
export type Listener = (event: TerminalEvent) => unknown;
