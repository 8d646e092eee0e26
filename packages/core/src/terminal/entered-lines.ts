import { type CommandPrompt, type Past, promptOf, type Situation } from '../detect/situation.js';
import type { Screen } from '../screen/screen.js';
import type { Typing } from './events.js';
import { afterEditing } from './keys.js';

const MAX_DRAFT = 4000;
/** Keys such as Up and Tab put text on the line that only the screen shows. */
export const RECALLS: RegExp = /[\x00-\x07\t\x0b\x0c\x0e-\x14\x16-\x1f]/;

export interface EnteredLine {
  text: string;
  at: CommandPrompt;
}

type Turn = Pick<Past, 'restingAt' | 'marked' | 'newlines'>;

/** The keys that have been pressed at a prompt, up to now. */
interface Draft {
  at: CommandPrompt;
  keys: string;
  isInPane: boolean;
}

/** A person's keys come with no verdict, so the prompt is the last one that was seen or marked. */
function newDraft(given: Situation | undefined, { restingAt, marked }: Turn): Draft | undefined {
  const shellsOwn =
    marked && ({ kind: 'command', prompt: marked.atEnd?.trim() ?? '', lead: '', isMarked: true } as const);
  const at = (given && promptOf(given)) ?? restingAt ?? shellsOwn;
  return at && { at, keys: '', isInPane: given?.kind === 'screen' };
}

/** Tells which line is entered at a prompt, whether it comes whole or as keys. */
export class EnteredLines {
  private draft: Draft | undefined;

  constructor(private readonly screen: Screen) {}

  /** For each thing typed, before `turn` has it. */
  follow(typing: Typing, turn: Turn): EnteredLine | undefined {
    const { draft, screen } = this;
    const goesOn = draft?.isInPane || (turn.newlines === 0 && !screen.display.alternate);
    this.draft = undefined;
    if (typing.type !== 'key') return typing.type === 'line' ? typing : undefined;
    const current = (goesOn && draft) || newDraft(typing.at, turn);
    const { bytes, isPaste } = typing.key;
    // A paste's line ends enter nothing.
    return (
      current &&
      this.press(current, isPaste && screen.display.bracketedPaste ? bytes.replaceAll('\r', '; ') : bytes)
    );
  }

  private press({ at, keys: before, isInPane }: Draft, bytes: string): EnteredLine | undefined {
    const [pressed = '', end] = bytes.split(/([\r\n\x03])/, 2);
    const keys = (before + pressed).slice(0, MAX_DRAFT);
    const isRecalled = RECALLS.test(keys);
    // In a pane such a key may be the multiplexer's own.
    if (!end && !(isRecalled && isInPane)) this.draft = { at, keys, isInPane };
    if (!end || end === '\x03') return undefined;
    const { line } = this.screen.view();
    const shown = line.slice(line.indexOf(at.prompt) + at.prompt.length).trim();
    return { text: isRecalled ? shown : afterEditing('', keys, MAX_DRAFT), at };
  }
}
