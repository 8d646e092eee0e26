import { asks, asksForSecret } from '../detect/asking.js';
import { endsInPersonsText, promptOf, type Situation } from '../detect/situation.js';
import type { ViewerQuestion } from '../terminal/subscription.js';
import type { Terminal } from '../terminal/terminal.js';

/** What a box says, whatever its size and its countdown. */
const wordsOn = (screen: string): string => screen.replace(/\P{L}+/gu, '');

/** What a terminal asks, as a person who types there needs to know it. */
export class StandingQuestion {
  private last: { id: number; words: string; turn?: object } = { id: 0, words: '' };

  constructor(private readonly terminal: Terminal) {}

  /** As of the monitor's last look. Its id changes with the question, and with anything that is typed. */
  get forField(): ViewerQuestion | undefined {
    const { monitor, turns, screen, redactor } = this.terminal;
    const situation: Situation | undefined =
      monitor.state.type === 'waiting' ? monitor.state.situation : undefined;
    if (!situation || promptOf(situation) || situation.kind === 'menu') return undefined;
    const prompt = 'prompt' in situation ? redactor.hide(situation.prompt) : '';
    const words = `${situation.kind} ${situation.kind === 'screen' ? wordsOn(screen.text()) : prompt}`;
    if (words !== this.last.words || turns.latest !== this.last.turn)
      this.last = { id: this.last.id + 1, words, turn: turns.latest };
    return { id: this.last.id, prompt, isPassword: situation.kind === 'password' };
  }

  /** A key cannot wait for a look. The line's text counts only if the program wrote it, and not the person. */
  get forKeys(): { isPassword: boolean; line: string } | undefined {
    const { turns, screen, modes, monitor } = this.terminal;
    const { line } = screen.view();
    const { latest } = turns;
    const waitingFor = endsInPersonsText(latest, line) ? undefined : monitor.confirmed;
    if (waitingFor?.kind === 'password' || (modes.canonical && !modes.echo && latest.fed === undefined))
      return { isPassword: true, line };
    if (waitingFor) return waitingFor.kind === 'question' ? { isPassword: false, line } : undefined;
    const isProgramsOwn =
      !screen.display.alternate && !latest.marked && (latest.sent !== 'key' || latest.newlines > 0);
    return isProgramsOwn && asks(line) ? { isPassword: asksForSecret(line), line } : undefined;
  }
}
