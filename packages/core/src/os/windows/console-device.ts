/** One program in one pseudo console. Its modes are those of the last look, since only the leader can see them. */
import { finished } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Size } from '../../types.js';
import type { Device, DeviceEvents, Exit, Launch, Modes, Traits } from '../device.js';
import { failedStart, LAG_VARIABLE, TAG_VARIABLE } from '../device.js';
import type { Evidence } from '../evidence.js';
import { evidenceIn } from './console-evidence.js';
import { ConsoleInput } from './console-input.js';
import { ConsoleOutput } from './console-output.js';
import { LeaderLink } from './leader-link.js';
import { modesOf } from './modes.js';
import type { Ended } from './protocol.js';
import { PseudoConsole } from './pseudo-console.js';

/** A program's own title can take the place of a mark, where the console repaints. */
const SYNC_MS = { look: 1000, end: 10_000 };
const LEADER_LIMIT_MS = 10_000;
/** A console that repaints does so 60 times a second. */
const REPAINT_MS = 40;
const MOST_CONSOLES = 10;
const NO_LEADER = "shuck's leader has not started in its console";
const ENDED_BY_CTRL_C = 0xc000_013a;
const KILLED: Exit = { code: 0, signal: 9 };

const within = <T>(ms: number, work: Promise<T>): Promise<T | undefined> =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

export class ConsoleDevice implements Device {
  readonly traits: Traits = {
    kernelTells: false,
    pushesLines: false,
    pieceBytes: 512,
    listsPortsQuickly: false,
    endIsText: true,
  };
  /** After a resize, the console stalls each program that asks for its size until it has learnt the cursor's place. */
  awaitsReply = false;
  private readonly leader = new LeaderLink((ended) => this.noteEnded(ended));
  private readonly input = new ConsoleInput(this.leader, (text) => this.console?.input.write(text));
  private readonly started: Promise<void>;
  private readonly syncs = new Map<number, () => void>();
  private console: PseudoConsole | undefined;
  private syncCount = 0;
  private outputCount = 0;
  private group = 0;
  private isRunning = false;
  private finishing: Promise<void> | undefined;
  private isKilled = false;
  private isClosed = false;

  constructor(
    launch: Launch,
    private size: Size,
    private readonly events: DeviceEvents,
  ) {
    this.started = this.start(launch).catch(({ message }: Error) => {
      events.onText(failedStart(message));
      this.noteEnded({ code: 1, isHeld: false });
    });
  }

  get queuedBytes(): number {
    return this.input.queuedBytes;
  }

  modes(): Modes {
    return modesOf(this.input.state.mode);
  }

  foreground(): number {
    return this.group;
  }

  async probe(quietMs: number): Promise<Evidence | undefined> {
    const look = this.isRunning && (await within(LEADER_LIMIT_MS, this.leader.ask('look')));
    if (!look) return undefined;
    this.input.state = { ...this.input.state, mode: look.mode };
    if (look.isRead && !(await this.sync(SYNC_MS.look))) return undefined;
    const evidence = evidenceIn(look, quietMs);
    this.group = evidence?.group ?? 0;
    return this.isRunning ? evidence : undefined;
  }

  async hasJobs(withinMs: number, reader: number | undefined): Promise<boolean> {
    const jobs = (await within(LEADER_LIMIT_MS, this.leader.ask('jobs'))) ?? [];
    const since = Math.max(Date.now() - withinMs, jobs.find(({ pid }) => pid === reader)?.startedAt ?? 0);
    return jobs.some(({ pid, startedAt }) => pid !== reader && startedAt >= since);
  }

