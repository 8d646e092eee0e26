import { isAtPrompt, type Observation, type Question, type Situation } from '../detect/situation.js';
import { CALL_MS, KEY_PATIENCE_MS } from '../detect/timings.js';
import { Answers } from '../input/answers.js';
import { type Gesture, pickFromMenu, type Stroke, typeReply } from '../input/gestures.js';
import type { InputQueue } from '../input/input-queue.js';
import { interrupts, type Key, parseKey } from '../input/keys.js';
import { type Hand, type Move, nextMove } from '../input/next-move.js';
import type { Typing } from '../terminal/events.js';
import type { Terminal } from '../terminal/terminal.js';
import { Feeder } from './feeder.js';
import type { Call } from './options.js';

/** For one reader. ssh stands for every REPL on its far side, and a script may read many times without asking. */
const MAX_END_OF_FILES = { prompt: 4, filter: 32 };

interface Mood {
  /** Only a long quiet speaks for the verdict. */
  doubtful: boolean;
  /** The text of `waitFor` has not come yet. */
  awaiting: boolean;
}

function typingOf(stroke: Stroke, opens: { to: Question; reply: string } | undefined): Typing {
  if ('text' in stroke) return { type: 'text', text: stroke.text, opens };
  const key = parseKey(stroke.key);
  return { type: 'key', key: stroke.times ? { ...key, bytes: key.bytes.repeat(stroke.times) } : key, opens };
}

/** Spends one call's answers, input and keys on the program, a move each time that it is ready. */
export class Driver {
  readonly feeder: Feeder;
  /** The REPL that was sent end-of-file is the program itself, not one inside it. */
  leftProgram = false;
  hasSent = false;
  private readonly answers: Answers;
  private readonly keys: Key[];
  private gesture: { strokes: Gesture; isLine: boolean; opens?: { to: Question; reply: string } } | undefined;
  private refusedLines = 0;
  private mayPressEnter: boolean;
  private endOfFiles = { reader: 0, count: 0 };

  constructor(
    private readonly terminal: Terminal,
    call: Pick<Call, 'answers' | 'keys'>,
    private readonly input: InputQueue,
    private readonly setting: { keepOpen: boolean; isFirst: boolean },
  ) {
    this.feeder = new Feeder(terminal, input);
    this.answers = new Answers(call.answers);
    this.keys = call.keys.filter(({ bytes }) => bytes);
    this.mayPressEnter = !setting.keepOpen;
  }

  get hasMore(): boolean {
    return this.input.hasBytes || this.input.open || this.keys.length > 0 || Boolean(this.gesture);
  }

  /** Takes back what a filter has not read, and counts all that was not delivered. */
  finish(): { lines: number; keys: number } {
    const lines = this.feeder.finish() + this.refusedLines + this.input.linesLeft;
    this.terminal.settleInput();
    return { lines, keys: this.keys.length };
  }

  /** Makes the move that a waiting program calls for, and says which. */
  play(situation: Situation, seen: Observation, { doubtful, awaiting }: Mood): Move {
    if (this.advanceGesture(situation)) return 'key';
    if (this.refusedLines > 0) return 'stop';
    const reader = seen.evidence.reader ?? seen.evidence.group;
    if (reader !== this.endOfFiles.reader) this.endOfFiles = { reader, count: 0 };
    const answer = 'question' in situation ? this.answers.replyTo(situation.question) : undefined;
    const move = nextMove(situation, doubtful, this.hand(situation, answer, awaiting), seen.past);
    if (move === 'answer' || move === 'line') this.reply(situation, seen, answer);
    else if (move === 'key') this.pressKey(situation);
    else if (move === 'enter') this.pressEnter(situation);
    else if (move === 'end-of-file') this.endFile(situation, seen);
    else if (move === 'feed') this.feeder.feed(seen.evidence);
    this.hasSent ||= move === 'feed' || move === 'end-of-file';
    return move;
  }

  /** Some keys are meant for a program that shows no prompt: Ctrl+C, or a dev server's shortcuts. */
  pressKeyUnasked(listening: boolean): boolean {
    const [key] = this.keys;
    if (!key || this.input.hasBytes || this.input.open) return false;
    const { history, clock } = this.terminal;
    const waited = clock.now() - history.lastSentAt;
    const opensLaterCall = !this.setting.isFirst && !this.hasSent;
    const isDue = interrupts(key)
      ? opensLaterCall || waited >= KEY_PATIENCE_MS.interrupt
      : listening && (this.quietMs >= KEY_PATIENCE_MS.quiet || waited >= KEY_PATIENCE_MS.printing);
    if (!isDue) return false;
    this.gesture = undefined;
    this.pressKey(undefined);
    return true;
  }

  private get quietMs(): number {
    return this.terminal.clock.now() - this.terminal.history.lastActivityAt;
  }

  private hand(situation: Situation, answer: string | undefined, awaiting: boolean): Hand {
    const { input } = this;
    const isFilter = situation.kind === 'filter';
    return {
      answer: answer !== undefined,
      line: input.hasLine,
      bytes: input.hasBytes,
      moreInput: input.open && (isFilter || isAtPrompt(situation) || this.quietMs < CALL_MS.streamPatience),
      key: this.keys.length > 0,
      keepOpen: this.setting.keepOpen,
      awaiting,
      enter: this.mayPressEnter,
      endOfFile: this.endOfFiles.count < MAX_END_OF_FILES[isFilter ? 'filter' : 'prompt'],
    };
  }

  private reply(situation: Situation, { modes }: Observation, answer: string | undefined): void {
    const text = answer ?? this.input.takeLine();
    const isLine = answer === undefined;
    if (!isLine && 'question' in situation) this.answers.markAnswered(situation.question);
    if (isAtPrompt(situation)) {
      this.mayPressEnter = true;
      this.send({ type: 'line', text, at: situation });
    } else if (situation.kind === 'menu') {
      this.gesture = { strokes: pickFromMenu(situation, text), isLine };
    } else if ('question' in situation) {
      if (modes.canonical || situation.kind === 'password') this.send({ type: 'reply', text, to: situation });
      else
        this.gesture = { strokes: typeReply(situation, text), isLine, opens: { to: situation, reply: text } };
    }
    this.advanceGesture(situation);
  }

  private advanceGesture(situation: Situation): boolean {
    const { gesture } = this;
    if (!gesture) return false;
    const step = gesture.strokes.next(situation);
    if (step.done && !step.value && gesture.isLine) this.refusedLines++;
    if (step.done || ('key' in step.value && step.value.key === 'Enter')) this.gesture = undefined;
    if (!step.done) this.send(typingOf(step.value, gesture.opens));
    gesture.opens = undefined;
    return !step.done;
  }

  private pressEnter(at: Situation): void {
    this.mayPressEnter = false;
    if (isAtPrompt(at)) this.send({ type: 'line', text: '', at });
  }

  private endFile(situation: Situation, { evidence }: Observation): void {
    this.endOfFiles.count++;
    if (situation.kind === 'command') this.leftProgram = evidence.readerIsProgram ?? false;
    if (situation.kind === 'filter') this.feeder.end();
    else this.send({ type: 'end-of-file', lead: situation.kind === 'command' ? situation.lead : '' });
  }

  private pressKey(at: Situation | undefined): void {
    const key = this.keys.shift();
    if (key) this.send({ type: 'key', key, at });
  }

  private send(typing: Typing): void {
    this.hasSent = true;
    this.terminal.send(typing, 'agent');
  }
}
