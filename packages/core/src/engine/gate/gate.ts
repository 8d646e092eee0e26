import { type Notice, notice } from '../../notices.js';
import {
  type Answer,
  answerTo,
  MAX_APPROVED_LENGTH,
  type Unanswered,
  withId,
} from '../../policy/approvals.js';
import type { Reader, Ruling } from '../../policy/judge.js';
import { hasRules, type Policy } from '../../policy/policy-file.js';
import { judge, loadJudge, reasonOf, strictestOf } from '../../policy/rulings.js';
import { isLanguage } from '../../programs/languages.js';
import { HIDDEN } from '../../text.js';
import { isBetweenStatements } from '../detect/situation.js';
import type { Strokes } from '../keyboard/typing.js';
import type { Line } from '../records/history-writer.js';
import type { Terminal } from '../terminal/terminal.js';
import { type Entering, enteringOf } from './entering.js';
import { isUnfinished, restOfStatement } from './statement.js';
import type { PolicyCall, TerminalPolicy } from './terminal-policy.js';

/** `wait`: the gate will wake its call. A refusal says why. */
export type GateResult = 'go' | 'wait' | { refusal: Notice };

/** What is left of a call's input, and how much came before it. */
export interface Upcoming {
  bytes: Buffer;
  position: number;
}

const MAX_BATCH = 64 * 1024;

