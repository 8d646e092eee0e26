/**
 * Input on its way to a console. Keys go through the leader, which can say when they have arrived. Data and end-of-file
 * wait here until a reader waits for them, so they can be taken back, and never answer a later question.
 */
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LeaderLink } from './leader-link.js';
import { FIRST_MODE, LINE_INPUT } from './modes.js';
import type { ConsoleState } from './protocol.js';

/** At the start of a line, with Enter after it. */
const END_OF_FILE = '\x1a';
/** A POSIX terminal's keys for the same, which also hands over a line that has no end yet, and for quoting a key. */
const [POSIX_END, POSIX_QUOTE] = ['\x04', '\x16'];
const DATA_PIECE = /\x16.|[\n\x04]|[^\n\x04\x16]+/gs;
const INTERRUPT = '\x03';
const MOST_AT_ONCE = { keys: 2048, lines: 200 };
/** Nothing tells when the console has taken what went by its pipe, or when a program has heard of Ctrl+C. */
const PIPE_MS = 30;
const SLOWEST_RETRY_MS = 100;

type Piece = { keys: string } | { sequence: string } | { lines: string[] };

const textOf = (piece: Piece): string => {
  if ('lines' in piece) return piece.lines.map((line) => (line === END_OF_FILE ? '' : `${line}\n`)).join('');
  return 'keys' in piece ? piece.keys : piece.sequence;
};

export class ConsoleInput {
  /** As the leader last saw it. */
  state: ConsoleState = { mode: FIRST_MODE, unread: '' };
  isMuted = false;
  private queue: Piece[] = [];
  private readonly decoder = new StringDecoder();
  /** The start of a line of data, since a console takes only whole ones. */
  private line = '';
  private isHandedOver = true;
  private isSending = false;
  private feeding: { lines: string[] } | undefined;

  constructor(
    private readonly leader: Pick<LeaderLink, 'ask'>,
    private readonly writeToPipe: (text: string) => void,
  ) {}

  get queuedBytes(): number {
    return this.queue.length;
  }

  get hasUnread(): boolean {
    return this.isSending;
  }

  write(bytes: Buffer): void {
    const text = this.decoder.write(bytes);
    const endsData = text === POSIX_END || (text === '\n' && this.line !== '');
    if (this.state.mode & LINE_INPUT && (this.isMuted || endsData)) this.addData(text);
    // Only the console can make a key of a sequence. Ctrl+C does not wait behind data.
    else if (text === INTERRUPT)
      this.queue.splice('lines' in (this.queue[0] ?? {}) ? 0 : Infinity, 0, { sequence: text });
    else if (/^\x1b|(?<!\x16)\x03/.test(text)) this.queue.push({ sequence: text });
    else this.queue.push({ keys: text });
    if (!this.isSending && this.queue.length > 0) void this.send();
  }

  retract(): Buffer {
    const { unread } = this.state;
    const { feeding } = this;
    const pieces = this.queue.map((piece) =>
      piece === feeding ? { lines: feeding.lines.splice(1) } : piece,
    );
    const text = unread.replaceAll('\r', '\n') + pieces.map(textOf).join('') + this.line;
    this.queue = feeding ? [feeding] : [];
    [this.state, this.line, this.isHandedOver] = [{ ...this.state, unread: '' }, '', true];
    if (unread) void this.leader.ask('discardInput');
    return Buffer.from(text);
  }

  private addData(text: string): void {
    const lines: string[] = [];
    for (const [piece] of text.matchAll(DATA_PIECE)) {
      const added = piece.startsWith(POSIX_QUOTE) ? piece.slice(1) : piece;
      const isEnd = piece === POSIX_END && this.isHandedOver;
      if (added === '\n' || (isEnd && this.line)) {
        lines.push(this.line.replace(/\r$/, ''));
        this.line = '';
      } else if (piece !== POSIX_END) this.line += added;
      if (isEnd) lines.push(END_OF_FILE);
      this.isHandedOver = added === '\n' || piece === POSIX_END;
    }
    for (let at = 0; at < lines.length; at += MOST_AT_ONCE.lines)
      this.queue.push({ lines: lines.slice(at, at + MOST_AT_ONCE.lines) });
  }

  private async send(): Promise<void> {
    this.isSending = true;
    for (let pauseMs = 1; this.queue.length > 0 || this.state.unread; ) {
      const hasMoved = await this.sendNext();
      if (hasMoved === undefined) break;
      pauseMs = hasMoved ? 1 : Math.min(pauseMs * 2, SLOWEST_RETRY_MS);
      if (!hasMoved) await sleep(pauseMs, undefined, { ref: false });
    }
    this.isSending = false;
  }

  /** Says whether anything was taken. Nothing once the leader has gone. */
  private async sendNext(): Promise<boolean | undefined> {
    const [piece] = this.queue;
    if (piece && 'lines' in piece) return this.feed(piece);
    if (!piece || ('keys' in piece && this.state.unread.length >= MOST_AT_ONCE.keys))
      return this.note(await this.leader.ask('state')) && !this.state.unread;
    if ('keys' in piece) {
      const keys = piece.keys.slice(0, MOST_AT_ONCE.keys);
      piece.keys = piece.keys.slice(keys.length);
      if (!piece.keys) this.queue.shift();
      return this.note(await this.leader.ask('type', keys));
    }
    this.queue.shift();
    if (piece.sequence !== INTERRUPT || !(await this.leader.ask('interrupt')))
      this.writeToPipe(piece.sequence);
    await sleep(PIPE_MS);
    return this.note(await this.leader.ask('state'));
  }

  /** It looks for a reader first, since a line that is with the leader can no longer be taken back. */
  private async feed(piece: { lines: string[] }): Promise<boolean | undefined> {
    if ((await this.leader.ask('isRead')) === false || this.queue[0] !== piece) return false;
    this.feeding = piece;
    const count = await this.leader.ask('feed', piece.lines);
    this.feeding = undefined;
    piece.lines.splice(0, count ?? 0);
    if (piece.lines.length === 0) this.queue = this.queue.filter((other) => other !== piece);
    return count === undefined ? undefined : count > 0;
  }

  private note(state: ConsoleState | undefined): true | undefined {
    this.state = state ?? this.state;
    return state && true;
  }
}
