import type { SecretAnswer } from '../../access/named-secrets.js';
import { type Notice, notice } from '../../notices.js';
import { BLOCK_PROMPT, PYTHON_PROMPT } from '../../programs/prompts.js';
import { inPythonBlock } from '../../programs/python-blocks.js';
import type { Action } from '../../script/steps.js';
import { countOf } from '../../text.js';
import { isYesOrNo } from '../detect/choices.js';
import { isInDialogue } from '../detect/rule-helpers.js';
import { isRelayed } from '../detect/shell-evidence.js';
import {
  asQuestion,
  type CommandPrompt,
  isAtPrompt,
  isUnproven,
  type MenuQuestion,
  type Observation,
  type Question,
  type Situation,
  type Turn,
  unlessUsed,
} from '../detect/situation.js';
import { ECHO_MS } from '../detect/timings.js';
import { type Delivery, isLong, isLoss } from '../echo/draft.js';
import { cursorLineOf } from '../echo/shown.js';
import { parseKey } from '../keyboard/keys.js';
import type { Typing } from '../keyboard/typing.js';
import type { Terminal } from '../terminal/terminal.js';
import { Answers, numberOf } from './answers.js';
import { aboutLoss, DOUBTS } from './delivery-notices.js';
import type { InputQueue } from './input-queue.js';
import {
  type KeySequence,
  type Keystroke,
  pickFromMenu,
  type ReplyProblem,
  typedInPart,
  typeReply,
} from './key-sequences.js';
import { type Asking, type Commands, verbOf, whyGarbled, whyNoReply } from './line-guard.js';
import { countsKeys, mayTakeKeyUnseen, whatItTakes } from './one-key.js';
import { SecretAnswers } from './secret-answers.js';

export interface Replies {
  answers?: Readonly<Record<string, string>>;
  secretAnswers?: readonly SecretAnswer[];
  isStep?: boolean;
}

type Opening = { to: Question; reply: string } | undefined;

const MOST_VERBS = 100;
const TOO_LONG: Delivery = { type: 'too-long', isErased: true };

/** A reply that is being typed. */
interface Sequence {
  strokes: KeySequence;
  reply: string;
  /** It is a line of input, and no answer. */
  isLine: boolean;
  opens?: Opening;
  /** The cursor's line before it, where its echo is to be read back. */
  prompt?: string;
  mayBeTaken?: boolean;
}

function typingOf(stroke: Keystroke, opens: Opening): Typing {
  if ('text' in stroke) return { type: 'text', text: stroke.text, opens };
  const key = parseKey(stroke.key);
  return { type: 'key', key: stroke.times ? { ...key, bytes: key.bytes.repeat(stroke.times) } : key, opens };
}

/** A password that has no name is a secret for which a script has to be given one. */
function stepFor(to: Question | MenuQuestion, text: string, isLine: boolean): Action {
  if (to.kind === 'password') return { verb: 'secret', words: [to.question] };
  if (!isLine) return { verb: 'answer', words: [to.question, text] };
  return { verb: 'reply', words: [to.kind === 'menu' ? to.question : to.prompt, text] };
}

/** A reply with no echo ends no line, so the question may stand there a second time. */
function isAskedAgain(question: string, { repliedTo }: Turn): boolean {
  const before = repliedTo?.situation.question;
  return before !== undefined && question.replaceAll(before, '').trim() === '' && question.includes(before);
}

/** Gives a call's lines and answers to the prompts, questions and menus that they are meant for. */
export class LineInput {
  /** Lines that were taken, and turned out not to fit. */
  refusedLines = 0;
  /** A reply could not be given as it was meant, so the call has to stop. */
  hasFailed = false;
  /** A reply went in only in part, so what follows it may no longer fit. */
  wasCutShort = false;
  readonly notices: Notice[] = [];
  private readonly answers: Answers;
  private readonly secrets: SecretAnswers;
  private sequence: Sequence | undefined;
  private commands: Commands | undefined;
  private readonly verbs = new Set<string>();
  private hasReplied = false;
  private wasReadBack = false;
  private whyHeldBack: Notice | undefined;

  constructor(
    private readonly terminal: Terminal,
    private readonly input: InputQueue,
    private readonly call: Replies,
    startsShell: boolean,
    private readonly onDelivered: () => void,
  ) {
    this.answers = new Answers(call.answers);
    this.secrets = new SecretAnswers(call.secretAnswers);
    this.commands = startsShell ? { inShell: true } : undefined;
  }