const isInterrupt = (strokes: string): boolean => /^[\x03\x04\x1a\x1c]$/.test(strokes);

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
  private given: PolicyCall['given'];
  private failure: string | undefined;
  private isBusy = false;
  private readonly line: Terminal['line'];
  private readonly ended = new AbortController();

  constructor(
    private readonly policy: TerminalPolicy,
    private readonly call: PolicyCall,
    private readonly wake: () => void,
  ) {
    this.given = call.given;
    this.line = policy.terminal.line;
  }

  /** A reader with no editor would run a half line at end-of-file. */
  get hasHalfLine(): boolean {
    return !this.line.isEmpty && this.withPolicies((all) => (all.some(hasRules) ? 'wait' : 'go')) !== 'go';
  }

  /** `input` is given if the strokes are its next line. */
  admit(strokes: Strokes, input?: Upcoming): GateResult {
    const { line } = this;
    if (strokes.strokes.includes('\x03') && this.policy.approved) this.policy.approved.isUnfinished = false;
    if (isInterrupt(strokes.strokes) && !line.preview(strokes)) return 'go';
    return this.withPolicies((policies) => {
      const hasPassed = strokes.strokes === '\r' || (input !== undefined && input.position < this.passedTo);
      const isWithin = strokes.at?.kind === 'continuation' && !isBetweenStatements(strokes.at);
      const addsNothing = isWithin && hasPassed && line.isEmpty;
      const preview = addsNothing ? undefined : line.preview(strokes);
      const { reader } = this.policy.terminal;
      return preview ? this.decideWhole(enteringOf(preview, strokes, reader), policies, input) : 'go';
    });
  }

  /** How much of the input has passed with its next line. */
  admittedBytes({ position }: Upcoming): number {
    return this.withPolicies(() => 'wait') === 'go' ? Infinity : Math.max(this.passedTo - position, 0);
  }

  /** For a reader with no prompt. Gives how many bytes may go. */
  admitData(input: Upcoming, reader: Reader): GateResult | number {
    const { bytes, position } = input;
    if (position < this.passedTo) return this.passedTo - position;
    let length = bytes.length;
    const checked = this.withPolicies((policies) => {
      const batch = bytes.subarray(0, MAX_BATCH);
      const endOf = (from: number): number => batch.indexOf('\n', from) + 1 || batch.length;
      const line = this.line.typed + batch.toString('utf8', 0, endOf(0)).replace(/\r?\n$/, '');
      const readsCommands = reader !== 'data' && reader !== 'reply';
      const first = this.decideWhole(
        { statement: line, line, reader, goesTo: readsCommands ? 'pipe' : undefined },
        policies,
        input,
      );
      if (first !== 'go' || !(readsCommands || policies.some(hasRules))) return first;
      const isHarmless = (from: number): boolean =>
        judge?.judgeLine(batch.toString('utf8', from, endOf(from)), reader, policies).length === 0;
      length = Math.max(endOf(0), this.passedTo - position);
      const goesByLine = readsCommands || this.policy.approved?.isUnfinished;
      while (!goesByLine && length < batch.length && isHarmless(length)) length = endOf(length);
      this.passedTo = position + length;
      return first;
    });
    return checked === 'go' ? length : checked;
  }

  close(): void {
    this.line.admission = undefined;
    if (this.isBusy) this.ended.abort();
  }

  private withPolicies(decide: (policies: Policy[]) => GateResult): GateResult {
    if (this.failure) return this.refusal(notice('policyFailed', this.failure));
    if (this.isBusy || this.mustReturn) return 'wait';
    try {
      const policies = this.policy.policiesWith(this.call.policies);
      if (policies.length === 0) return 'go';
      if (judge) return decide(policies);
    } catch (error) {
      return this.refusal(notice('policyFailed', (error as Error).message));
    }
    return this.waitFor(async () => {
      await loadJudge();
    });
  }

  private refusal(why: Notice): GateResult {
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

  /** An approval covers only what was shown. Where no prompt says that a line goes on with a statement, its syntax does. */
  private afterApproved(entering: Entering): Entering {
    const { approved } = this.policy;
    const { statement, reader, isContinued, goesTo } = entering;
    if (!approved || isContinued) return { ...entering, approvedFor: approved?.ruling };
    const promptTells = goesTo === 'prompt' && isLanguage(reader);
    if (!approved.isUnfinished || promptTells) return entering;
    const lines = approved.text.split('\n');
    // Data that lacked its line end is still a part of this line.
    if (!this.line.isEmpty && statement?.startsWith(lines.at(-1) ?? '')) lines.pop();
    const whole = statement === undefined ? undefined : [...lines, statement].join('\n');
    return { ...entering, statement: whole, isContinued: true, approvedFor: approved.ruling };
  }

  private decideWhole(given: Entering, policies: Policy[], input?: Upcoming): GateResult {
    const entering = this.afterApproved(given);
    const { statement, line, reader } = entering;
    if (!input || !judge || statement === undefined) return this.decide(entering, policies);
    const { rest, length } = restOfStatement(statement, reader, input.bytes, judge);
    const checked = this.decide({ ...entering, statement: statement + rest, line: line + rest }, policies);
    if (checked === 'go') this.passedTo = input.position + length;
    return checked;
  }

  /** The strictest ruling that stands in the way. */
  private objectionTo(
    { statement, guess, reader, approvedFor }: Entering,
    policies: Policy[],
  ): Ruling | undefined {
    if (!judge || !policies.some(hasRules)) return undefined;
    const own = strictestOf(
      statement === undefined ? judge.judgeUnknown(policies) : judge.judgeLine(statement, reader, policies),
    );
    const [guessed] = guess ? judge.judgeLine(guess, 'reply', policies) : [];
    const ruling = own?.decision === 'deny' ? own : (guessed ?? own);
    return ruling && ruling.decision !== 'allow' ? ruling : approvedFor;
  }

  private decide(entering: Entering, policies: Policy[]): GateResult {
    const ruling = this.objectionTo(entering, policies);
    const isLogged = policies.some((policy) => policy.history);
    const checked = ruling ? this.overcome(ruling, entering, isLogged) : 'go';
    if (typeof checked === 'object' && (entering.isContinued || !this.line.isEmpty)) this.line.disown();
    if (checked !== 'go') return checked;
    const { statement: text = '', reader } = entering;
    this.policy.approved = ruling &&
      judge && { text, ruling, isUnfinished: isUnfinished(text, reader, judge) };
    if (isLogged) this.noteAdmitted(entering, ruling ? 'approved' : 'allowed');
    return checked;
  }

  /** Only the owner's approval does that. */
  private overcome(ruling: Ruling, entering: Entering, isLogged: boolean): GateResult {
    const { statement, line, goesTo, isContinued } = entering;
    const history = isLogged ? this.policy.history : undefined;
    const text = statement ?? line;
    // What no rule names, and is not typed, may have been a password that nobody will ever see starred.
    const refused = goesTo === 'prompt' || goesTo === 'pipe' || ruling.by === 'rule' ? text : HIDDEN;
    const isBegun = isContinued === true || !this.line.isEmpty;
    if (ruling.decision === 'deny' || text.length > MAX_APPROVED_LENGTH) {
      history?.write(this.entry('denied', refused));
      return this.refusal(
        notice(ruling.decision === 'deny' ? 'lineDenied' : 'tooLongToApprove', reasonOf(ruling), isBegun),
      );
    }
    const answer = this.answerFor(text, ruling, history && refused);
    if (answer !== 'declined') return answer === 'wait' ? answer : 'go';
    // shuck --approve has written its own refusal to the history.
    if (this.call.given) history?.write(this.entry(answer, refused));
    return this.refusal(notice('lineDeclined', text, isBegun));
  }

  private entry(decision: Line['decision'], line: string): Line {
    return { line, caller: this.call.caller, by: 'agent', decision };
  }

  /** What goes to a screen or a filter is no command, and may be anything. */
  private noteAdmitted({ line, goesTo }: Entering, decision: 'allowed' | 'approved'): void {
    const { history } = this.policy;
    if (goesTo === 'prompt') this.line.admission = { text: line, caller: this.call.caller, decision };
    else if (line.trim() && goesTo === 'pipe') history.write(this.entry(decision, line));
    else if (line.trim() && (goesTo || decision === 'approved'))
      history.writeUnlessSecret(this.entry(decision, line));
  }

  private answerFor(text: string, ruling: Ruling, logged: string | undefined): Answer | 'wait' {
    const { policy, call, answered } = this;
    const { place, history, terminal } = policy;
    const { name, prompt = '' } = terminal.reader;
    const about = {
      ...place,
      text: history.withoutSecrets(text),
      reason: history.withoutSecrets(reasonOf(ruling)),
      logged: logged && history.withoutSecrets(logged),
      reader: name ? `${name} (${terminal.hide(prompt)})` : policy.command,
      caller: call.caller,
    };
    // A prompt may show the time, so it is no part of the place.
    const request = withId(about, [text, policy.key, name, place.where, place.cwd]);
    this.answered = undefined;
    if (answered?.id === request.id) return answered.answer;
    this.request = request;
    policy.noteRequest(request);
    const asking = { ...call, given: this.given, signal: this.ended.signal };
    if (this.given?.id === request.id) this.given = undefined;
    return this.waitFor(async () => {
      const answer = await answerTo(request, policy.approvals, asking);
      if (typeof answer === 'object') {
        [this.request, this.mustReturn] = [answer, true];
        return;
      }
      this.answered = { id: request.id, answer };
      this.request = undefined;
      policy.noteAnswer();
    });
  }
}
