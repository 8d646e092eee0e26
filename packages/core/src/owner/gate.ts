import { quote, ShuckError } from '../errors.js';
import { type Answer, answerTo, MAX_APPROVED_LENGTH, type Unanswered, withId } from '../policy/approvals.js';
import type { Reader, Ruling } from '../policy/judge.js';
import { hasRules, type Policy } from '../policy/policy-file.js';
import { type Judge, loadJudge, reasonOf } from '../policy/rulings.js';
import { HIDDEN } from '../terminal/gaps.js';
import type { Line } from './history-writer.js';
import type { Oversight, OwnersCall } from './oversight.js';
import type { Entering, Strokes } from './pending-line.js';
import { restOfStatement } from './statement.js';

/** `wait`: the gate will wake its call. A refusal says why. */
export type Passage = 'go' | 'wait' | { refusal: string };

/** What is left of a call's input, and how much came before it. */
export interface Upcoming {
  bytes: Buffer;
  position: number;
}

const MAX_BATCH = 64 * 1024;

let judge: Judge | undefined;

const isInterrupt = (strokes: string): boolean => /^[\x03\x04\x1a\x1c]$/.test(strokes);

function denialOf(ruling: Ruling, text: string): string | undefined {
  if (ruling.decision === 'deny') return `The owner's policy denies the next line: ${reasonOf(ruling)}`;
  return text.length > MAX_APPROVED_LENGTH
    ? `The next line needs an approval, and is over 64 KiB, which is too long to show: ${reasonOf(ruling)}`
    : undefined;
}

/** All that one call of the agent's types has to pass here. */
export class Gate {
  /** The approval that the call is waiting for, or has stopped for. */
  request: Unanswered | undefined;
  /** That request has been posted and has no answer, so the call should return. */
  mustReturn = false;
  hasRefused = false;
  /** The input up to this position has passed, with the first line of its statement. */
  private passedTo = 0;
  private answered: { id: string; answer: Answer } | undefined;
  private given: OwnersCall['given'];
  private failure: string | undefined;
  private isBusy = false;
  private readonly ended = new AbortController();

  constructor(
    private readonly oversight: Oversight,
    private readonly call: OwnersCall,
    private readonly wake: () => void,
  ) {
    this.given = call.given;
  }

  /** A reader with no editor would run a half line at end-of-file. */
  get hasHalfLine(): boolean {
    return (
      !this.oversight.pending.isEmpty &&
      this.withPolicies((all) => (all.some(hasRules) ? 'wait' : 'go')) !== 'go'
    );
  }

  /** `input` is given if the strokes are its next line. */
  admit(strokes: Strokes, input?: Upcoming): Passage {
    const entering = (): Entering | undefined => this.oversight.pending.enteredBy(strokes);
    if (isInterrupt(strokes.strokes) && !entering()) return 'go';
    return this.withPolicies((policies) => {
      const hasPassed = strokes.strokes === '\r' || (input !== undefined && input.position < this.passedTo);
      const addsNothing = strokes.at?.kind === 'continuation' && hasPassed && this.oversight.pending.isEmpty;
      const found = addsNothing ? undefined : entering();
      return found ? this.decideWhole(found, policies, input) : 'go';
    });
  }

  /** For a reader with no prompt. Gives how many bytes may go. */
  admitData(input: Upcoming, reader: Reader): Passage | number {
    const { bytes, position } = input;
    if (position < this.passedTo) return this.passedTo - position;
    let length = bytes.length;
    const passage = this.withPolicies((policies) => {
      const batch = bytes.subarray(0, MAX_BATCH);
      const endOf = (from: number): number => batch.indexOf('\n', from) + 1 || batch.length;
      const line = this.oversight.pending.typed + batch.toString('utf8', 0, endOf(0)).replace(/\r?\n$/, '');
      const readsCommands = reader !== 'data' && reader !== 'reply';
      const first = this.decideWhole(
        { statement: line, line, reader, isContinued: false, isProven: readsCommands },
        policies,
        input,
      );
      if (first !== 'go' || !(readsCommands || policies.some(hasRules))) return first;
      const isHarmless = (from: number): boolean =>
        judge?.judgeLine(batch.toString('utf8', from, endOf(from)), reader, policies).length === 0;
      length = Math.max(endOf(0), this.passedTo - position);
      while (!readsCommands && length < batch.length && isHarmless(length)) length = endOf(length);
      this.passedTo = position + length;
      return first;
    });
    return passage === 'go' ? length : passage;
  }

  close(): void {
    if (this.isBusy) this.ended.abort();
  }

  private withPolicies(decide: (policies: Policy[]) => Passage): Passage {
    if (this.failure) return this.refusal(`${this.failure}.`);
    if (this.isBusy || this.mustReturn) return 'wait';
    try {
      const policies = this.oversight.policiesWith(this.call.policies);
      if (policies.length === 0) return 'go';
      if (judge) return decide(policies);
    } catch (error) {
      return this.refusal(`${(error as Error).message}.`);
    }
    return this.waitFor(async () => {
      judge = await loadJudge();
    });
  }