  get unusedAnswers(): string[] {
    return this.answers.unused;
  }

  get unusedParts(): string[] {
    return [...this.answers.unused, ...this.secrets.unused];
  }

  get hasAnswers(): boolean {
    return !this.answers.isEmpty;
  }

  get hasHeld(): boolean {
    return this.hasFailed || this.whyHeldBack !== undefined;
  }

  private get isEnterInDoubt(): boolean {
    const { turns, clock, isLive } = this.terminal;
    const isUnanswered = turns.latest.sent === 'enter' && turns.latest.newlines === 0;
    return this.wasReadBack && isLive && isUnanswered && clock.now() - turns.lastSentAt > ECHO_MS.begun;
  }

  get isBusy(): boolean {
    return this.sequence !== undefined;
  }

  /** A prompt that has not proved itself counts as one only for a line that is there to be typed at it. */
  interpret(situation: Situation, seen: Observation, mayGetMore: boolean): Situation {
    if (!isUnproven(situation)) return situation;
    const asked = asQuestion(situation);
    if (this.hasAnswer(asked, seen)) return asked;
    const isUsed = this.input.hasLine ? this.hasLine(situation, seen) : mayGetMore;
    return isUsed ? situation : unlessUsed(situation);
  }

  readonly namesQuestion = (words: string): boolean =>
    this.answers.hasKeyIn(words) || this.secrets.indexes.hasKeyIn(words);

  /** Which program asks, and so whether it may have a secret, is known only at a look. */
  mayAnswer(situation: Situation | undefined): boolean {
    if (!situation || !('question' in situation)) return false;
    const hasSecret = situation.kind === 'password' && this.secrets.unused.length > 0;
    return hasSecret || this.answers.replyTo(situation) !== undefined;
  }

  hasAnswer(situation: Situation, { evidence }: Observation): boolean {
    if (!('question' in situation) || this.wasCutShort || (this.call.isStep && this.hasReplied)) return false;
    return (
      this.secrets.replyTo(situation, evidence) !== undefined || this.answers.replyTo(situation) !== undefined
    );
  }

  /** Whether there is a line, and nothing speaks against typing it here. */
  hasLine(situation: Situation, seen: Observation): boolean {
    const garbled =
      this.input.hasLine && situation.kind !== 'filter' ? whyGarbled(this.input.peekLine(), seen) : undefined;
    const objection = this.input.hasLine
      ? (this.whyNotHere(situation, seen) ?? this.objection(this.input.peekLine(), situation, seen))
      : undefined;
    this.whyHeldBack = garbled ?? objection;
    return this.input.hasLine && !this.whyHeldBack;
  }

  /** What `typeLine` would type. Blank lines that a block has no use for are dropped. */
  nextLine(at: Situation, { turn }: Observation): string {
    return this.endsBlock(at, turn) ? '' : this.input.peekLine();
  }

  /** What `answer` would type, unless that is a named secret. */
  nextAnswer(situation: Situation): string {
    const reply = ('question' in situation && this.answers.replyTo(situation)) || '';
    return situation.kind === 'question' ? numberOf(reply, situation.items) : reply;
  }

  /** `pasted` is the length of several lines that go together. */
  typeLine(situation: Situation, seen: Observation, pasted: number): void {
    if (isAtPrompt(situation)) this.command(situation, seen, pasted);
    else if ('question' in situation) this.reply(situation, seen, this.input.takeLine(), true);
  }

  answer(situation: Situation, seen: Observation): void {
    if (!('question' in situation)) return;
    const secret = this.secrets.take(situation, seen.evidence);
    if (secret !== undefined && situation.kind !== 'menu') {
      this.terminal.announce({ verb: 'secret', words: [situation.question, secret.name] });
      this.giveSecret(secret.value, situation, seen);
      return;
    }
    const reply = this.nextAnswer(situation);
    this.answers.markAnswered(situation);
    this.reply(
      situation.kind === 'menu' ? situation : { ...situation, mayBePrompt: undefined },
      seen,
      reply,
      false,
    );
  }

  /** Makes the next stroke of a reply that takes several. Says whether there was one. */
  advance(situation: Situation): boolean {
    const { sequence } = this;
    if (!sequence) return false;
    const step = sequence.strokes.next(situation);
    if (step.done) this.endSequence(sequence, step.value);
    else {
      if ('key' in step.value && step.value.key === 'Enter') this.sequence = undefined;
      this.strike(step.value, sequence);
    }
    sequence.opens = undefined;
    return !step.done;
  }

