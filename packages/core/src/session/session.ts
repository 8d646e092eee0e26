import { setTimeout as sleep } from 'node:timers/promises';
import { Destination } from '../output/destination.js';
import type { OutputFiles } from '../output/output-file.js';
import { Transcript } from '../output/transcript.js';
import { type Exit, type Launch, Pty } from '../pty/pty.js';
import { readModes } from '../pty/termios.js';
import type { Size } from '../text/page.js';
import { judge } from '../waiting/judge.js';
import { probe } from '../waiting/probe.js';
import type { Sight } from '../waiting/situation.js';
import { asks } from '../waiting/wording.js';
import { Memory } from './memory.js';

const MAX_QUEUED_REPLIES = 4096;
const REPLY_LIFETIME_MS = 1000;
const KEPT_OPENING = 200;
/** Time for a program to get from printing its question to reading the answer. */
const ABOUT_TO_READ_MS = 50;

export interface SessionListener {
  onOutput(text: string): void;
  onExit(): void;
}

/** One program on its terminal, from start to end, however many calls talk to it. */
export class Session {
  readonly pty: Pty;
  readonly destination: Destination;
  readonly transcript: Transcript;
  readonly memory = new Memory();
  exit: Exit | undefined;
  /** The first few characters that it printed, untouched. */
  opening = '';
  listener: SessionListener | undefined;
  /** The last call left it at a question. */
  atQuestion = false;
  private ending: Promise<void> | undefined;
  private closed = false;
  private heldReplies = { text: '', since: 0 };

  constructor(
    launch: Launch,
    public size: Size,
    files: OutputFiles,
  ) {
    this.destination = new Destination(files);
    this.transcript = new Transcript(size, this.destination, (reply) => this.holdReply(reply));
    this.pty = new Pty(launch, size, {
      onText: (text) => this.receive(text),
      onExit: (exit) => {
        this.exit = exit;
        this.listener?.onExit();
      },
    });
  }

  get isLive(): boolean {
    return !this.exit && !this.closed;
  }

  get wasEnded(): boolean {
    return this.ending !== undefined;
  }

  /**
   * Nothing if the program printed meanwhile, unless `evenIfPrinting`. The order matters: with its input
   * consumed first and its output read last, a program that was seen blocked has nothing in flight.
   */
  async look(evenIfPrinting: boolean): Promise<Sight | undefined> {
    const { pty, memory } = this;
    const { cleaner } = this.transcript;
    const { lastActivity } = memory;
    const modes = readModes(pty.slave);
    memory.group = pty.foregroundGroup();
    if (memory.group <= 0) return undefined;
    const mayNudge = (): boolean => this.isLive && !pty.hasUnreadInput();
    const evidence = await probe(pty, {
      group: memory.group,
      canonical: modes.canonical,
      lastActivity,
      mayNudge,
    });
    if (!this.isLive) return undefined;
    pty.drain();
    const { canonical, echo } = readModes(pty.slave);
    const changed = canonical !== modes.canonical || echo !== modes.echo || this.sendReplies();
    if (changed || (memory.lastActivity !== lastActivity && !evenIfPrinting)) return undefined;
    // What was seen of a program that has printed since is no longer sure.
    if (memory.lastActivity !== lastActivity) evidence.running = true;
    return {
      evidence,
      modes,
      display: cleaner.display,
      view: cleaner.view(),
      styledRows: () => cleaner.styledRows(),
    };
  }

  resize(size: Size): void {
    if (!this.isLive || (size.rows === this.size.rows && size.cols === this.size.cols)) return;
    this.size = size;
    this.transcript.cleaner.resize(size);
    this.pty.resize(size);
    // It will redraw as it does after a key.
    this.memory.lastSentAt = performance.now();
    if (this.transcript.cleaner.display.alternate) this.memory.now.printed = false;
  }

  /** Ends the whole tree, unless the program has ended by itself. The terminal stays open till then. */
  async end(): Promise<void> {
    if (this.isLive && !this.ending) {
      this.pty.setPaused(false);
      this.ending = this.pty.tree.end(() => this.isAsking()).then(() => void this.pty.drain());
    }
    await this.ending;
  }

  /** Ends the program, if it still runs, and frees all that the session holds. */
  async abandon(): Promise<void> {
    this.transcript.seal();
    await this.end();
    if (this.closed) return;
    this.closed = true;
    this.pty.close();
    this.destination.restart();
    this.transcript.cleaner.dispose();
  }

  /** A signal handler can break off a read, and the program would go on as though the default had been chosen. */
  private async isAsking(): Promise<boolean> {
    if (this.atQuestion) return true;
    if (asks(this.transcript.cleaner.view().line)) await sleep(ABOUT_TO_READ_MS);
    const sight = this.isLive ? await this.look(true) : undefined;
    const verdict = sight && judge(sight, this.memory.past(), { hasInput: false, keepOpen: true });
    return verdict !== undefined && 'question' in verdict.situation && !verdict.doubtful;
  }

  private receive(text: string): void {
    if (!text) return;
    if (this.opening.length < KEPT_OPENING) this.opening += text.slice(0, KEPT_OPENING);
    this.memory.notePrinted(text);
    this.transcript.cleaner.write(text);
    this.sendReplies();
    this.listener?.onOutput(text);
  }

  private holdReply(reply: string): void {
    const held = this.heldReplies;
    if (performance.now() - held.since > REPLY_LIFETIME_MS) held.text = '';
    if (held.text.length + this.pty.writer.queuedBytes > MAX_QUEUED_REPLIES) return;
    this.heldReplies = { text: held.text + reply, since: performance.now() };
  }

  /** A program that has not left line mode is only printing the query. A reply would land in its next line. */
  private sendReplies(): boolean {
    const { text, since } = this.heldReplies;
    if (!text) return false;
    const { canonical, echo } = readModes(this.pty.slave);
    if (canonical && (echo || this.memory.now.fed !== undefined)) return false;
    this.heldReplies.text = '';
    if (performance.now() - since > REPLY_LIFETIME_MS) return false;
    this.pty.writer.write(Buffer.from(text));
    return true;
  }
}
