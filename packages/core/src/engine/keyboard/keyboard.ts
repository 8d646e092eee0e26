import type { Clock } from '../../clock.js';
import type { FullDevice } from '../../os/device.js';
import type { Display } from '../../screen/screen.js';
import { TERMINAL_MS } from '../detect/timings.js';
import {
  asPaste,
  END_OF_FILE,
  ENTER,
  ERASE_LINE,
  forCanonical,
  forLineEditor,
  pastSshEscape,
  RUB_OUT,
} from './encode.js';
import type { Key } from './keys.js';
import type { Typing } from './typing.js';

const MAX_QUEUED_REPLIES = 4096;
const NEWLINE = 0x0a;

/** Turns what is typed into the bytes that the terminal's modes call for. Nothing else writes to the device. */
export class Keyboard {
  /** Set while something is on its way with the echo held off. A secret still lacks its newline. */
  private muted: { unmute(): void; isSecret: boolean } | undefined;
  private replies = { text: '', since: -Infinity };

  constructor(
    private readonly device: FullDevice,
    private readonly display: Readonly<Display>,
    private readonly isRemote: () => boolean,
    private readonly clock: Clock,
  ) {}

  type(typing: Typing): void {
    switch (typing.type) {
      case 'line':
        // The line brings its own indent.
        this.wholeLine(typing.at.indented ? ERASE_LINE : '', typing.text, false);
        break;
      case 'reply':
        this.wholeLine(RUB_OUT.repeat(typing.to.leftOver ?? 0), typing.text, typing.to.kind === 'password');
        break;
      case 'text':
        this.typeText(typing.text, typing.opens !== undefined);
        break;
      case 'key':
        this.press(typing.key);
        break;
      case 'data':
        this.feed(typing.bytes, typing.careful);
        break;
      case 'end-of-file':
        this.device.hideEndOfFile();
        this.write(END_OF_FILE);
    }
  }

  /** For a reader that edits its line. It may be in line mode for a moment after each read, so the erasing must not wake it first. */
  typeText(text: string, startsLine: boolean, erasesFirst = false): void {
    const keys = this.forRelay(forLineEditor(text, this.display.bracketedPaste), startsLine);
    this.write(erasesFirst ? ERASE_LINE + keys : keys);
  }

  write(data: string | Buffer): void {
    if (data.length > 0) this.device.write(typeof data === 'string' ? Buffer.from(data) : data);
  }

  /** For when the terminal has taken all that was written: the echo returns. Says if that ended a secret's line. */
  settle(): boolean {
    const { muted } = this;
    this.muted = undefined;
    muted?.unmute();
    if (muted?.isSecret) this.write('\n');
    return muted?.isSecret ?? false;
  }

  /** The terminal's own reply to a query, such as where the cursor is. */
  holdReply(reply: string): void {
    const now = this.clock.now();
    const held = now - this.replies.since > TERMINAL_MS.replyLifetime ? '' : this.replies.text;
    if (held.length + this.device.queuedBytes <= MAX_QUEUED_REPLIES)
      this.replies = { text: held + reply, since: now };
  }

  /** A program that has not left line mode is only printing the query. A reply would land in its next line. */
  sendReplies(isBeingFed: boolean): boolean {
    const { text, since } = this.replies;
    if (!text) return false;
    const { canonical, echo } = this.device.modes();
    if (canonical && (echo || isBeingFed) && !this.device.awaitsReply) return false;
    this.replies.text = '';
    if (this.clock.now() - since > TERMINAL_MS.replyLifetime) return false;
    this.write(text);
    return true;
  }

  private press(key: Key): void {
    if (key.isPaste && this.display.bracketedPaste) {
      this.write(this.forRelay(asPaste(key.bytes), false));
      return;
    }
    const bytes = (this.display.applicationCursor && key.applicationBytes) || key.bytes;
    const isLongLine = key.isText && this.device.modes().canonical && !bytes.includes(ENTER);
    this.write(isLongLine ? forCanonical(Buffer.from(bytes), this.device.traits.pieceBytes) : bytes);
  }

  private wholeLine(erasing: string, line: string, isSecret: boolean): void {
    const { canonical, echo } = this.device.modes();
    if (!canonical) {
      const keys = isSecret ? line : forLineEditor(line, this.display.bracketedPaste);
      this.write(erasing + this.forRelay(keys + ENTER, true));
      return;
    }
    this.write(erasing);
    if (isSecret && echo) this.muted = { unmute: this.device.mute(), isSecret };
    this.write(forCanonical(Buffer.from(line), this.device.traits.pieceBytes));
    if (!this.muted?.isSecret) this.write('\n');
    else if (!this.device.hasUnreadInput()) this.settle();
  }

  private feed(bytes: Buffer, careful: boolean): void {
    const { device } = this;
    if (!device.modes().canonical) {
      this.write(bytes);
      return;
    }
    device.hideEndOfFile();
    this.muted = { unmute: device.mute(), isSecret: false };
    // With its newline quoted, a piece wakes its reader only at the push, when the echo is back on. So a
    // password prompt that follows finds the modes as it left them.
    const isDirect = careful && !device.isRelayed;
    const quoted = isDirect && device.traits.pushesLines;
    this.write(forCanonical(bytes, device.traits.pieceBytes, quoted));
    if (isDirect) {
      device.hasUnreadInput();
      this.settle();
    }
    if (quoted || bytes.at(-1) !== NEWLINE) this.write(END_OF_FILE);
  }

  private forRelay(keys: string, startsLine: boolean): string {
    return this.isRemote() ? pastSshEscape(keys, startsLine, this.display.bracketedPaste) : keys;
  }
}