  /** For when the call ends, or a key cuts in, while a reply is being typed. */
  abandon(): void {
    const step = this.sequence?.strokes.next({ kind: 'filter' });
    this.sequence = undefined;
    if (step?.done && step.value && !step.value.isFailure) this.notices.push(step.value.notice);
    else if (step?.done && step.value) this.notices.push(notice('replyBrokenOff'));
  }

  /** Why nothing that the call had was given at the place where it stopped. */
  explain(situation: Situation | undefined): (Notice | false | undefined)[] {
    const parts = this.unusedAnswers;
    const asked =
      situation && 'question' in situation && !this.wasCutShort && !this.hasFailed ? situation : undefined;
    const isScreen = situation?.kind === 'screen';
    return [
      situation && this.whyHeldBack,
      !situation && this.isEnterInDoubt && notice('enterUnechoed'),
      asked && this.answers.wasAnswered(asked) && notice('answerRefused'),
      asked &&
        [this.answers, this.secrets.indexes].some((all) => all.isOnlyForOld(asked)) &&
        notice('answerNotForNew'),
      asked && parts.length > 0 && notice('noAnswerMatches', parts),
      isScreen && parts.length > 0 && notice('noMenuMatches', parts),
      asked && this.secrets.whyWithheld,
      isScreen && this.secrets.unused.length > 0 && notice('secretAtScreen'),
    ];
  }

  /** Why `line` is no reply to this question. */
  objection(
    line: string,
    situation: Situation,
    seen: Observation,
    commands = this.commands,
  ): Notice | undefined {
    if (
      !('question' in situation || isUnproven(situation)) ||
      !('prompt' in situation) ||
      'readsData' in situation
    )
      return undefined;
    const { reader, turn } = seen;
    const isAsked = 'question' in situation;
    const asking: Asking = {
      prompt: situation.kind === 'menu' ? '' : situation.prompt,
      isPassword: situation.kind === 'password',
      takes: situation.kind === 'question' ? whatItTakes(situation, seen) : 'line',
      comesAgain: isAsked && this.hasReplied && isAskedAgain(situation.question, turn),
      reader,
      block: 'block' in situation ? situation.block : undefined,
    };
    const why = whyNoReply(line, { ...asking, commands });
    return why && notice('noReply', why, !whyNoReply(line, asking));
  }

