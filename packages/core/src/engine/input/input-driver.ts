/**
 * What to type next. Each time that the program is ready, next-move.ts chooses among what the call still has, and
 * the driver has that typed: lines and answers by line-input.ts, data by filter-input.ts, and keys by key-queue.ts.
 */

import { joinNotices, type Notice, notice } from '../../notices.js';
import { dialogMenu } from '../detect/dialog-menu.js';
import {
  type Intent,
  isAtPrompt,
  isSurePrompt,
  isUnproven,
  type Observation,
  type Situation,
} from '../detect/situation.js';
import { CALL_MS } from '../detect/timings.js';
import type { Gate, GateResult } from '../gate/gate.js';
import type { Key } from '../keyboard/keys.js';
import { asksBehindRelay } from '../terminal/ending.js';
import type { Terminal } from '../terminal/terminal.js';
import { checkMove } from './check-move.js';
import { EndOfFiles } from './end-of-files.js';
import type { FailureWatch } from './failure-watch.js';
import { FilterInput } from './filter-input.js';
import { countLines, type InputQueue } from './input-queue.js';
import { KeyQueue } from './key-queue.js';
import { whyLapsed } from './lapsed-question.js';
import { isAnothers, whyAnothers, whyNoAnswer } from './left-by-others.js';
import { readsAsCommand } from './line-guard.js';
import { LineInput, type Replies } from './line-input.js';
import { type Available, type Move, nextMove } from './next-move.js';
import { pasteLength } from './paste.js';
import { dataBeforeCommand, mayEndUnfed } from './unseen-question.js';

function whyNoInput(stoppedAt: Situation | undefined, hasInterrupt: boolean): Notice | undefined {
  if (stoppedAt?.kind === 'screen' && stoppedAt.readsNoKeys) return notice('readsNoInput');
  if (stoppedAt?.kind === 'screen' || (stoppedAt?.kind === 'menu' && !stoppedAt.sideways))
    return notice('inputAtScreen');
  return !stoppedAt && hasInterrupt ? notice('keysAfterInput') : undefined;
}

interface MoveConditions {
  /** The verdict is too weak to end a wait for the call's goal. */
  doubtful: boolean;
  /** The call's `waitFor` or `until` goes on through this situation. */
  awaiting: boolean;
}

export interface Undelivered {
  lines: number;
  keys: number;
  /** Of the first of those keys, if that is a text that was begun. */
  keyLines: number;
  notice?: Notice;
}

/** Spends one call's answers, input and keys on the program, a move each time that it is ready. */
export class InputDriver {
  readonly filterInput: FilterInput;
  hasSent = false;
  isHalted = false;
  private readonly lineInput: LineInput;
  private readonly keys: KeyQueue;
  private whyHalted: Notice | undefined;
  /** So many commands were those of earlier calls. */
  private readonly commandsBefore: number;
  private readonly hasReplies: boolean;
  private awaitsRemoteEnd = false;
  private withholdsEnd = false;
  private mayPressEnter: boolean;
  private readonly endOfFiles: EndOfFiles;

  constructor(
    private readonly terminal: Terminal,
    private readonly call: Replies & { keys: readonly Key[]; stopOn?: readonly string[] },
    private readonly input: InputQueue,
    private readonly context: {
      keepOpen: boolean;
      isFirst: boolean;
      isShell?: boolean;
      gate?: Gate;
      failures?: FailureWatch;
      wake(): void;
      fail(error: unknown): void;
    },
  ) {
    this.filterInput = new FilterInput(terminal, input, call.stopOn !== undefined);
    this.lineInput = new LineInput(
      terminal,
      input,
      call,
      context.isFirst && context.isShell === true,
      context.wake,
    );
    this.endOfFiles = new EndOfFiles(terminal);
    this.keys = new KeyQueue(terminal, call.keys);
    this.mayPressEnter = !context.keepOpen;
    this.commandsBefore = terminal.commandCount;
    this.hasReplies = this.lineInput.unusedParts.length > 0;
  }

  get hasMore(): boolean {
    return (
      !this.isHalted &&
      !this.lineInput.hasFailed &&
      (this.hasInput || this.keys.length > 0 || this.lineInput.isBusy)
    );
  }

