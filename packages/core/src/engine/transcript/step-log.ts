/** Keeps what is done at a terminal, each step with the place of its output in the journal. */

import { exitCodeOf } from '../../os/device.js';
import type { Action, Ending, Step } from '../../script/steps.js';
import type { Journal } from '../../storage/journal.js';
import { HIDDEN } from '../../text.js';
import { isAtPrompt } from '../detect/situation.js';
import type { TerminalState } from '../detect/wait-monitor.js';
import { spellingOf } from '../keyboard/key-names.js';
import { secretIn } from '../keyboard/typing.js';
import type { TerminalEvent, TypingEvent } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';

const MAX_LENGTH = 1024 * 1024;
const MAX_OF_ONE = 64 * 1024;
/** What a step counts for beside its words. */
const OVERHEAD = 64;
const MAY_HOLD_SECRET = ['key', 'reply', 'answer'];

interface Logged extends Step {
  /** On the terminal's clock. */
  at: number;
}

const omitted = (what: string): Action => ({ verb: 'omitted', words: [what] });
const lengthOf = ({ words }: Action): number => words.reduce((sum, word) => sum + word.length, OVERHEAD);

function endingIn(state: TerminalState | undefined, isInTransaction = false): Ending {
  const kind = state?.type === 'waiting' ? state.situation.kind : 'screen';
  return {
    isRunning: !state || state.type === 'running',
    isUnfinished: kind === 'command' ? isInTransaction : kind !== 'screen',
  };
}

export class StepLog {
  /** Of all steps, also those that are no longer kept. */
  count = 0;
  private readonly steps: Logged[] = [];
  private length = 0;
  /** A call has ended since the last step, and has had its output. */
  private wasRead = true;
  /** The last before shuck ended the program. */
  private ending = endingIn(undefined);
  private lastScreen: [from: number, to: number] | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly journal: Journal,
  ) {}

  get last(): Readonly<Step> | undefined {
    return this.steps.at(-1);
  }

  get hasScreen(): boolean {
    return this.lastScreen?.[1] === this.journal.end;
  }

  /** Output that stands on the screen at a step belongs to that step, unless a prompt or the end of a call `parts` it. */
  add(action: Action & Pick<Step, 'settings' | 'env'>, parts = false): void {
    const { steps, journal } = this;
    const start = parts || this.wasRead ? journal.end : (this.last?.start ?? 0);
    const kept = lengthOf(action) > MAX_OF_ONE ? omitted('a text of over 64 KiB') : action;
    // A slice of a string keeps the whole input alive. A copy does not.
    const words = kept.words.map((word) => Buffer.from(word).toString());
    steps.push({ ...kept, words, start, at: this.terminal.clock.now() });
    [this.wasRead, this.lastScreen] = [false, undefined];
    this.count++;
    this.length += lengthOf(kept);
    while (this.length > MAX_LENGTH) this.length -= lengthOf(steps.shift() as Step);
  }

  outcomeSince(number: number): Ending & { wasTyped: boolean } {
    return { ...this.ending, wasTyped: this.count > number, status: this.last?.status };
  }

  noteRead(): void {
    this.wasRead = true;
  }

  /** For a screen that has just been written to the journal. Only a step's last one is its result. */
  noteScreen(from: number): void {
    const [step, before] = [this.steps.at(-1), this.lastScreen];
    if (step && before?.[1] === from) step.skipped = [step.skipped?.[0] ?? before[0], from];
    this.lastScreen = [from, this.journal.end];
  }

  follow(event: TerminalEvent): void {
    if (event.type === 'output') return;
    const last = this.steps.at(-1);
    if (event.type === 'typing' && event.actor === 'person') this.followPerson(event);
    else if (event.type === 'typing') this.followAgent(event);
    else if (event.type === 'state' && !this.terminal.wasEnded)
      this.ending = endingIn(event.state, this.terminal.isInTransaction);
    else if (event.type === 'step') this.add(event.action);
    else if (event.type === 'resize')
      this.add({ verb: 'size', words: [`${event.size.rows}`, `${event.size.cols}`] });
    else if (event.type === 'command-end' && last) last.status = event.command.status ?? last.status;
    else if (event.type === 'exit' && last && !this.terminal.wasEnded) last.exit = exitCodeOf(event.exit);
  }

  /** The steps from this number on. Some text turns out to be a secret only after it was typed. */
  since(number: number, mostLength = Infinity): Step[] {
    const { steps, terminal } = this;
    const hidden = (action: Action): Action => ({ ...action, words: action.words.map(terminal.hide) });
    let length = 0;
    const tooOld = steps.findLastIndex((step) => {
      length += lengthOf(step);
      return length > mostLength;
    });
    const first = Math.max(number - (this.count - steps.length), tooOld + 1);
    const kept: Step[] = steps.slice(first).map(({ at, ...step }) => {
      const isText = step.verb !== 'key' || /^(?:text|paste):/.test(step.words[0] ?? '');
      const isSecret =
        MAY_HOLD_SECRET.includes(step.verb) && isText && terminal.secrets.typed.mayBeSecretAt(at);
      const words = isSecret ? step.words.with(-1, HIDDEN) : step.words;
      return { ...step, ...hidden({ ...step, words }), settings: step.settings?.map(hidden) };
    });
    Object.assign(kept.at(-1) ?? {}, this.ending);
    const lacks = this.count - number > kept.length;
    return lacks ? [{ ...omitted('earlier steps'), start: 0 }, ...kept] : kept;
  }

  private lineStep(text: string): Action {
    return { verb: 'line', words: [text], ...(this.terminal.reader.isShell && { isForShell: true }) };
  }

  private followPerson({ line }: TypingEvent): void {
    const { command, prompt } = this.terminal.reader;
    if (line) this.add(this.lineStep(line.text), true);
    else if ((command || prompt === undefined) && this.last?.verb !== 'omitted')
      this.add(omitted("a person's keys"));
  }

  private followAgent({ typing }: TypingEvent): void {
    const { alias } = this.terminal.line;
    const last = this.steps.at(-1);
    if (typing.type === 'line') this.add(alias?.action ?? this.lineStep(typing.text), true);
    else if (typing.type === 'data') this.addData(typing.bytes.toString('utf8', 0, MAX_OF_ONE) || HIDDEN);
    else if (typing.type === 'end-of-file' && last?.verb !== 'eof')
      this.add({ verb: 'eof', words: [] }, typing.outputBefore !== undefined);
    // The keys that make up a reply have no situation of their own.
    else if (typing.type === 'key' && 'at' in typing) {
      if (last && !typing.at) last.isRunning = true;
      const words = [secretIn(typing) === undefined ? spellingOf(typing.key) : HIDDEN];
      this.add({ verb: 'key', words }, typing.at !== undefined && isAtPrompt(typing.at));
    }
  }

  /** A call's data goes in pieces, which are one step. */
  private addData(text: string): void {
    const last = this.wasRead ? undefined : this.steps.at(-1);
    if (last?.verb === 'omitted') return;
    if (last?.verb === 'data') {
      this.steps.pop();
      this.length -= lengthOf(last);
      this.count--;
      this.add({ verb: 'data', words: [last.words[0] + text] });
      Object.assign(this.steps.at(-1) ?? {}, { start: last.start });
    } else this.add({ verb: 'data', words: [text] });
  }
}
