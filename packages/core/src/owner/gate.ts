import type { Situation } from '../detect/situation.js';
import { quote, ShuckError } from '../errors.js';
import {
  type Answer,
  type ApprovalRequest,
  answerTo,
  MAX_APPROVED_LENGTH,
  withId,
} from '../policy/approvals.js';
import type { Ruling } from '../policy/judge.js';
import { hasRules, type Policy } from '../policy/policy-file.js';
import { type Judge, loadJudge, reasonOf } from '../policy/rulings.js';
import type { Entry } from '../programs/entry.js';
import type { Line } from './history-writer.js';
import type { Oversight, OwnersCall } from './oversight.js';
import type { Entering, Strokes } from './pending-line.js';

/** `wait`: the gate will wake its call. A refusal says why. */
export type Passage = 'go' | 'wait' | { refusal: string };

const MAX_BATCH = 64 * 1024;

let judge: Judge | undefined;

const isInterrupt = (strokes: string): boolean => /^[\x03\x04\x1a\x1c]$/.test(strokes);

/** All that one call of the agent's types has to pass here. */
export class Gate {
  /** The approval that the call is waiting for, or has stopped for. */
  request: ApprovalRequest | undefined;
  /** That request has been posted and has no answer, so the call should return. */
  mustReturn = false;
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

  admit(strokes: Strokes): Passage {
    const entering = (): Entering | undefined => this.oversight.pending.enteredBy(strokes);
    if (isInterrupt(strokes.strokes) && !entering()) return 'go';
    return this.withPolicies((policies) => {
      const found = entering();
      return found ? this.decide(found, policies, strokes.at) : 'go';
    });
  }

  /** For a reader with no prompt, which the `entry` may show to be one of commands. Gives how many bytes may go. */
  admitData(bytes: Buffer, entry: Entry | undefined): Passage | number {
    let length = bytes.length;
    const passage = this.withPolicies((policies) => {
      const { oversight } = this;
      const batch = bytes.subarray(0, MAX_BATCH);
      const endOf = (from: number): number => batch.indexOf('\n', from) + 1 || batch.length;
      const line = oversight.pending.typed + batch.toString('utf8', 0, endOf(0)).replace(/\r?\n$/, '');
      const statement = oversight.unfinishedData + line;
      const reader = entry ? (entry.namesShell && 'shell') || 'other' : 'data';
      const first = this.decide({ statement, line, reader, isContinued: statement !== line }, policies);
      if (first !== 'go' || !policies.some(hasRules)) return first;
      oversight.unfinishedData = reader === 'shell' && judge?.isUnfinished(statement) ? `${statement}\n` : '';
      const isHarmless = (from: number): boolean =>
        judge?.judgeLine(batch.toString('utf8', from, endOf(from)), 'data', policies).length === 0;
      for (length = endOf(0); !entry && length < batch.length && isHarmless(length); ) length = endOf(length);
      return first;
    });
    return passage === 'go' ? length : passage;
  }

  close(): void {
    if (this.isBusy) this.ended.abort();
  }