  private refusal(why: string): Passage {
    this.hasRefused = true;
    return { refusal: why };
  }

  private waitFor(work: () => Promise<void>): 'wait' {
    this.isBusy = true;
    void work()
      .catch((error: Error) => {
        this.failure = error.message;
        this.request = undefined;
      })
      .finally(() => {
        this.isBusy = false;
        this.wake();
      });
    return 'wait';
  }

  private decideWhole(entering: Entering, policies: Policy[], input?: Upcoming): Passage {
    const { statement, line } = entering;
    if (!input || !judge || statement === undefined) return this.decide(entering, policies);
    const { rest, length } = restOfStatement(entering, input.bytes, judge);
    const passage = this.decide({ ...entering, statement: statement + rest, line: line + rest }, policies);
    if (passage === 'go') this.passedTo = input.position + length;
    return passage;
  }

  /** The strictest ruling that stands in the way. */
  private objectionTo({ statement, guess, reader }: Entering, policies: Policy[]): Ruling | undefined {
    if (!judge || !policies.some(hasRules)) return undefined;
    const [own] =
      statement === undefined ? judge.judgeUnknown(policies) : judge.judgeLine(statement, reader, policies);
    const [guessed] = guess ? judge.judgeLine(guess, 'reply', policies) : [];
    const ruling = own?.decision === 'deny' ? own : (guessed ?? own);
    return ruling?.decision === 'allow' ? undefined : ruling;
  }

  private decide(entering: Entering, policies: Policy[]): Passage {
    const ruling = this.objectionTo(entering, policies);
    const history = policies.some((policy) => policy.history) ? this.oversight.history : undefined;
    const text = entering.statement ?? entering.line;
    // What no rule names, and is not typed, may have been a password that nobody will ever see starred.
    const refused = entering.isProven || ruling?.by === 'rule' ? text : HIDDEN;
    const entry = (decision: Line['decision'], line: string): Line => ({
      line,
      caller: this.call.caller,
      by: 'agent',
      decision,
    });
    const denial = ruling && denialOf(ruling, text);
    if (denial) {
      history?.noteRefused(entry('denied', refused));
      return this.refuseLine(entering, denial);
    }
    const answer = ruling && this.answerFor(text, ruling, history && refused);
    if (answer === 'wait') return answer;
    if (answer !== 'declined') {
      history?.noteEntering(entry(answer ?? 'allowed', entering.line), entering);
      return 'go';
    }
    // shuck --approve has written its own refusal to the history.
    if (this.call.given) history?.noteRefused(entry(answer, refused));
    return this.refuseLine(entering, `The owner has declined ${quote(text)}`);
  }

  private refuseLine({ isContinued }: Entering, why: string): Passage {
    const isBegun = isContinued || !this.oversight.pending.isEmpty;
    const begun =
      ' Its start was typed earlier, and has not run. In a shell Ctrl+C drops that, and elsewhere closing the terminal does.';
    return this.refusal(`${why}, so nothing more was typed.${isBegun ? begun : ''}`);
  }

  private answerFor(text: string, ruling: Ruling, logged: string | undefined): Answer | 'wait' {
    const { oversight, call, answered } = this;
    const { place, history, terminal } = oversight;
    const { top } = terminal.shells.layers;
    const about = {
      ...place,
      text: history.withoutSecrets(text),
      reason: history.withoutSecrets(reasonOf(ruling)),
      logged: logged && history.withoutSecrets(logged),
      reader: top ? `${top.name} (${terminal.redactor.hide(top.prompt)})` : oversight.command,
      caller: call.caller,
    };
    // A prompt may show the time, so it is no part of the place.
    const request = withId(about, [text, oversight.key, top?.name, place.where, place.cwd]);
    this.answered = undefined;
    if (answered?.id === request.id) return answered.answer;
    this.request = request;
    oversight.noteRequest(request);
    const asking = { ...call, given: this.given, signal: this.ended.signal };
    if (this.given?.id === request.id) this.given = undefined;
    return this.waitFor(async () => {
      const answer = await answerTo(request, oversight.approvals, asking);
      if (typeof answer === 'object') {
        [this.request, this.mustReturn] = [answer, true];
        return;
      }
      this.answered = { id: request.id, answer };
      this.request = undefined;
      oversight.noteAnswer(request);
    });
  }
}

/** For keys that an agent sends by way of a viewer. Throws unless they may be typed. */
export async function admitViewer(oversight: Oversight, strokes: string, isPassword = false): Promise<void> {
  const at = isPassword
    ? ({ kind: 'password', prompt: '', question: '' } as const)
    : oversight.terminal.turns.latest.restingAt;
  let wake = (): void => {};
  const gate = new Gate(oversight, { caller: 'viewer', policies: [], returnsAtOnce: true }, () => wake());
  for (let passage = gate.admit({ strokes, at }); passage !== 'go'; passage = gate.admit({ strokes, at })) {
    const why = gate.mustReturn
      ? "This line needs the owner's approval. Enter it again once they have given that"
      : Object(passage).refusal;
    if (why) throw new ShuckError('INVALID_OPTION', why.replace(/\.$/, ''));
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
  }
}
