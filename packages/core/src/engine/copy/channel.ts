/**
 * The way to a helper that runs in `sh` at the terminal, out of sight of the screen. The helper takes a line, runs it, and
 * replies in a control string. Each line is read back from the terminal's echo before its end is sent.
 * Once a link is cut, another shell may get the rest. So every line starts with `#`, and one of a burst ends with `)`,
 * which makes any piece of it a syntax error.
 */
import { sleep } from '../../clock.js';
import { WakeableSleep } from '../call/wakeable-sleep.js';
import { ERASE_LINE, INTERRUPT } from '../keyboard/encode.js';
import type { Tap, Terminal } from '../terminal/terminal.js';

/** In line mode macOS keeps about 1,000 bytes of a line. */
export const MAX_LINE = 900;
/** The first reply of a command that goes on to read data. */
export const READS = 'reads';
const MAX_INBOX = 8 * 1024 * 1024;
const MAX_STRAY = 1024 * 1024;
/** A shorter piece could stand in another job's output by chance. */
const TELLING_LENGTH = 8;
const WAIT_MS = { echo: 1000, forEachByte: 10, quiet: 200, end: 2000 };
/** The last ones go a character at a time. */
const MOST_TRIES = 9;
/** The helper makes Ctrl+F its end-of-file, since a Ctrl+D that outlived the link would end the shell below. */
const OWN_END_OF_FILE = '\x06';
const PROMPT_MARK = /\x1b\]133;A;nonce=[^\x07]*\x07/;

export interface Reply {
  isOk: boolean;
  /** What the command has left in `R`. Of an error it is only the cause. */
  text: string;
  /** All that was printed before it. */
  output: string;
}

/** Why the channel cannot go on. */
export class Broken extends Error {}

export class Channel implements Tap {
  readonly tag: string = crypto.randomUUID().slice(0, 8);
  /** Settles once the helper runs. */
  readonly opened: Promise<void>;
  isBusy = false;
  /** Nothing has been lost so far, and the echo can be turned off. */
  takesBursts = true;
  /** Some output could not be told from the file's content. */
  hasDroppedOutput = false;
  private onOpened = (): void => {};
  private inbox = '';
  private hasBell = false;
  private stray = '';
  private pieceBytes = MAX_LINE;
  private endOfFile = OWN_END_OF_FILE;
  private heardAt = 0;
  private stopped: Broken | undefined;
  private isStoppable = true;
  private wasDismissed = false;
  /** The helper waits for a line, and nothing stands on that. */
  private isIdle = true;
  private readonly sleeper: WakeableSleep;
  private readonly mark = `\x1b]777;${this.tag};`;

  constructor(private readonly terminal: Terminal) {
    this.sleeper = new WakeableSleep(terminal.clock);
    this.opened = new Promise((resolve) => {
      this.onOpened = resolve;
    });
  }

  /**
   * It leaves with `status`, so that the shell's `$?` stays. Once the terminal has hung up, nine failed reads end it.
   * Ctrl+C may end the very command that turns the echo back on, so its trap does that again.
   */
  helperLine(status: string): string {
    const reply = `m(){ printf "\\033]777;${this.tag};%s\\007" "$1";}`;
    const loop = `while m "$?;\${R##*: }";R=;read -r L||[ $((N+=1)) -lt 9 ];do case $L in \\#:*)eval "\${L#??}";;esac;done`;
    return ` sh -c 'exec >&0 2>/dev/null;E=$1 N=0;${reply};S=$(stty -g);trap "stty echo" 2 3;stty icanon echo eof ^F;${loop};stty $S;m end;exit $E' sh ${status}`;
  }

  filter(text: string): string {
    this.heardAt = this.terminal.clock.now();
    if (!this.isBusy) return this.lookForStart(text);
    if (this.inbox.length > MAX_INBOX) {
      this.stop('another job prints too much meanwhile');
      [this.inbox, this.hasDroppedOutput] = [this.inbox.slice(-MAX_LINE), true];
    }
    this.inbox += text;
    this.hasBell ||= text.includes('\x07');
    this.sleeper.wakeWithin(0);
    return '';
  }

  noteKeys(): void {
    this.stop('a person has typed in the terminal. Their keys were not passed on');
  }