  private withPolicies(decide: (policies: Policy[]) => Passage): Passage {
    if (this.failure) return { refusal: `${this.failure}.` };
    if (this.isBusy || this.mustReturn) return 'wait';
    try {
      const policies = this.oversight.policiesWith(this.call.policies);
      if (policies.length === 0) return 'go';
      if (judge || !policies.some(hasRules)) return decide(policies);
    } catch (error) {
      return { refusal: `${(error as Error).message}.` };
    }
    return this.waitFor(async () => {
      judge = await loadJudge();
    });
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

  /** Those that stand in the way, the strictest first. */
  private objectionsTo({ statement, guess, reader }: Entering, policies: Policy[]): Ruling[] {
    if (!judge || !policies.some(hasRules)) return [];
    const rulings =
      statement === undefined ? judge.judgeUnknown(policies) : judge.judgeLine(statement, reader, policies);
    const all = [...rulings, ...(guess ? judge.judgeLine(guess, 'reply', policies) : [])];
    const denials = all.filter(({ decision }) => decision === 'deny');
    const { approved } = this.oversight;
    return [
      ...denials,
      ...all.filter(({ decision, command }) => decision === 'ask' && !approved.has(command)),
    ];
  }

  private decide(entering: Entering, policies: Policy[], at?: Situation): Passage {
    const { oversight } = this;
    if (!entering.isContinued && oversight.pending.isEmpty) oversight.approved.clear();
    const objections = this.objectionsTo(entering, policies);
    const [first] = objections;
    const isLogged = policies.some(({ history }) => history);
    const line = (decision: Line['decision']): Line => ({
      line: entering.line,
      caller: this.call.caller,
      by: 'agent',
      decision,
    });
    const refuse = (decision: Line['decision'] | undefined, why: string): Passage => {
      const half =
        oversight.pending.isEmpty && !entering.isContinued
          ? ''
          : ' What was typed before it still stands, and Ctrl+C drops that.';
      if (isLogged && decision) oversight.history.noteRefused(line(decision));
      return { refusal: `${why}, so nothing more was typed.${half}` };
    };
    if (first?.decision === 'deny')
      return refuse('denied', `The owner's policy denies the next line: ${reasonOf(first)}`);
    const text = entering.statement ?? entering.line;
    if (first && text.length > MAX_APPROVED_LENGTH)
      return refuse(
        'denied',
        `The next line needs the owner's approval, since ${reasonOf(first)}. It is over 64 KiB, which is too long to show`,
      );
    const answer = first && this.answerFor(text, first, isLogged);
    if (answer === 'wait') return answer;
    // shuck --approve has written its own refusal to the history.
    if (answer === 'declined')
      return refuse(this.call.given && 'declined', `The owner has declined ${quote(text)}`);
    for (const { command } of objections) oversight.approved.add(command);
    if (isLogged) this.log(line(answer ?? 'allowed'), entering, at);
    return 'go';
  }

  /** What goes to a screen or a filter is no command, and may be anything. */
  private log(line: Line, { reader, isProven }: Entering, at: Situation | undefined): void {
    const { history } = this.oversight;
    const isAsked = reader === 'other' || at?.kind === 'question' || at?.kind === 'menu';
    if (isProven || (!at && (reader === 'shell' || reader === 'other'))) history.noteLine(line);
    else if (isAsked || line.decision === 'approved') history.noteReply(line);
  }

  private answerFor(text: string, ruling: Ruling, isLogged: boolean): Answer | 'wait' {
    const { oversight, call, answered } = this;
    const { top } = oversight.terminal.shells.layers;
    const { redactor } = oversight.terminal;
    const reader = top ? `${top.name} (${redactor.hide(top.prompt)})` : oversight.command;
    const about = {
      text: redactor.hideInPlace(text),
      reason: redactor.hideInPlace(reasonOf(ruling)),
      caller: call.caller,
      isLogged,
    };
    // A prompt may show the time, so it is no part of the place.
    const { place } = oversight;
    const request = withId({ ...about, ...place, reader }, [
      text,
      oversight.key,
      top?.name,
      place.where,
      place.cwd,
    ]);
    this.answered = undefined;
    if (answered?.id === request.id) return answered.answer;
    this.request = request;
    oversight.requests.add(request.id);
    const asking = { given: this.given, hasDialog: call.hasDialog, signal: this.ended.signal };
    if (this.given?.id === request.id) this.given = undefined;
    return this.waitFor(async () => {
      const answer = await answerTo(request, oversight.approvals, asking);
      this.mustReturn = answer === undefined;
      if (!answer) return;
      this.answered = { id: request.id, answer };
      this.request = undefined;
      oversight.requests.delete(request.id);
    });
  }
}

/** For keys that an agent sends by way of a viewer. Throws unless they may be typed. */
export async function admitViewer(oversight: Oversight, strokes: string, isPassword = false): Promise<void> {
  const at = isPassword
    ? ({ kind: 'password', prompt: '', question: '' } as const)
    : oversight.terminal.turns.latest.restingAt;
  let wake = (): void => {};
  const gate = new Gate(oversight, { caller: 'viewer', policies: [], hasDialog: true }, () => wake());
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
