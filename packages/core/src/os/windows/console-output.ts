/** Takes what the console and the leader say for themselves out of a pseudo console's output. */
import ansiRegex from 'ansi-regex';
import { TITLE_PREFIX } from '../device.js';
import { SYNC_MARK, UNECHOED_MARK } from './protocol.js';

const TITLE = /\x1b\]0;([^\x07\x1b]*)(?:\x07|\x1b\\)/g;
const UNENDED_TITLE = /\x1b(?:\](?:0(?:;[^\x07\x1b]{0,4096}\x1b?)?)?)?$/;
/** The console tells of its window, and asks for events of the focus and a keyboard protocol of its own. It does without both. */
const OWN_MODES = /\x1b\[(?:\?(?:9001|1004)[hl]|[12]t)/g;
const WIPES_NEW_SCREEN = /^(?:\x1b\[\?25l)?\x1b\[2J\x1b\[m\x1b\[H(?:(?:\r\n)+\x1b\[H)?/;
const ASKS_WHAT_TERMINAL = '\x1b[c';

interface Listener {
  /** All that was printed before this mark has been returned. */
  onSync(number: number): void;
  reply(text: string): void;
}

export class ConsoleOutput {
  private held = '';
  private hasStarted = false;
  /** Microsoft's console prints a line end for each Enter, even with the echo off. */
  private owedLineEnd = '';

  /** One that `passesThrough` writes at once what it is given. Any other paints its screen from time to time. */
  constructor(
    private readonly passesThrough: boolean,
    private readonly listener: Listener,
  ) {}

  read(piece: string): string {
    const all = this.held + piece;
    this.held = UNENDED_TITLE.exec(all.slice(-5000))?.[0] ?? '';
    const parts = all.slice(0, all.length - this.held.length).split(TITLE);
    return parts.map((part, index) => (index % 2 ? this.readTitle(part) : this.readText(part))).join('');
  }

  private readText(part: string): string {
    let text = part.replace(OWN_MODES, '');
    // Some versions hold the first program back for three seconds unless they get an answer.
    if (!this.hasStarted && text.includes(ASKS_WHAT_TERMINAL)) {
      this.listener.reply('\x1b[?62c');
      text = text.replace(ASKS_WHAT_TERMINAL, '');
    }
    if (!this.hasStarted) text = text.replace(WIPES_NEW_SCREEN, '');
    for (; text && this.owedLineEnd; this.owedLineEnd = this.owedLineEnd.slice(1))
      if (text[0] === this.owedLineEnd[0]) text = text.slice(1);
    this.hasStarted ||= text.replace(ansiRegex(), '') !== '';
    return text;
  }

  private readTitle(title: string): string {
    const message = title.startsWith(TITLE_PREFIX) ? title.slice(TITLE_PREFIX.length) : '';
    const [mark, number] = message.split(' ');
    if (mark === SYNC_MARK) this.listener.onSync(Number(number));
    else if (mark === UNECHOED_MARK) this.owedLineEnd = this.passesThrough ? '\r\n' : '';
    else if (message) return `\x1b]${message}\x07`;
    return '';
  }
}