  /** The next wait throws this. */
  stop(why: string): void {
    this.stopped ??= new Broken(why);
    this.sleeper.wakeWithin(0);
  }

  /** For a step that must not be left half done. */
  passPointOfReturn(): void {
    if (this.stopped) throw this.stopped;
    this.isStoppable = false;
  }

  /** What the command prints is another job's, unless the caller says that it `printsData`. */
  async ask(command: string, printsData = false): Promise<Reply> {
    await this.enter(`#:${command}`);
    return (await this.nextReply(Infinity, printsData)) as Reply;
  }

  /** For a command that has replied once, and now reads to end-of-file. Nothing if the reply has not come in time. */
  async send(lines: string[], patienceMs: number, isBurst: boolean): Promise<Reply | undefined> {
    if (isBurst) this.terminal.writeUnseen(`#${lines.join(')\n#')})\n`);
    else for (const line of lines) await this.enter(`#${line}`);
    this.terminal.writeUnseen(this.endOfFile);
    return this.nextReply(isBurst ? patienceMs : Infinity, false);
  }

  /** Ends whatever the helper is running, and waits until it listens. */
  async reset(): Promise<void> {
    const sentAt = this.terminal.clock.now();
    this.terminal.retract();
    this.terminal.writeUnseen(INTERRUPT);
    await this.quiet();
    // A console with no job control has no Ctrl+C.
    if (this.endOfFile === OWN_END_OF_FILE) this.terminal.writeUnseen(`${ERASE_LINE}\n${OWN_END_OF_FILE}`);
    await this.until(() => this.heardAt > sentAt, Infinity);
    await this.quiet();
    this.discard();
  }

  /** Gives the terminal back, with all that other jobs have printed meanwhile. */
  async close(): Promise<void> {
    this.isStoppable = false;
    try {
      this.throwIfEndedIn(this.inbox);
      // One that has started late leaves by itself, and more text would stand on the shell's line.
      if (this.wasDismissed) await this.until(() => false, WAIT_MS.end);
      if (!this.isIdle) await this.reset();
      await this.enter('#:break');
      await this.until(() => false, WAIT_MS.end);
    } catch (error) {
      if (!(error instanceof Broken)) throw error;
    } finally {
      await this.release();
    }
  }

  /** For a helper that has not been heard, as behind a relay that drops control strings. To a shell it is a comment. */
  dismiss(): void {
    this.wasDismissed = true;
    this.terminal.writeUnseen('#:break\n');
  }

