/** Characters in one message through Redis, and how many messages may be unconfirmed. Redis drops a subscriber that is 32 MB behind. */
const FRAME_LENGTH = 128 * 1024;
const WINDOW = 16;
const RESEND_MS = 1000;

export interface Frame {
  /** The text's place in the stream, from 1. Absent in a frame that only confirms, or asks for a sign of life. */
  number?: number;
  text?: string;
  /** All up to this number has arrived. */
  confirms: number;
  wantsReply?: boolean;
}

/**
 * One end of a stream of text between two replicas. Redis may lose a message, and whoever reaches it may
 * repeat one, so frames are numbered, sent again until confirmed, and taken exactly once.
 */
export class Channel {
  heardAt: number;
  private unsent = '';
  private unconfirmed: { number: number; text: string }[] = [];
  private lastNumber = 0;
  private received = 0;
  private owed = 0;
  private sentAt = 0;

  constructor(
    private readonly transmit: (frame: Frame) => void,
    private readonly deliver: (text: string) => void,
    private readonly now: () => number,
  ) {
    this.heardAt = now();
  }

  send(text: string): void {
    this.unsent += text;
    this.flush();
  }

  receive({ number, text = '', confirms, wantsReply }: Frame): void {
    const before = this.unconfirmed.length;
    this.heardAt = this.now();
    this.unconfirmed = this.unconfirmed.filter((frame) => frame.number > confirms);
    if (this.unconfirmed.length < before) this.sentAt = this.now();
    if (number !== undefined) this.owed++;
    if (number === this.received + 1) {
      this.received = number;
      this.deliver(text);
    }
    this.flush();
    if (wantsReply || this.owed >= WINDOW / 2) this.emit({});
  }

  /** Called about twice a second. An end that `isWaiting` asks for a sign of life. */
  tick(isWaiting: boolean): void {
    if (this.unconfirmed.length > 0 && this.now() - this.sentAt >= RESEND_MS) {
      this.sentAt = this.now();
      for (const frame of this.unconfirmed) this.emit(frame);
    }
    if (isWaiting || this.owed > 0) this.emit({ wantsReply: isWaiting });
  }

  private flush(): void {
    while (this.unsent && this.unconfirmed.length < WINDOW) {
      const frame = { number: ++this.lastNumber, text: this.unsent.slice(0, FRAME_LENGTH) };
      this.unsent = this.unsent.slice(FRAME_LENGTH);
      if (this.unconfirmed.push(frame) === 1) this.sentAt = this.now();
      this.emit(frame);
    }
  }

  private emit(frame: Omit<Frame, 'confirms'>): void {
    this.owed = 0;
    this.transmit({ ...frame, confirms: this.received });
  }
}