  private command(at: CommandPrompt, seen: Observation, pasted: number): void {
    const { turn, reader } = seen;
    if (at.trust === 'sure')
      this.commands = {
        inShell: at.isMarked || reader.isShell || (!at.isDevices && /(?<!=)[$#%❯]$/.test(at.prompt)),
        atDevice: at.isDevices,
        verbs: this.verbs,
      };
    const text = this.endsBlock(at, turn) ? '' : this.input.takeLines(pasted);
    this.commands &&= { ...this.commands, last: text };
    if (at.kind === 'command' && text.trim()) this.noteCommand(text, at);
    this.terminal.input.enterLine({ type: 'line', text, at }, seen, (delivery) =>
      this.noteDelivery(delivery, text, countOf(text, '\n') + 1),
    );
  }

  private giveSecret(text: string, asked: Question, seen: Observation): void {
    const typing = { type: 'reply', text, to: { ...asked, kind: 'password' }, isNamedSecret: true } as const;
    this.hasReplied = true;
    if (this.mayBeCut(text, seen)) this.noteDelivery(TOO_LONG, '', 0);
    else if (asked.kind === 'password') this.sendReply(typing, seen, 0);
    else this.terminal.input.enterIfHidden(typing, (delivery) => this.noteDelivery(delivery, '', 0));
  }

  /** A password cannot be read back, so a console, whose buffer may be small, gets it slowly. */
  private sendReply(typing: Typing & { type: 'reply' }, { modes, reader }: Observation, lines: number): void {
    if (modes.canonical || !reader.isConsole || typing.to.leftOver) this.terminal.send(typing, 'agent');
    else this.terminal.input.enterSlowly(typing, (delivery) => this.noteDelivery(delivery, '', lines));
  }

  /** Why no line of input goes to this reader, whatever it says. */
  private whyNotHere(situation: Situation, seen: Observation): Notice | undefined {
    const { declaredPrompt } = this.terminal;
    if (isAtPrompt(situation) && (situation.isDeclared || situation.wakes)) return undefined;
    if (declaredPrompt && situation.kind !== 'screen') return notice('notAtPrompt', declaredPrompt.source);
    if (!('question' in situation) || !isRelayed(seen) || !this.input.peekLine()) return undefined;
    const wasRefused = this.answers.wasAnswered(situation) || this.secrets.indexes.wasAnswered(situation);
    const isLogin =
      isInDialogue(seen) &&
      seen.turn.prompts.length === 0 &&
      !('endsByItself' in situation && situation.endsByItself);
    return wasRefused || isLogin ? notice('waitsForPrompt') : undefined;
  }

  /** A password is not read back, so a far terminal could cut it unseen. */
  private mayBeCut(text: string, { evidence, display }: Observation): boolean {
    return evidence.relay === 'remote' && !display.bracketedPaste && isLong({ text });
  }

  private noteCommand(text: string, { trust }: CommandPrompt): void {
    const verb = verbOf(text);
    if (verb && this.verbs.size < MOST_VERBS) this.verbs.add(verb);
    if (trust !== 'sure') return;
    this.answers.noteCommand();
    this.secrets.indexes.noteCommand();
  }

  private noteDelivery(delivery: Delivery, text: string, lines: number): void {
    const doubt = DOUBTS[delivery.type];
    if (doubt && !this.notices.includes(doubt)) this.notices.push(doubt);
    this.wasReadBack = delivery.type === 'whole';
    if (isLoss(delivery)) {
      this.notices.push(aboutLoss(delivery, text, this.terminal));
      this.refusedLines += lines;
      this.hasFailed = true;
      this.sequence = undefined;
    }
    this.onDelivered();
  }

  private strike(stroke: Keystroke, sequence: Sequence): void {
    const { terminal } = this;
    const { opens, isLine, reply: text, prompt, mayBeTaken } = sequence;
    const typed = 'text' in stroke && !opens ? text.slice(0, text.length - stroke.text.length) : '';
    // A field that a program draws is checked by its value, and a hidden one not at all.
    if (!typed || prompt === undefined || cursorLineOf(terminal.screen) !== prompt + typed) {
      if (!('text' in stroke) || stroke.text) terminal.send(typingOf(stroke, opens), 'agent');
      return;
    }
    terminal.input.completeReply({ text, typed, prompt, mayBeTaken }, (delivery) => {
      if (delivery.type === 'taken') this.endSequence(sequence, typedInPart(typed, text));
      this.noteDelivery(delivery, text, Number(isLine));
    });
  }

  private endSequence({ isLine, reply }: Sequence, problem: ReplyProblem | undefined): void {
    this.sequence = undefined;
    if (!problem) return;
    this.notices.push(problem.notice);
    this.hasFailed = problem.isFailure;
    // An answer names its question, and yes or no has lost nothing by its first letter.
    this.wasCutShort = isLine || !isYesOrNo(reply);
    if (problem.isFailure && isLine) this.refusedLines++;
  }

  /** Whether Python needs an empty line before the next one. */
  private endsBlock(at: Situation, { statement }: Turn): boolean {
    const { input } = this;
    if (
      at.kind !== 'continuation' ||
      !BLOCK_PROMPT.test(at.prompt) ||
      !PYTHON_PROMPT.test(statement?.prompt ?? '')
    )
      return false;
    const step = (): string =>
      inPythonBlock(statement?.text ?? '', input.peekLine(), input.peekPastBlankLines());
    while (step() === 'skip') input.takeLine();
    return step() === 'end-block';
  }

  private reply(to: Question | MenuQuestion, seen: Observation, text: string, isLine: boolean): void {
    this.hasReplied = true;
    this.terminal.announce(stepFor(to, text, isLine));
    if (to.kind === 'menu') this.sequence = { strokes: pickFromMenu(to, text), reply: text, isLine };
    else if (to.kind === 'password' && this.mayBeCut(text, seen))
      this.noteDelivery(TOO_LONG, '', Number(isLine));
    else if (seen.modes.canonical || to.kind === 'password')
      this.sendReply({ type: 'reply', text, to }, seen, Number(isLine));
    else {
      const isPlain = !seen.modes.echo && to.takesOneKey === undefined && !to.value;
      const mayBeTaken = isPlain && !to.readsData && text !== '' && mayTakeKeyUnseen(to, seen);
      this.sequence = {
        strokes: typeReply(to, text, countsKeys(seen), mayBeTaken),
        ...{ reply: text, isLine, mayBeTaken, opens: { to, reply: text } },
        prompt: isPlain ? cursorLineOf(this.terminal.screen) : undefined,
      };
    }
    this.advance(to);
  }
}
