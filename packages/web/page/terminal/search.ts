import type { Range, Scrollback, ScrollbackQuery } from '@shuck/core/internal';
import { byId, showText } from '../dom.js';
import type { ScrollbackView } from './scrollback.js';

const TYPING_MS = 250;

/** The search in a scrollback. The server looks through all of the text, and the newest hit is shown first. */
export class Search {
  private readonly field = byId<HTMLInputElement>('search');
  private found: { text: string; count: number; newest: Range[] } = { text: '', count: 0, newest: [] };
  private at = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private isBusy = false;
  private isStopped = false;

  constructor(
    private readonly read: (query: ScrollbackQuery) => Promise<Scrollback>,
    private readonly scrollback: ScrollbackView,
  ) {
    const { field } = this;
    field.value = '';
    this.drawCount();
    field.oninput = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.look(), TYPING_MS);
    };
    field.onkeydown = ({ key, shiftKey }) => key !== 'Enter' || this.step(shiftKey ? 1 : -1);
    byId('search-older').onclick = () => this.step(-1);
    byId('search-newer').onclick = () => this.step(1);
  }

  get isOn(): boolean {
    return this.wanted !== '';
  }

  focus(): void {
    this.field.focus();
    this.field.select();
  }

  stop(): void {
    this.isStopped = true;
  }

  private get wanted(): string {
    return this.field.value.trim();
  }

  /** Past either end it looks again, since more may have been printed. */
  private step(by: number): void {
    const next = this.at + by;
    if (this.wanted === this.found.text && this.found.newest[next]) this.goTo(next);
    else void this.look(this.wanted === this.found.text && by > 0);
  }

  /** One search runs at a time, and the latest text is looked for next. */
  private async look(goesOn = false): Promise<void> {
    const [text, [last = -1] = []] = [this.wanted, this.found.newest[this.at]];
    clearTimeout(this.timer);
    if (this.isBusy || this.isStopped) return;
    this.isBusy = true;
    const answer = text ? await this.read({ search: text }).catch((error: Error) => error) : undefined;
    this.isBusy = false;
    if (this.isStopped) return;
    if (text !== this.wanted) return this.look();
    if (answer instanceof Error) return showText('search-count', answer.message);
    const { count = 0, newest = [] } = answer?.hits ?? {};
    this.found = { text, count, newest };
    this.scrollback.showHits(newest);
    this.goTo(
      goesOn
        ? Math.max(
            newest.findIndex(([from]) => from > last),
            0,
          )
        : newest.length - 1,
    );
  }

  private goTo(at: number): void {
    const [offset] = this.found.newest[at] ?? [];
    this.at = at;
    this.drawCount();
    if (offset !== undefined) void this.scrollback.jumpTo(offset, `hit ${offset}`);
  }

  private drawCount(): void {
    const { text, count, newest } = this.found;
    const [number, all] = [count - newest.length + this.at + 1, count].map((one) => one.toLocaleString('en'));
    const isAtLimit = this.at === 0 && count > newest.length;
    const place = `${number} of ${all}${isAtLimit ? '. For older ones, search for more' : ''}`;
    showText('search-count', text && (count > 0 ? place : 'No match'));
    for (const id of ['search-older', 'search-newer']) byId<HTMLButtonElement>(id).disabled = count === 0;
  }
}
