import type { Clock } from '../../clock.js';
import { type Call, type CallContext, typesSomething } from '../../engine/call/call.js';
import { waitingIn } from '../../engine/call/conclude.js';
import { isIdle } from '../../engine/detect/situation.js';
import type { TerminalState } from '../../engine/detect/wait-monitor.js';
import type { TerminalPolicy } from '../../engine/gate/terminal-policy.js';
import { interrupts } from '../../engine/keyboard/keys.js';
import type { Recording } from '../../engine/records/write-recording.js';
import type { Terminal } from '../../engine/terminal/terminal.js';
import type { Transcript } from '../../engine/transcript/transcript.js';
import { LIMITS } from '../../options/settings.js';
import { exitCodeOf } from '../../os/device.js';
import { baseName } from '../../programs/profile.js';
import { refusal } from '../../refusals.js';
import type { ListedTerminal } from '../host/host.js';
import type { Named, Start } from '../host/requests.js';
import { Semaphore } from '../host/semaphore.js';
import { HumanInput } from '../viewers/human-input.js';
import { Link } from './link.js';
import { Callers } from './unreported.js';
import { type KeptText, keepText } from './whole-text.js';

const MAX_WAITING_CALLS = 32;
const MAX_LAST_LINE = 200;
/** How long a terminal is kept whose end could answer or kill something behind a relay. */
const FAR_WAIT_MS = 24 * 60 * 60 * 1000;

/** A terminal, and its caller's view of it. */
export interface LaunchedProgram {
  command: string;
  terminal: Terminal;
  transcript: Transcript;
  isShell: boolean;
  recording?: Recording;
  policy?: TerminalPolicy;
}

export async function closeProgram({ terminal, transcript }: LaunchedProgram): Promise<void> {
  transcript.close();
  // Once the program has ended, only descriptors are left to free, and the caller need not wait for that.
  if (terminal.exit && !terminal.fault) terminal.clock.after(0, () => void terminal.close());
  else await terminal.close();
}

/** One terminal that stays open between calls. */
export class Session {
  readonly instance: string = crypto.randomUUID();
  readonly humanInput: HumanInput;
  readonly isNamed: boolean;
  readonly callers: Callers;
  isClosed = false;
  /** Who has asked to close it, as the history names callers. */
  closer: string | undefined;
  readonly link = new Link();
  private readonly startedAt: number;
  private readonly turns: Semaphore;
  /** Makes the call whose turn it is return. */
  private giveWay: (() => void) | undefined;
  private cancelExpiry: (() => void) | undefined;
  /** Those who wait for it without taking a turn. */
  private readonly waiters = new Set<() => void>();

  constructor(
    public id: string,
    readonly program: LaunchedProgram,
    readonly start: Start,
    /** It is open only because it could not be ended safely. */
    readonly isUnasked: boolean,
    private readonly clock: Clock,
    private readonly onExpired: () => void,
  ) {
    this.startedAt = clock.date();
    this.turns = new Semaphore(1, MAX_WAITING_CALLS, 'Another call is using this terminal', clock);
    this.humanInput = new HumanInput(program.terminal, program.policy);
    this.callers = new Callers(program.terminal, program.transcript.unfinished);
    this.isNamed = start.name !== undefined;
  }

  get command(): string {
    return this.start.command;
  }

  get isLinked(): boolean {
    return this.link.key !== undefined;
  }

  get isInUse(): boolean {
    return !this.turns.idle;
  }

  checkSameProgram(given: Named): void {
    const { command, env } = this.start;
    if (given.command && baseName(command) !== baseName(given.command))
      throw refusal('otherProgram', { runs: command, given: given.command });
    const moves = given.cwd !== undefined && given.cwd !== this.start.launch.cwd;
    const sets = Object.entries(given.env ?? {}).some(([name, value]) => env?.[name] !== value);
    if (moves || sets) throw refusal('cannotChange', { name: moves ? 'cwd' : 'env' });
  }

  /** Runs `work` once the terminal is free. An interrupt does not wait for the call that holds it. */
  async use<T>(call: Call, work: (giveWay: CallContext['giveWay']) => Promise<T>): Promise<T> {
    this.cancelExpiry?.();
    const [key] = call.keys;
    const isInterrupt = key !== undefined && interrupts(key) && !typesSomething({ input: call.input });
    if (isInterrupt) this.giveWay?.();
    try {
      return await this.turns.use(
        call,
        () => work((act) => Object.assign(this, { giveWay: act })),
        isInterrupt,
      );
    } finally {
      if (this.turns.idle) this.expireAfter(this.idleTimeoutMs);
      if (this.turns.idle) for (const waiter of this.waiters) waiter();
    }
  }