  /** What the rules need to know of this call. */
  get intent(): Pick<Intent, 'wakes' | 'expectsDialogue' | 'namesQuestion'> {
    return {
      wakes: !this.hasSent && this.input.hasLine && this.input.peekLine() === '',
      expectsDialogue: this.hasReplies || this.terminal.declaredPrompt !== undefined,
      namesQuestion: this.lineInput.namesQuestion,
    };
  }

  /** An answer is at hand for the question that the program is at. */
  get willAnswer(): boolean {
    return this.lineInput.mayAnswer(this.terminal.monitor.confirmed);
  }

  /** It has stopped typing for a reason of its own. */
  get hasHeld(): boolean {
    return this.isHalted || this.lineInput.hasHeld;
  }

  /** For a call that returns while its program runs. */
  get aboutUnusedAnswers(): Notice | undefined {
    const parts = this.lineInput.unusedAnswers;
    return parts.length > 0 ? notice('answersUnused', parts) : undefined;
  }

  /** The parts of questions whose answers and secrets have not been given yet. */
  get unusedParts(): string[] {
    return this.lineInput.unusedParts;
  }

  /** Keys are all that is left, and one of them may be Ctrl+C. */
  get hasKeys(): boolean {
    return !this.isHalted && !this.hasInput && this.keys.length > 0;
  }

  /** Nothing more of the caller's is typed. */
  halt(why?: Notice): void {
    this.isHalted = true;
    this.whyHalted ??= why;
  }

  /** How long the key `wait` still holds the call back. */
  pauseMs(): number {
    if (this.isHalted) return 0;
    const forField = this.hasMore ? this.terminal.secrets.typed.pauseMs : 0;
    return Math.max(forField, this.hasInput || this.lineInput.isBusy ? 0 : this.keys.pauseMs());
  }

  /** For while input lies unread. */
  withdrawStaleOffer(): void {
    const isEnd = this.terminal.turns.latest.sent === 'end-of-file';
    if (this.filterInput.withdrawStaleOffer() && isEnd) this.endOfFiles.noteWithdrawn();
  }

  /** Takes back what a filter has not read, and accounts for all that was not delivered. */
  finish(stoppedAt?: Situation): Undelivered {
    const { lineInput, filterInput, keys } = this;
    lineInput.abandon();
    const keyLines = countLines(Buffer.from(keys.rest?.text ?? ''));
    const notices = [
      ...lineInput.notices,
      ...(this.isHalted ? [] : lineInput.explain(stoppedAt)),
      this.whyHalted,
      !this.isHalted && this.input.hasBytes ? whyNoInput(stoppedAt, keys.startsWithInterrupt) : undefined,
      !this.whyHalted && this.context.failures?.aboutLastLine,
      this.awaitsRemoteEnd && notice('keptForShell'),
      this.withholdsEnd &&
        this.terminal.turns.latest.sent === 'data' &&
        !stoppedAt &&
        (this.terminal.isLive || this.terminal.wasEnded) &&
        notice('endOfFileWithheld'),
      keys.problem,
      keyLines > 0 && notice('textTypedInPart', keyLines),
      filterInput.notice(),
    ];
    const lines = filterInput.finish() + lineInput.refusedLines + this.input.linesLeft;
    this.terminal.settleInput();
    return { lines, keys: keys.length, keyLines, notice: joinNotices(notices) };
  }

  /** What the program's prompt amounts to for this call. */
  interpret(situation: Situation, seen: Observation): Situation {
    const takesLine = this.input.hasLine && !this.isHalted;
    if (situation.kind === 'screen' && situation.pane && takesLine) return situation.pane;
    const { lineInput, terminal } = this;
    const mayPick = situation.kind === 'screen' && (lineInput.isBusy || lineInput.hasAnswers);
    const menu = mayPick ? dialogMenu(seen.styledRows(), terminal.screen.cursor().row) : undefined;
    if (menu && (lineInput.isBusy || lineInput.hasAnswer(menu, seen))) return menu;
    return this.lineInput.interpret(
      situation,
      seen,
      this.keys.length > 0 || (this.input.open && this.isStreamFresh),
    );
  }

