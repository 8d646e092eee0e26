import { EXIT_ECHO, EXIT_MESSAGE } from '../../programs/prompts.js';
import type { CommandPrompt } from '../detect/situation.js';
import { isSamePrompt } from '../detect/wording.js';
import { Echo } from './echo.js';

/** Text is held back only for so long as it may be a prompt, an echo, or the answer to a first line. */
const MAX_HELD = { prompt: 8 * 1024, echo: 24 * 1024 * 1024, trial: 1024 * 1024, 'exit-message': 8 * 1024 };

/** Why text is being held back. `trial`: a line was typed at what may turn out to be a command prompt. */
type Hold = { why: 'prompt' | 'echo' | 'exit-message' } | { why: 'trial'; prompt: string; line: string };

/** What to keep of the text that followed an end-of-file at a command prompt. */
function withoutExitMessage(text: string, hasFailed: boolean): string {
  const isDropped = (line: string, index: number): boolean =>
    (index < 2 && EXIT_ECHO.test(line)) || (!hasFailed && EXIT_MESSAGE.test(line.trim()));
  const lines = text.replace(/^\^D/, '').split(/(?<=\n)/);
  const firstKept = lines.findIndex((line, index) => !isDropped(line, index));
  return firstKept < 0 ? '' : lines.slice(firstKept).join('');
}

/** Takes echoes, prompts and exit messages out of text, and holds text back until it is known to be one of them. */
export class PromptFilter {
  private echo: Echo | undefined;
  private hold: Hold | undefined;
  private held = '';

  constructor(private readonly emit: (text: string) => void) {}

  get holding(): Hold['why'] | undefined {
    return this.hold?.why;
  }

  add(fresh: string): void {
    const text = this.echo?.removeFrom(fresh) ?? fresh;
    if (this.echo?.done) this.echo = undefined;
    if (!this.hold) {
      this.emit(text);
      return;
    }
    this.held += text;
    if (this.held.length > MAX_HELD[this.hold.why]) this.release(false);
  }

  /** What `add` would hand on, if nothing is held back. It changes nothing. */
  peek(fresh: string): string {
    if (this.hold?.why === 'prompt' || this.hold?.why === 'echo') return '';
    return this.held + (this.echo?.copy().removeFrom(fresh) ?? fresh);
  }

  /** For all that a shell showed between a typed line and the start of its output. */
  addEcho(fresh: string, typed: string): void {
    this.add(new Echo('', typed).removeEverywhere(this.echo?.removeFrom(fresh) ?? fresh));
    this.echo = undefined;
  }

  expectEcho(
    { prompt, isMarked }: CommandPrompt,
    typed: string,
    { hasPassed, mayShowEnd, isPlain }: Record<'hasPassed' | 'mayShowEnd' | 'isPlain', boolean>,
  ): void {
    this.echo = new Echo(prompt, typed, isPlain || (prompt === '' && !isMarked), hasPassed, mayShowEnd);
  }

  expectNoEcho(): void {
    this.echo = undefined;
  }

  startHolding(hold: Hold): void {
    if (this.hold?.why === 'exit-message' && hold.why === 'exit-message') return;
    this.release(false);
    this.hold = hold;
  }

  /** Whether `prompt` shows that the line on trial was typed at a command prompt. */
  isProvedBy(prompt: string, kind?: CommandPrompt['kind']): boolean {
    return this.hold?.why === 'trial' && (kind === 'continuation' || isSamePrompt(prompt, this.hold));
  }

  /** What was held is what it was taken for, and is returned. */
  confirm(): string {
    const { hold, held } = this.take();
    if (hold?.why === 'trial') this.emit(new Echo(hold.prompt, hold.line).removeFrom(held));
    return held;
  }

  /** What was held is output after all, but for the echo of an exit and, unless that `hasFailed`, an exit message. */
  release(hasFailed: boolean): void {
    const { hold, held } = this.take();
    this.emit(hold?.why === 'exit-message' ? withoutExitMessage(held, hasFailed) : held);
  }

  private take(): { hold: Hold | undefined; held: string } {
    const { hold, held } = this;
    this.hold = undefined;
    this.held = '';
    return { hold, held };
  }
}