  /** Calls back whenever the last call has left it. It does not expire meanwhile. Returns the way to stop. */
  onFree(waiter: () => void): () => void {
    this.waiters.add(waiter);
    return () => this.waiters.delete(waiter);
  }

  async describe(): Promise<ListedTerminal> {
    return this.describeIn(await this.program.terminal.monitor.current());
  }

  /** As a list shows it once it has gone. */
  lastDescription(hasExpired: boolean): ListedTerminal {
    const { waiting, reason, ...listed } = this.describeIn(this.program.terminal.monitor.state);
    const { fault, turns, reader } = this.program.terminal;
    // What is closed at its prompt leaves by end-of-file, and so has a status that is no news.
    const wasClosed = turns.latest.sent === 'end-of-file' && reader.prompt !== undefined && !reader.command;
    const cause = fault ? 'fault' : (hasExpired && 'expired') || (wasClosed && 'closed') || undefined;
    return { ...listed, state: 'exited', control: 'agent', gone: { at: this.clock.date(), cause } };
  }

  private describeIn(state: TerminalState): ListedTerminal {
    const { terminal } = this.program;
    const { holder, reason } = terminal.control.state;
    const { clock, turns } = terminal;
    const { folder, where } = terminal.place;
    const awaited = this.program.policy?.awaited;
    return {
      sessionId: this.id,
      command: this.command,
      cwd: folder || this.start.launch.cwd,
      ...(where && { where }),
      state: state.type,
      ...(state.type === 'waiting' && !this.isClosed && { waiting: waitingIn(state.situation, terminal) }),
      ...(awaited !== undefined &&
        state.type === 'waiting' && { waiting: { kind: 'user', prompt: awaited.slice(0, MAX_LAST_LINE) } }),
      exitCode: state.type === 'exited' && !terminal.wasEnded ? exitCodeOf(state.exit) : null,
      idleSecs: Math.floor((clock.now() - turns.lastActivityAt) / 1000),
      lastLine: this.isClosed || terminal.fault ? '' : terminal.lastLine.trim().slice(-MAX_LAST_LINE),
      instance: this.instance,
      isNamed: this.isNamed,
      isLinked: this.isLinked,
      startedAt: this.startedAt,
      control: holder,
      reason,
    };
  }

  /** Ends its program. `text` settles later, since a call that is ending has its own to read first. */
  close(keepsText: boolean): { ended: Promise<void>; text: Promise<KeptText | undefined> } {
    const { terminal, transcript } = this.program;
    this.isClosed = true;
    this.cancelExpiry?.();
    if (keepsText && !this.isInUse && !terminal.fault) transcript.flush();
    const isFree = this.isInUse && new Promise<void>((resolve) => this.onFree(resolve));
    const ended = terminal.close();
    const text = Promise.allSettled([ended, isFree])
      .then(() => (keepsText ? keepText(transcript.journal, transcript.steps) : undefined))
      .catch(() => undefined)
      .finally(() => transcript.close());
    return { ended, text };
  }

  private get idleTimeoutMs(): number {
    const idleMs = this.start.idleTimeoutMs ?? LIMITS.idleTimeoutMs.default;
    return this.isUnasked ? Math.max(idleMs, FAR_WAIT_MS) : idleMs;
  }

  private expireAfter(ms: number): void {
    this.cancelExpiry?.();
    if (!this.isClosed)
      this.cancelExpiry = this.clock.after(ms, () => void this.expireUnlessNeeded(), { unref: true });
  }

  /** What a typed line has started is work in any terminal. The program's own, or a port, counts only in a named one. */
  private async isAtWork(state: TerminalState): Promise<boolean> {
    const { terminal } = this.program;
    if (state.type === 'exited') return false;
    const isBusy = state.type === 'running' || isIdle(state.situation);
    if ((isBusy && (this.isNamed || terminal.reader.command)) || (await terminal.hasJobs())) return true;
    return this.isNamed && (await terminal.services(true)).ports.length > 0;
  }

  private async expireUnlessNeeded(): Promise<void> {
    const { terminal } = this.program;
    const state = await terminal.monitor.current();
    const works = await this.isAtWork(state);
    if (this.isInUse || this.isClosed) return;
    const quietMs = terminal.clock.now() - Math.max(terminal.turns.lastActivityAt, state.since);
    const isFar =
      state.type === 'waiting' &&
      (terminal.farSide.mustStayOpenAt(state.situation) || terminal.layers.mayHaveFarJobs);
    const allowedMs = Math.max(this.isNamed ? this.idleTimeoutMs : 0, isFar ? FAR_WAIT_MS : 0);
    if (works || this.humanInput.viewers + this.waiters.size > 0) this.expireAfter(this.idleTimeoutMs);
    else if (quietMs < allowedMs) this.expireAfter(Math.min(allowedMs - quietMs, this.idleTimeoutMs));
    else this.onExpired();
  }
}