  /** Makes the move that a waiting program calls for, and says which. */
  makeMove(situation: Situation, seen: Observation, { doubtful, awaiting }: MoveConditions): Move {
    if (this.isHalted) return this.leaveIfSafe(situation, seen);
    if (this.lineInput.advance(situation)) return 'key';
    if (this.isStuck) return this.lineInput.hasFailed ? this.leaveIfSafe(situation, seen) : 'stop';
    if (this.pauseMs() > 0) return 'wait';
    const dataBytes = dataBeforeCommand(this.terminal, situation, seen, this.input, this.commandsBefore);
    this.awaitsRemoteEnd = dataBytes === 0 && mayEndUnfed(seen);
    if (this.awaitsRemoteEnd || this.expectsNoQuestion(situation, seen)) return 'wait';
    const move = nextMove(situation, doubtful, this.available(situation, seen, awaiting), seen.turn);
    const why = dataBytes === 0 ? notice('mayAskUnseen') : this.whyHeldBack(move, situation, seen);
    const checked = why ? { refusal: why } : this.checkMove(move, situation, seen);
    if (checked === 'wait') return checked;
    if (typeof checked !== 'object')
      return this.make(move, situation, seen, Math.min(dataBytes, checked === 'go' ? Infinity : checked));
    this.halt(checked.refusal);
    return this.leaveIfSafe(situation, seen);
  }

  /** For while the program shows no prompt. Says whether a key was pressed. */
  pressKeyUnasked(listening: boolean): boolean {
    const opensLaterCall = !this.context.isFirst && !this.hasSent;
    if (this.isHalted || this.lineInput.wasCutShort || this.hasInput) return false;
    if (!this.keys.isDueUnasked(listening, opensLaterCall)) return false;
    const checked = this.keys.check(undefined, this.context.gate);
    if (typeof checked === 'object') this.halt(checked.refusal);
    if (checked !== 'go') return false;
    this.lineInput.abandon();
    this.keys.press(undefined);
    this.hasSent = true;
    return true;
  }

  /** Something has not gone in as it was meant, so what follows it may no longer fit. */
  private get isStuck(): boolean {
    const { lineInput } = this;
    return lineInput.hasFailed || this.keys.problem !== undefined || (lineInput.wasCutShort && this.hasMore);
  }

  private get hasInput(): boolean {
    return this.input.hasBytes || this.input.open;
  }

  private get isStreamFresh(): boolean {
    return this.terminal.clock.now() - this.terminal.turns.lastActivityAt < CALL_MS.streamPatience;
  }

  private whyHeldBack(move: Move, situation: Situation, seen: Observation): Notice | undefined {
    const { failures } = this.context;
    const { lastResults, line } = this.terminal;
    const asked = this.hasSent ? undefined : lastResults.of(line.caller).question;
    if (move === 'answer')
      return asked && this.lineInput.mayAnswer(asked)
        ? whyNoAnswer(this.terminal, situation, asked)
        : undefined;
    if (move === 'key') return this.whyKeyIsNoReply(situation, seen) ?? failures?.whyStop(situation, seen);
    if (move !== 'line' && move !== 'feed') return undefined;
    if (move === 'feed' && this.filterInput.wouldEndEarly) return notice('dataEndsEarly');
    return (
      whyAnothers(this.terminal, situation, this.context.keepOpen ? '' : this.input.peekLine()) ??
      whyLapsed(this.input.peekLine(), asked ?? seen.turn.reported, situation) ??
      failures?.whyStop(situation, seen)
    );
  }

  /** A key goes to whatever reads. The later lines of a text were written without knowing what that is, as input was. */
  private whyKeyIsNoReply(situation: Situation, seen: Observation): Notice | undefined {
    const { rest } = this.keys;
    if (!rest || !('question' in situation)) return undefined;
    const commands = rest.followsCommand ? { inShell: this.terminal.reader.isShell === true } : undefined;
    return this.lineInput.objection(rest.text.split('\r', 1).join(), situation, seen, commands);
  }

  private checkMove(move: Move, at: Situation, seen: Observation): GateResult | number {
    const { input, lineInput, keys, context } = this;
    return context.gate ? checkMove(context.gate, move, at, seen, { input, lineInput, keys }) : 'go';
  }