  write(bytes: Buffer): void {
    if (this.awaitsReply && /^\x1b\[\d+;\d+R/.test(String(bytes))) {
      this.awaitsReply = false;
      this.console?.input.write(bytes);
    } else if (!this.finishing) this.input.write(bytes);
  }

  hasUnreadInput(): boolean {
    return this.input.hasUnread;
  }

  mute(): () => void {
    this.input.isMuted = true;
    return () => {
      this.input.isMuted = false;
    };
  }

  retract(): Buffer {
    return this.input.retract();
  }

  /** A look that finds a reader has waited for all output. */
  drain(): void {}

  setPaused(paused: boolean): void {
    this.console?.output[paused ? 'pause' : 'resume']();
  }

  resize(size: Size): void {
    this.size = size;
    this.awaitsReply = this.console?.isBundled === true;
    this.console?.resize(size);
  }

  /** Windows has no way to ask a program to end, but for a Ctrl+C, which could break off a question. */
  async end(): Promise<void> {
    await this.started;
    this.isKilled = !this.finishing;
    const answered = this.isKilled && this.leader.ask('end').then(() => true);
    if (answered && !(await within(LEADER_LIMIT_MS, answered))) this.leader.kill();
    this.noteEnded();
    await this.finishing;
  }

  unref(): void {
    this.leader.unref();
    this.console?.output.unref();
  }

  close(): void {
    this.isClosed = true;
  }

  private async start(launch: Launch): Promise<void> {
    let console = await this.openConsole();
    const own = { [TAG_VARIABLE]: ':console', [LAG_VARIABLE]: String(console.isBundled ? 0 : REPAINT_MS) };
    const failure = this.leader.ask('start', { ...launch, env: { ...launch.env, ...own } });
    // node-pty starts a console before its pipes can be opened, and Wine's leaves at once if it reads one of them first.
    for (let tries = 1; !(await this.leader.startIn(console)); tries++) {
      this.console = undefined;
      await console.close();
      if (tries === MOST_CONSOLES) throw new Error(NO_LEADER);
      console = await this.openConsole();
    }
    const cause = await failure;
    if (cause !== null) throw new Error(cause ?? NO_LEADER);
    this.isRunning = !this.finishing;
    // A program whose console has gone would work on, and all that it prints would be lost.
    finished(console.output, { writable: false }, () => this.isRunning && this.leader.kill());
  }

  private async openConsole(): Promise<PseudoConsole> {
    const console = await PseudoConsole.open(this.size);
    const output = new ConsoleOutput(console.isBundled, {
      onSync: (number) => {
        for (const [awaited, done] of this.syncs) if (awaited <= number) done();
      },
      reply: (text) => console.input.write(text),
    });
    this.console = console;
    console.output.setEncoding('utf8').on('data', (piece: string) => {
      this.outputCount++;
      const text = output.read(piece);
      if (text && !this.isClosed) this.events.onText(text);
    });
    return console;
  }

  /** Says whether all that has been printed so far has been delivered. It waits for as long as output comes, or is held back. */
  private async sync(quietMs: number): Promise<boolean> {
    const number = ++this.syncCount;
    const marked = new Promise<true>((done) => this.syncs.set(number, () => done(true)));
    const isSent = await within(LEADER_LIMIT_MS, this.leader.ask('sync', number));
    let [count, hasCome] = [-1, false];
    while (!hasCome && (count !== this.outputCount || this.console?.output.isPaused())) {
      count = this.outputCount;
      hasCome = (await within(isSent ? quietMs : SYNC_MS.look, marked)) === true;
    }
    this.syncs.delete(number);
    return hasCome;
  }

  private noteEnded(ended?: Ended): void {
    this.isRunning = false;
    // The start may be what has failed, and has to settle first.
    this.finishing ??= Promise.resolve().then(() => this.finish(ended));
  }

  private async finish(ended: Ended | undefined): Promise<void> {
    await this.started;
    const { console, leader } = this;
    if (console) await this.sync(SYNC_MS.end);
    const { code = 0, isHeld = false } = ended ?? {};
    const exit = code === ENDED_BY_CTRL_C ? { code: 0, signal: 2 } : { code, signal: 0 };
    // Closing the console would end the programs that have been left in the background.
    if (isHeld) console?.output.unref().resume();
    else await console?.close();
    leader.close();
    if (!this.isClosed) this.events.onExit(ended && !this.isKilled ? exit : KILLED);
    this.isClosed = true;
  }
}
