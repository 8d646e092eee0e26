import { END_OF_FILE, ENTER, ERASE_LINE, forCanonical, forLineEditor } from '../input/encode.js';
import type { Stroke } from '../input/gestures.js';
import { interrupts, type Key, parseKey } from '../input/keys.js';
import { hideEndOfFile, mute, readModes } from '../pty/termios.js';
import type { CommandPrompt, Question, Situation } from '../waiting/situation.js';
import type { Session } from './session.js';

/** Types at a program that is ready, and tells the transcript and the memory what to expect of it. */
export class Typist {
  /** The command prompt on whose line keys are being typed. */
  private keysAt: CommandPrompt | undefined;
  /** Set while a secret is on its way with the echo held off. */
  private unmute: (() => void) | undefined;

  constructor(private readonly session: Session) {}

  command(prompt: CommandPrompt, line: string): void {
    const { transcript, memory } = this.session;
    this.leavePrompt(prompt, line);
    transcript.awaited?.expectEcho(line);
    // The line brings its own indent.
    if (prompt.indented && line) this.write(ERASE_LINE);
    this.wholeLine(line, false);
    memory.noteSent('enter', { typed: line, repliedTo: undefined });
  }

  /** Notes whose reply the following strokes, or `reply`, are. */
  startReply(situation: Question, reply: string): void {
    const { transcript, memory } = this.session;
    transcript.keepFarewell();
    if (situation.kind === 'password') transcript.secrets.add(reply);
    else transcript.awaited?.expectEcho(reply);
    memory.now = { ...memory.now, typed: '', repliedTo: { situation, line: transcript.cleaner.view().line } };
  }

  reply(situation: Question, reply: string): void {
    this.write('\x7f'.repeat(situation.leftOver ?? 0));
    this.wholeLine(reply, situation.kind === 'password');
    this.session.memory.noteSent('enter', { typed: reply });
  }

  stroke(stroke: Stroke): void {
    const { memory, transcript } = this.session;
    if ('text' in stroke) {
      this.write(forLineEditor(stroke.text, transcript.cleaner.display.bracketedPaste));
      memory.noteSent('text', { typed: memory.now.typed + stroke.text });
    } else {
      const key = parseKey(stroke.key);
      this.press(stroke.times ? { ...key, bytes: key.bytes.repeat(stroke.times) } : key);
    }
  }

  /** `situation` is absent for a key that is sent to a busy program. */
  key(key: Key, situation: Situation | undefined): void {
    const { transcript, memory } = this.session;
    if (situation?.kind === 'command' || situation?.kind === 'continuation') {
      this.keysAt = situation;
      transcript.reachPrompt(situation, !memory.pastGreeting);
      memory.pastGreeting = true;
    } else if (memory.now.newlines > 0 || situation?.kind !== 'question') {
      this.keysAt = undefined;
    }
    if (this.keysAt && key.bytes.endsWith(ENTER)) {
      this.leavePrompt({ ...this.keysAt, lead: '' }, key.isText ? key.bytes : '');
      memory.now.repliedTo = undefined;
    }
    if (key.isText && situation?.kind === 'password') transcript.secrets.add(key.bytes);
    else if (key.isText && situation?.kind !== 'screen') transcript.awaited?.expectEcho(key.bytes);
    this.press(key);
  }

  /** End-of-file at a prompt, which follows the output `lead` on its line. */
  leave(lead: string): void {
    const { transcript, memory, pty } = this.session;
    transcript.reachPrompt({ lead });
    transcript.expectFarewell();
    hideEndOfFile(pty.slave);
    this.write(END_OF_FILE);
    memory.noteSent('end-of-file', { typed: '' });
  }

  private leavePrompt(prompt: CommandPrompt, typed: string): void {
    const { transcript, memory } = this.session;
    transcript.reachPrompt(prompt, !memory.pastGreeting);
    transcript.expectEcho(prompt, typed);
    transcript.cleaner.forgetMoves();
    memory.pastGreeting = true;
    this.keysAt = undefined;
  }

  private press(key: Key): void {
    const { transcript, memory, pty } = this.session;
    const bytes = (transcript.cleaner.display.applicationCursor && key.applicationBytes) || key.bytes;
    const isLongLine = key.isText && readModes(pty.slave).canonical && !bytes.includes(ENTER);
    this.write(isLongLine ? forCanonical(Buffer.from(bytes)) : bytes);
    const endsLine = /[\r\n\x04]$/.test(bytes) || interrupts(key);
    memory.noteSent(endsLine ? 'enter' : bytes === '\x1b' ? 'escape' : 'key');
  }

  /** For when the terminal has taken all of a secret: the echo returns, and the line ends. Says if there was one. */
  finishSecret(): boolean {
    if (!this.unmute) return false;
    this.unmute();
    this.unmute = undefined;
    this.write('\n');
    return true;
  }

  private wholeLine(line: string, isSecret: boolean): void {
    const { pty, transcript } = this.session;
    const { canonical, echo } = readModes(pty.slave);
    if (!canonical) {
      this.write((isSecret ? line : forLineEditor(line, transcript.cleaner.display.bracketedPaste)) + ENTER);
      return;
    }
    this.unmute = isSecret && echo ? mute(pty.slave) : undefined;
    this.write(forCanonical(Buffer.from(line)));
    if (!this.unmute) this.write('\n');
    else if (!pty.hasUnreadInput()) this.finishSecret();
  }

  private write(data: string | Buffer): void {
    this.session.pty.writer.write(Buffer.from(data));
  }
}
