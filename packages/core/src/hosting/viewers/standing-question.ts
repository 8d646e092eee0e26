import { asks, asksForSecret, withoutCountdown } from '../../engine/detect/asking.js';
import { dialogMenu } from '../../engine/detect/dialog-menu.js';
import { endsInPersonsText, promptOf, type Situation } from '../../engine/detect/situation.js';
import type { ViewerQuestion } from '../../engine/terminal/subscription.js';
import type { Terminal } from '../../engine/terminal/terminal.js';
import { countOf } from '../../text.js';

const SWITCHES_SCREEN = /\x1b\[\?(?:47|1047|1049)[hl]/;

/** What a question says, whatever its layout and its countdown. */
const wordsIn = (text: string): string => withoutCountdown(text).replace(/[^\p{L}\p{N}]+/gu, '');

/** What a terminal asks, as a person who types there needs to know it. Two questions may have the same words, but not the same place. */
export class StandingQuestion {
  private last: { id: number; words?: string; place?: string; size?: string; turn?: object } = { id: 0 };
  /** How often text has scrolled off, or the screen was switched, while someone watched. */
  private moves = 0;

  constructor(private readonly terminal: Terminal) {}

  /** For as long as someone watches. Returns the way to stop. */
  follow(): () => void {
    return this.terminal.listen((event) => {
      if (event.type === 'final' || (event.type === 'output' && SWITCHES_SCREEN.test(event.text)))
        this.moves++;
    });
  }

  get place(): string {
    const { screen } = this.terminal;
    return `${this.moves} ${screen.display.alternate || countOf(screen.view().above, '\n')}`;
  }

  /** As of the monitor's last look. Its id changes with the question, and with anything that is typed. */
  get forField(): ViewerQuestion | undefined {
    const { turns, screen, hide } = this.terminal;
    const { situation, last, place } = this;
    if (!situation) {
      this.last = { id: last.id };
      return undefined;
    }
    const prompt = 'prompt' in situation ? hide(situation.prompt) : '';
    const words = `${situation.kind} ${wordsIn(situation.kind === 'screen' ? screen.text() : prompt)}`;
    const size = JSON.stringify(screen.size);
    const isSame =
      words === last.words && turns.latest === last.turn && (place === last.place || size !== last.size);
    this.last = { id: last.id + Number(!isSame), words, place, size, turn: turns.latest };
    return { id: this.last.id, prompt, isPassword: situation.kind === 'password' };
  }

  /** A key cannot wait for a look. The line's text counts only if the program wrote it, and not the person. */
  get forKeys(): { isPassword: boolean; identity: string } | undefined {
    const { turns, screen, modes, monitor } = this.terminal;
    const { line } = screen.view();
    const { latest } = turns;
    const found = (isPassword: boolean): { isPassword: boolean; identity: string } => ({
      isPassword,
      identity: `${this.place} ${wordsIn(line)}`,
    });
    const waitingFor = endsInPersonsText(latest, line) ? undefined : monitor.confirmed;
    if (waitingFor?.kind === 'password' || (modes.canonical && !modes.echo && latest.fed === undefined))
      return found(true);
    if (waitingFor) return waitingFor.kind === 'question' ? found(false) : undefined;
    const isProgramsOwn =
      !screen.display.alternate && !latest.marked && (latest.sent !== 'key' || latest.newlines > 0);
    return isProgramsOwn && asks(line) ? found(asksForSecret(line)) : undefined;
  }

  /** A command prompt and a menu take no secret. */
  private get situation(): Situation | undefined {
    const { monitor, screen } = this.terminal;
    if (monitor.state.type !== 'waiting') return undefined;
    const { situation } = monitor.state;
    const isMenu =
      situation.kind === 'menu' ||
      (situation.kind === 'screen' && dialogMenu(screen.styledRows(), screen.cursor().row) !== undefined);
    return isMenu || promptOf(situation) ? undefined : situation;
  }
}
