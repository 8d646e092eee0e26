import { Answers } from '../input/answers.js';
import { type Gesture, pickFromMenu, typeReply } from '../input/gestures.js';
import type { InputQueue } from '../input/input-queue.js';
import { interrupts, type Key } from '../input/keys.js';
import { type Hand, type Move, nextMove } from '../input/next-move.js';
import type { Call } from '../options.js';
import type { Verdict } from '../waiting/judge.js';
import type { Sight, Situation } from '../waiting/situation.js';
import { Feeder } from './feeder.js';
import type { Session } from './session.js';
import { Typist } from './typist.js';

/** For one reader. ssh stands for every REPL on its far side, and a script may read many times without asking. */
const MAX_END_OF_FILES = { prompt: 4, filter: 32 };
/** How long a question waits for a stream of input that has nothing to give. */
const STREAM_PATIENCE_MS = 800;
/** How long a key waits for a prompt before it goes to a program that shows none. */
const KEY_PATIENCE_MS = { interrupt: 1000, quiet: 600, printing: 2000 };

/** Spends one call's answers, input and keys on the program, a move each time that it is ready. */
export class Driver {
  readonly feeder: Feeder;
  readonly typist: Typist;
  /** The REPL that was sent end-of-file is the program itself, not one inside it. */
  leftProgram = false;
  hasSent = false;
  private readonly answers: Answers;
  private readonly keys: Key[];
  private gesture: { strokes: Gesture; line?: string } | undefined;
  private refusedLines = 0;
  private mayPressEnter: boolean;
  private endOfFiles = { reader: 0, count: 0 };

  constructor(
    private readonly session: Session,
    private readonly call: Call,
    private readonly input: InputQueue,
    private readonly keepOpen: boolean,
  ) {
    this.feeder = new Feeder(session, input);
    this.typist = new Typist(session);
    this.answers = new Answers(call.answers);
    this.keys = call.keys.filter(({ bytes }) => bytes);
    this.mayPressEnter = !keepOpen;
  }

  get hasMore(): boolean {
    return this.input.hasBytes || this.input.open || this.keys.length > 0 || Boolean(this.gesture);
  }

  unsent(): { lines: number; keys: number } {
    return { lines: this.feeder.finish() + this.refusedLines + this.input.linesLeft, keys: this.keys.length };
  }

  /** Makes the move that a waiting program calls for, and says which. */
  play({ situation, doubtful = false }: Verdict, sight: Sight, awaiting: boolean): Move {
    const { memory } = this.session;
    if (situation.kind === 'command' || situation.kind === 'continuation') memory.notePrompt(situation);
    const { state, inferred } = sight.evidence;
    const isSurelyLoop = state === 'watching' && !(inferred && sight.modes.canonical);
    if (situation.kind !== 'filter' && isSurelyLoop) memory.noteLoopPrompted();
    if (this.advanceGesture(situation)) return 'key';
    if (this.refusedLines > 0) return 'stop';
    const reader = sight.evidence.reader ?? memory.group;
    if (reader !== this.endOfFiles.reader) this.endOfFiles = { reader, count: 0 };
    const answer = 'question' in situation ? this.answers.replyTo(situation.question) : undefined;
    const move = nextMove(situation, doubtful, this.hand(situation, answer, awaiting), memory.now);
    if (move === 'answer' || move === 'line') this.reply(situation, sight, answer);
    else if (move === 'feed') this.feeder.feed(sight.evidence);
    else if (move === 'key') this.pressKey(situation);
    else if (move === 'enter' && situation.kind === 'continuation') {
      this.mayPressEnter = false;
      this.typist.command(situation, '');
    } else if (move === 'end-of-file') {
      this.endOfFiles.count++;
      if (situation.kind === 'command') this.leftProgram = reader === this.session.pty.pid;
      if (situation.kind === 'filter') this.feeder.end();
      else this.typist.leave(situation.kind === 'command' ? situation.lead : '');
    } else {
      // What a background job prints during the wait would join the prompt on its line.
      if (move === 'wait' && awaiting && situation.kind === 'command')
        this.session.transcript.reachPrompt(situation);
      return move;
    }
    this.hasSent = true;
    return move;
  }

  /** Some keys are meant for a program that shows no prompt: Ctrl+C, or a dev server's shortcuts. */
  pressKeyUnasked(listening: boolean): boolean {
    const [key] = this.keys;
    if (!key || this.input.hasBytes || this.input.open) return false;
    const { memory } = this.session;
    const now = performance.now();
    const waited = now - memory.lastSentAt;
    const opensLaterCall = this.call.sessionId !== undefined && !this.hasSent;
    const isDue = interrupts(key)
      ? opensLaterCall || waited >= KEY_PATIENCE_MS.interrupt
      : listening &&
        (now - memory.lastActivity >= KEY_PATIENCE_MS.quiet || waited >= KEY_PATIENCE_MS.printing);
    if (!isDue) return false;
    this.gesture = undefined;
    this.pressKey(undefined);
    this.hasSent = true;
    return true;
  }

  private hand({ kind }: Situation, answer: string | undefined, awaiting: boolean): Hand {
    const { input } = this;
    const isPatient = ['filter', 'command', 'continuation'].includes(kind);
    const quietMs = performance.now() - this.session.memory.lastActivity;
    return {
      answer: answer !== undefined,
      line: input.hasLine,
      bytes: input.hasBytes,
      moreInput: input.open && (isPatient || quietMs < STREAM_PATIENCE_MS),
      key: this.keys.length > 0,
      keepOpen: this.keepOpen,
      awaiting,
      enter: this.mayPressEnter,
      endOfFile: this.endOfFiles.count < MAX_END_OF_FILES[kind === 'filter' ? 'filter' : 'prompt'],
    };
  }

  private reply(situation: Situation, sight: Sight, answer: string | undefined): void {
    const text = answer ?? this.input.takeLine();
    if (answer !== undefined && 'question' in situation) this.answers.markAnswered(situation.question);
    if (situation.kind === 'command' || situation.kind === 'continuation') {
      this.mayPressEnter = true;
      this.typist.command(situation, text);
    } else if (situation.kind === 'menu') {
      this.gesture = {
        strokes: pickFromMenu(situation, text),
        line: answer === undefined ? text : undefined,
      };
    } else if (situation.kind === 'question' || situation.kind === 'password') {
      this.typist.startReply(situation, text);
      if (sight.modes.canonical || situation.kind === 'password') this.typist.reply(situation, text);
      else this.gesture = { strokes: typeReply(situation, text) };
    }
    this.advanceGesture(situation);
  }

  private advanceGesture(situation: Situation): boolean {
    if (!this.gesture) return false;
    const step = this.gesture.strokes.next(situation);
    if (step.done && !step.value && this.gesture.line !== undefined) this.refusedLines++;
    if (step.done || ('key' in step.value && step.value.key === 'Enter')) this.gesture = undefined;
    if (!step.done) this.typist.stroke(step.value);
    return !step.done;
  }

  private pressKey(situation: Situation | undefined): void {
    const key = this.keys.shift();
    if (key) this.typist.key(key, situation);
  }
}