  /** Keeps what evidently is no part of the file or of a line that was typed. */
  keepStrays(text: string): void {
    const lines = text.replace(/\x1b\]777;[^\x07]*\x07/g, '').split('\n');
    const isOthers = (line: string): boolean => /\w \S/.test(line) && !/#|\x08|[\w+/=]{40}/.test(line);
    this.addStray(lines.flatMap((line) => (isOthers(line) ? `${line}\n` : [])).join(''));
  }

  private lookForStart(text: string): string {
    const seen = this.inbox + text;
    const [, status] = new RegExp(`${this.mark}(\\d+);[^\x07]*\x07`).exec(seen) ?? [];
    this.inbox = status ? '' : seen.slice(-MAX_LINE);
    if (!status) return text;
    if (status !== '0') [this.takesBursts, this.endOfFile] = [false, '\x04'];
    this.isBusy = true;
    this.onOpened();
    return text;
  }

  private async release(): Promise<void> {
    const { terminal } = this;
    const [before = '', after] = this.inbox.split(`${this.mark}end\x07`);
    const prompt = after === undefined ? PROMPT_MARK.exec(before) : undefined;
    this.keepStrays(before.slice(0, prompt?.index));
    if (after === undefined && terminal.isLive) {
      // The rest of a block may have reached another reader, which echoes it, and may draw it again as it erases it.
      terminal.retract();
      await this.settle();
      terminal.writeUnseen(ERASE_LINE);
      await this.settle();
      terminal.writeUnseen('\n');
    }
    this.isBusy = false;
    terminal.untap(this.stray + (after ?? prompt?.[0] ?? ''));
  }

  private async enter(line: string): Promise<void> {
    if (this.stopped && this.isStoppable) throw this.stopped;
    this.isIdle = false;
    for (let tries = 1; !(await this.typeChecked(line)); tries++) {
      if (tries === MOST_TRIES)
        throw new Broken(
          'what is typed does not come back, not even a character at a time. Another job may print over it',
        );
      // One miss may be a stall or another job's output, and must not slow the whole copy.
      if (tries > 1) {
        this.pieceBytes = Math.max(Math.min(this.pieceBytes, line.length) >> 2, 1);
        this.takesBursts = false;
      }
      this.terminal.writeUnseen(ERASE_LINE);
      await this.quiet();
      this.discard();
    }
    this.addStray(this.take(this.inbox.length));
    this.terminal.writeUnseen('\n');
    await this.until(() => this.inbox.includes('\n'), Infinity);
    this.inbox = this.inbox.replace(/\r*\n/, '');
  }

  private async typeChecked(line: string): Promise<boolean> {
    for (let at = 0; at < line.length; at += this.pieceBytes) {
      const piece = line.slice(at, at + this.pieceBytes);
      const hasCome = (): boolean =>
        piece.length < TELLING_LENGTH ? this.inbox.endsWith(piece) : this.inbox.includes(piece);
      this.addStray(this.take(this.inbox.length));
      this.terminal.writeUnseen(piece);
      if (!(await this.until(hasCome, WAIT_MS.echo, WAIT_MS.echo + piece.length * WAIT_MS.forEachByte)))
        return false;
      this.addStray(this.take(this.inbox.lastIndexOf(piece)));
      this.take(piece.length);
    }
    return true;
  }

  private async nextReply(patienceMs: number, printsData: boolean): Promise<Reply | undefined> {
    const form = new RegExp(`${this.mark}(\\d+);([^\x07]*)\x07`);
    if (!(await this.until(() => this.hasBell && form.test(this.inbox), patienceMs, patienceMs)))
      return undefined;
    const { 0: whole, 1: status, 2: text = '', index } = form.exec(this.inbox) as RegExpExecArray;
    const output = this.take(index + whole.length).slice(0, index);
    if (!printsData) this.addStray(output);
    this.isIdle = text !== READS;
    return { isOk: status === '0', text: text.trim(), output };
  }

  private async quiet(): Promise<void> {
    await this.until(() => false, WAIT_MS.quiet, WAIT_MS.end * 5);
  }

  /** A wait for quiet that goes on after the helper's end. */
  private async settle(): Promise<void> {
    const { clock } = this.terminal;
    for (let tries = 0; tries === 0 || (tries < 50 && clock.now() - this.heardAt < WAIT_MS.quiet); tries++)
      await sleep(clock, WAIT_MS.quiet);
  }

  /** Says whether it came to hold before the terminal had been quiet for so long, and within `mostMs`. */
  private async until(holds: () => boolean, quietMs: number, mostMs = quietMs): Promise<boolean> {
    const { clock } = this.terminal;
    const startedAt = clock.now();
    for (;;) {
      if (this.stopped && this.isStoppable) throw this.stopped;
      if (holds()) return true;
      if (!this.terminal.isLive) throw new Broken("the terminal's program has ended");
      this.throwIfEndedIn(this.inbox);
      const leftMs = Math.min(Math.max(startedAt, this.heardAt) + quietMs, startedAt + mostMs) - clock.now();
      if (leftMs <= 0) return false;
      await this.sleeper.sleep(Math.min(leftMs, WAIT_MS.quiet));
    }
  }

  private throwIfEndedIn(text: string): void {
    if (this.hasBell && (text.includes(`${this.mark}end\x07`) || PROMPT_MARK.test(text)))
      throw new Broken('the connection has ended, or its helper over there was killed');
  }

  private take(length: number): string {
    const taken = this.inbox.slice(0, length);
    this.throwIfEndedIn(taken);
    this.inbox = this.inbox.slice(length);
    this.hasBell = this.inbox.includes('\x07');
    return taken;
  }

  private discard(): void {
    this.keepStrays(this.take(this.inbox.length));
  }

  private addStray(text: string): void {
    // macOS echoes the end-of-file key.
    const others = text.replace(/\x1b\]777;[^\x07]*\x07|\^[DF]\x08\x08/g, '');
    if (this.stray.length + others.length > MAX_STRAY) this.hasDroppedOutput = true;
    else this.stray += others;
  }
}
