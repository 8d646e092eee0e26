import type { Call } from '../call/options.js';
import { isAtPrompt, type Observation, type Situation } from '../detect/situation.js';
import { CALL_MS } from '../detect/timings.js';
import type { Terminal } from '../terminal/terminal.js';
import { Feeder } from './filter-input.js';
import type { InputQueue } from './input-queue.js';
import { KeyQueue } from './key-queue.js';
import { Replier } from './line-input.js';
import { type Hand, type Move, nextMove } from './next-move.js';

/** For one reader. ssh stands for every REPL on its far side, and a script may read many times without asking. */
const MAX_END_OF_FILES = { prompt: 4, filter: 32 };

interface Mood {
  /** Only a long quiet speaks for the verdict. */
  doubtful: boolean;
  /** The text of `waitFor` has not come yet. */
  awaiting: boolean;
}

export interface Leftovers {
  lines: number;
  keys: number;
  remarks: string[];
}

/** Spends one call's answers, input and keys on the program, a move each time that it is ready. */
export class Driver {
  readonly feeder: Feeder;
  hasSent = false;
  private readonly replier: Replier;
  private readonly keys: KeyQueue;
  private isHalted = false;
  private mayPressEnter: boolean;
  private endOfFiles = { reader: 0, count: 0 };

  constructor(
    private readonly terminal: Terminal,
    call: Call,
    private readonly input: InputQueue,
    private readonly setting: { keepOpen: boolean; isFirst: boolean; isShell?: boolean },
  ) {
    this.feeder = new Feeder(terminal, input, call.stopOn !== undefined);
    this.replier = new Replier(terminal, input, call, setting.isFirst && setting.isShell === true);
    this.keys = new KeyQueue(terminal, call.keys);
    this.mayPressEnter = !setting.keepOpen;
  }

  get hasMore(): boolean {
    return !this.isHalted && (this.hasInput || this.keys.length > 0 || this.replier.isBusy);
  }

  /** Nothing more of the caller's is typed. */
  halt(): void {
    this.isHalted = true;
  }

  /** How long the key `wait` still holds the call back. */
  pauseMs(): number {
    return this.isHalted || this.hasInput || this.replier.isBusy ? 0 : this.keys.pauseMs();
  }

  /** Takes back what a filter has not read, and accounts for all that was not delivered. */
  finish(stoppedAt?: Situation): Leftovers {
    const { replier, feeder, keys } = this;
    replier.abandon();
    const remarks = [
      ...replier.remarks,
      ...(this.isHalted ? [] : replier.explain(stoppedAt)),
      keys.problem,
      feeder.remark(),
    ];
    const lines = feeder.finish() + replier.refusedLines + this.input.linesLeft;
    this.terminal.settleInput();
    return { lines, keys: keys.length, remarks: remarks.filter((remark) => remark !== undefined) };
  }

  /** What the program's prompt amounts to for this call. */
  interpret(situation: Situation, seen: Observation): Situation {
    return this.replier.interpret(
      situation,
      seen,
      this.keys.length > 0 || (this.input.open && this.isStreamFresh),
    );
  }

  /** Makes the move that a waiting program calls for, and says which. */
  play(situation: Situation, seen: Observation, { doubtful, awaiting }: Mood): Move {
    if (this.isHalted) return this.leaveIfSafe(situation, seen);
    if (this.replier.advance(situation)) return 'key';
    if (this.replier.hasFailed || this.keys.problem) return 'stop';
    if (this.pauseMs() > 0) return 'wait';
    const move = nextMove(situation, doubtful, this.hand(situation, seen, awaiting), seen.past);
    this.hasSent ||= !['wait', 'rest', 'stop'].includes(move);
    this.make(move, situation, seen);
    return move;
  }

  /** For while the program shows no prompt. Says whether a key was pressed. */
  pressKeyUnasked(listening: boolean): boolean {
    const opensLaterCall = !this.setting.isFirst && !this.hasSent;
    if (this.isHalted || this.hasInput || !this.keys.isDueUnasked(listening, opensLaterCall)) return false;
    this.replier.abandon();
    this.keys.press(undefined);
    this.hasSent = true;
    return true;
  }

  private get hasInput(): boolean {
    return this.input.hasBytes || this.input.open;
  }

  private get isStreamFresh(): boolean {
    return this.terminal.clock.now() - this.terminal.history.lastActivityAt < CALL_MS.streamPatience;
  }

  private make(move: Move, situation: Situation, seen: Observation): void {
    if (move === 'answer') this.replier.answer(situation, seen);
    else if (move === 'key') this.keys.press(situation);
    else if (move === 'feed') this.feeder.feed(seen.evidence);
    else if (move === 'end-of-file') this.endFile(situation);
    else if (move === 'line') {
      this.mayPressEnter ||= isAtPrompt(situation);
      this.replier.typeLine(situation, seen);
    } else if (move === 'enter' && isAtPrompt(situation)) {
      this.mayPressEnter = false;
      this.terminal.send({ type: 'line', text: '', at: situation }, 'agent');
    }
  }

  private mayEndFile({ kind }: Situation, { evidence }: Observation): boolean {
    const reader = evidence.reader ?? evidence.group;
    if (reader !== this.endOfFiles.reader) this.endOfFiles = { reader, count: 0 };
    return this.endOfFiles.count < MAX_END_OF_FILES[kind === 'filter' ? 'filter' : 'prompt'];
  }

  /** A filter would take end-of-file for the end of its data, and work on a part of it. */
  private leaveIfSafe(situation: Situation, seen: Observation): Move {
    const isSafe =
      situation.kind === 'command' && situation.trust === 'sure' && this.mayEndFile(situation, seen);
    if (this.setting.keepOpen || !isSafe) return 'stop';
    this.endFile(situation);
    return 'end-of-file';
  }

  private hand(situation: Situation, seen: Observation, awaiting: boolean): Hand {
    const { input, replier } = this;
    const isPatient = situation.kind === 'filter' || isAtPrompt(situation);
    return {
      answer: replier.hasAnswer(situation, seen),
      line: replier.hasLine(situation, seen),
      bytes: input.hasBytes,
      moreInput: input.open && !input.hasLine && (isPatient || this.isStreamFresh),
      key: this.keys.length > 0,
      keepOpen: this.setting.keepOpen,
      awaiting,
      enter: this.mayPressEnter,
      endOfFile:
        this.mayEndFile(situation, seen) && (situation.kind !== 'command' || situation.trust === 'sure'),
    };
  }

  private endFile(situation: Situation): void {
    this.endOfFiles.count++;
    if (situation.kind === 'filter') this.feeder.end();
    else
      this.terminal.send(
        { type: 'end-of-file', lead: situation.kind === 'command' ? situation.lead : '' },
        'agent',
      );
  }
}