  /** How much data may go before `stopOnFailure` has its say. */
  private checkedBytes(situation: Situation, seen: Observation): number {
    const goesByLine = this.context.failures?.mayRunLines(situation, seen);
    return (goesByLine && this.input.upcoming.bytes.indexOf('\n') + 1) || Infinity;
  }

  /** Behind a relay, a line that ends in a colon is taken for progress if a command is what the caller has next. */
  private expectsNoQuestion(situation: Situation, seen: Observation): boolean {
    if (situation.kind !== 'question' || !situation.mayBeAtWork || !this.input.hasLine || seen.declared)
      return false;
    const inShell = this.terminal.reader.isShell ?? true;
    return (
      !this.lineInput.hasAnswer(situation, seen) && readsAsCommand(this.input.peekLine().trim(), inShell)
    );
  }

  /** Nothing while the parser is being loaded. */
  private pasteLength(at: Situation): number | undefined {
    const { terminal, input, context } = this;
    if (at.kind !== 'continuation') return 0;
    const length = pasteLength(terminal, at, input, context.gate?.admittedBytes(input.upcoming) ?? Infinity);
    if (typeof length === 'number') return length;
    length.then(context.wake, context.fail);
    return undefined;
  }

  private make(move: Move, situation: Situation, seen: Observation, mostData: number): Move {
    const pasted = move === 'line' ? this.pasteLength(situation) : 0;
    if (pasted === undefined) return 'wait';
    this.hasSent ||= !['wait', 'rest', 'stop'].includes(move);
    if (move === 'answer') this.lineInput.answer(situation, seen);
    else if (move === 'page') this.terminal.turnPage();
    else if (move === 'feed')
      this.filterInput.feed(seen, Math.min(mostData, this.checkedBytes(situation, seen)));
    else if (move === 'key') this.keys.press(situation);
    else if (move === 'end-of-file') this.endFile(situation);
    else if (move === 'line') {
      this.mayPressEnter ||= isAtPrompt(situation) && !this.call.isStep;
      this.lineInput.typeLine(situation, seen, pasted);
    } else if (move === 'enter' && isAtPrompt(situation)) {
      this.mayPressEnter = false;
      this.terminal.send({ type: 'line', text: '', at: situation }, 'agent');
    }
    return move;
  }

  /** A filter would take end-of-file for the end of its data, and work on a part of it. */
  private leaveIfSafe(situation: Situation, seen: Observation): Move {
    const isSafe = isSurePrompt(situation) && this.endOfFiles.mayGo(situation, seen);
    if (this.context.keepOpen || !isSafe || this.context.gate?.hasHalfLine) return 'stop';
    this.endFile(situation);
    return 'end-of-file';
  }

  private available(situation: Situation, seen: Observation, awaiting: boolean): Available {
    const { input, lineInput } = this;
    const isPatient = situation.kind === 'filter' || isAtPrompt(situation);
    // Behind a relay, a program that gets no end-of-file may just be at work between two questions.
    this.withholdsEnd = situation.kind === 'filter' && !this.context.keepOpen && asksBehindRelay(seen);
    return {
      answer: lineInput.hasAnswer(situation, seen),
      line: lineInput.hasLine(situation, seen),
      bytes: input.hasBytes,
      moreInput: input.open && !input.hasLine && (isPatient || this.isStreamFresh),
      key: this.keys.length > 0,
      keepOpen: this.context.keepOpen,
      awaiting: awaiting || this.withholdsEnd,
      enter: this.mayPressEnter && !isAnothers(this.terminal, situation),
      endOfFile: this.endOfFiles.mayGo(situation, seen) && !isUnproven(situation),
    };
  }

  private endFile(situation: Situation): void {
    this.endOfFiles.noteSent();
    if (situation.kind === 'filter') this.filterInput.end();
    else if ('readsData' in situation) this.terminal.send({ type: 'end-of-file' }, 'agent');
    else
      this.terminal.send(
        { type: 'end-of-file', outputBefore: situation.kind === 'command' ? situation.outputBefore : '' },
        'agent',
      );
  }
}
