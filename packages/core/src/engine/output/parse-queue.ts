import type { Clock } from '../../clock.js';

/** How long one terminal may parse before the others get their turn. */
const SLICE_MS = 0.25;
/** Once a program is over, how long its last output may still be parsed in full. A call that has ended it is late already. */
const LAST_SLICES_MS = { exited: 10_000, cutOff: 300 };
const PIECE = { costly: 512, cheap: 8 * 1024, plain: 16 * 1024 };

/** Sequences whose cost grows with the screen. A piece ends after the first of them, unless that only starts a frame. */
const HEAVY = /\x1b(?:\[[\d;?]*[JLMSTbhl]|c)(?<!\x1b\[\d{0,3}[AF]\r?\x1b\[0?J(?=[^\n]{0,400}\n))/;
const SEQUENCES = /\x1b\[[\d;?]*[@-~]|\x1b[cDEM78]/g;

export interface Parser {
  /** Whether a character may cost more than a few nanoseconds. */
  isSlow(): boolean;
  parse(text: string): void;
  /** There is now something waiting, or no longer anything. */
  onBehind(isBehind: boolean): void;
  onMovesDropped(): void;
}

/** Output that has been read and not yet parsed. It is parsed in slices of time, so no flood stalls the process. */
export class ParseQueue {
  private text = '';
  private cancel: (() => void) | undefined;
  /** It follows what the last piece cost. */
  private emulatedPiece = PIECE.costly;
  private giveUpAt = Infinity;
  private waiting: (() => void)[] = [];

  constructor(
    private readonly parser: Parser,
    private readonly clock: Clock,
  ) {}

  get isEmpty(): boolean {
    return this.text === '';
  }

  add(text: string): void {
    this.text += text;
    if (!this.cancel) this.work();
  }

  /** Calls back once all is parsed. If that takes long, the rest loses its moves and keeps its text. */
  finish(wasCutOff: boolean, then: () => void): void {
    if (this.isEmpty) {
      then();
      return;
    }
    this.giveUpAt = Math.min(
      this.giveUpAt,
      this.clock.now() + LAST_SLICES_MS[wasCutOff ? 'cutOff' : 'exited'],
    );
    this.waiting.push(then);
  }

  drop(): void {
    this.text = '';
    for (const then of this.waiting.splice(0)) then();
  }

  private work(): void {
    const { parser, clock } = this;
    const startedAt = clock.now();
    if (startedAt > this.giveUpAt) {
      const plain = this.text.replace(SEQUENCES, '');
      if (plain !== this.text) parser.onMovesDropped();
      this.text = plain;
      this.giveUpAt = Infinity;
    }
    for (let now = startedAt; this.text && now - startedAt < SLICE_MS; ) {
      const [piece, before] = [this.takePiece(), now];
      parser.parse(piece);
      now = clock.now();
      const fitting = Math.min(
        (piece.length * SLICE_MS * 2) / (now - before),
        this.emulatedPiece * 2,
        PIECE.cheap,
      );
      this.emulatedPiece = Math.max(Math.floor(fitting), PIECE.costly);
    }
    const wasBehind = this.cancel !== undefined;
    this.cancel = this.text ? clock.after(0, () => this.work()) : undefined;
    if (wasBehind === this.isEmpty) parser.onBehind(!this.isEmpty);
    if (this.isEmpty) for (const then of this.waiting.splice(0)) then();
  }

  private takePiece(): string {
    const { text } = this;
    const head = text.slice(0, this.parser.isSlow() ? this.emulatedPiece : PIECE.plain);
    const heavy = head.includes('\x1b') ? HEAVY.exec(head) : null;
    let end = heavy ? heavy.index + heavy[0].length : head.length;
    if (/[\ud800-\udbff]/.test(text.charAt(end - 1))) end++;
    this.text = text.slice(end);
    return text.slice(0, end);
  }
}
