/**
 * The policies that one terminal is under, and its open requests for approval. A call's gate.ts has each line judged
 * before it is typed, and asks the owner where a rule says so.
 */

import type { Notice } from '../../notices.js';
import type { ApprovalRequest, Approvals, GivenAnswer } from '../../policy/approvals.js';
import type { Ruling } from '../../policy/judge.js';
import { type Policy, type PolicySource, readPolicies } from '../../policy/policy-file.js';
import { HistoryWriter, type Line } from '../records/history-writer.js';
import type { Terminal } from '../terminal/terminal.js';

/** What a launch brings. The terminal stays under these files, whoever calls later. */
export interface PolicyStart {
  sources: PolicySource[];
  /** Given if the history is on. */
  launch?: Line;
  /** The operator's named ones, to be kept out of the history and of requests. */
  secrets?: string[];
}

/** What a call brings. Its caller may be under other policies, or on another machine. */
export interface PolicyCall {
  caller: string;
  policies: Policy[];
  given?: GivenAnswer;
  /** A request is only posted, even if it is a repeated one. */
  returnsAtOnce?: boolean;
  /** The caller will ask by itself and then call again, so the output so far is kept for that call. */
  hasDialog?: boolean;
}

interface Surroundings {
  id(): string | undefined;
  command: string;
  cwd: string;
  approvals: Approvals;
  onProblem(notice: Notice): void;
}

export class TerminalPolicy {
  /** Tells it from every other terminal, even from an earlier one of its name. */
  readonly key: number = Math.random();
  readonly command: string;
  readonly history: HistoryWriter;
  readonly approvals: Approvals;
  /** The command for which a call has stopped, until something is typed. */
  awaited: string | undefined;
  /** The last statement, if that needed an approval. */
  approved: { text: string; ruling: Ruling; isUnfinished: boolean } | undefined;
  /** By their callers. Each ends when its caller goes on with something else, or with the terminal. */
  private readonly requests = new Map<string, string>();

  constructor(
    readonly terminal: Terminal,
    private readonly start: PolicyStart,
    private readonly surroundings: Surroundings,
  ) {
    this.approvals = surroundings.approvals;
    this.command = surroundings.command;
    const { secrets = [], launch } = start;
    const { onProblem } = surroundings;
    this.history = new HistoryWriter(
      terminal,
      { place: () => this.place, isOn: () => this.keepsHistory(), secrets, onProblem },
      launch,
    );
    terminal.listen((event) => {
      if (event.type === 'typing') this.awaited = undefined;
      if (event.type === 'typing' && event.actor === 'agent') this.withdraw(terminal.line.caller);
      if (event.type === 'closed') for (const caller of this.requests.keys()) this.withdraw(caller);
    });
  }

  get place(): { terminal?: string; where?: string; cwd: string } {
    const { folder, where } = this.terminal.place;
    return { terminal: this.surroundings.id(), where, cwd: folder || this.surroundings.cwd };
  }

  noteRequest({ id, text }: ApprovalRequest): void {
    const { caller } = this.terminal.line;
    if (this.requests.get(caller) !== id) this.withdraw(caller);
    this.requests.set(caller, id);
    this.awaited = text;
  }

  noteAnswer(): void {
    this.requests.delete(this.terminal.line.caller);
    this.awaited = undefined;
  }

  /** As they are now. Throws if one cannot be read. */
  policiesWith(others: readonly Policy[]): Policy[] {
    const own = readPolicies(this.start.sources);
    return [...own, ...others.filter(({ version }) => !own.some((policy) => policy.version === version))];
  }

  private withdraw(caller: string): void {
    const id = this.requests.get(caller);
    this.requests.delete(caller);
    if (id && ![...this.requests.values()].includes(id)) this.approvals.withdraw(id).catch(() => {});
  }

  private keepsHistory(): boolean {
    try {
      return this.policiesWith([]).some(({ history }) => history);
    } catch {
      return this.start.launch !== undefined;
    }
  }
}
