import type { CommandPrompt, Past } from '../waiting/situation.js';

const MAX_PROMPTS = 32;
const MAX_FED = 16 * 1024 * 1024;

type Remembered = Omit<Past, 'prompts' | 'loopHasPrompted'>;

/** What one terminal has been sent and has shown, as far as that bears on what it waits for. */
export class Memory {
  now: Remembered = { sent: 'nothing', printed: false, newlines: 0, typed: '' };
  lastSentAt: number = performance.now();
  lastOutputAt = 0;
  /** The foreground process group at the last look. */
  group = 0;
  /** A line was typed at a command prompt, or a call ended at one: nothing later is a preamble. */
  pastGreeting = false;
  private prompts: { group: number; prompt: string }[] = [];
  private promptingLoop = 0;

  get lastActivity(): number {
    return Math.max(this.lastSentAt, this.lastOutputAt);
  }

  past(): Past {
    const prompts = this.prompts.filter(({ group }) => group === this.group).map(({ prompt }) => prompt);
    return { ...this.now, prompts, loopHasPrompted: this.promptingLoop === this.group };
  }

  notePrinted(text: string): void {
    const { now } = this;
    this.lastOutputAt = performance.now();
    now.printed = true;
    // Only none, one and more matter.
    for (let at = text.indexOf('\n'); at >= 0 && now.newlines < 2; at = text.indexOf('\n', at + 1))
      now.newlines++;
  }

  /** What is not given in `changes` is forgotten, but for the last reply and its question. */
  noteSent(sent: Past['sent'], changes: Partial<Remembered> = {}): void {
    const { typed, repliedTo } = this.now;
    this.now = { sent, printed: false, newlines: 0, typed, repliedTo, ...changes };
    this.lastSentAt = performance.now();
  }

  noteFed(bytes: Buffer, fedReader: string | undefined): void {
    const fed = ((this.now.fed ?? '') + bytes.toString().toLowerCase()).slice(-MAX_FED);
    this.noteSent('data', { fed, fedReader });
  }

  notePrompt(situation: CommandPrompt): void {
    this.now.restingAt = situation;
    const { prompt, kind } = situation;
    if (kind !== 'command' || !prompt) return;
    const others = this.prompts.filter((known) => known.group !== this.group || known.prompt !== prompt);
    this.prompts = [...others.slice(-MAX_PROMPTS), { group: this.group, prompt }];
  }

  noteLoopPrompted(): void {
    this.promptingLoop = this.group;
  }
}
