import type { Scrollback, ScrollbackQuery } from '@shuck/core/internal';
import { byId, showText } from '../dom.js';
import type { ScrollbackView } from './scrollback.js';

const TYPING_MS = 250;
/** While output comes the search is repeated, in at most this share of the time. */
const MAX_BUSY_SHARE = 0.1;

interface Match {
  offset: number;
  /** Its `data-at` in the scrollback. */
  at: string;
}

/** The search in a scrollback. The server looks through all of the output, and the newest match is shown first. */
export class Search {
  private readonly field = byId<HTMLInputElement>('search');
  private found = { text: '', count: 0, newest: [] as Match[], version: '', pausesUntil: 0 };
  private current = -1;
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
      this.timer = setTimeout(() => this.search(), TYPING_MS);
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

  /** It looks again if the text has changed, and leaves the reader where they are. */
  refresh(): void {
    const { text, version, pausesUntil } = this.found;
    if (
      text &&
      text === this.wanted &&
      version !== this.scrollback.version &&
      performance.now() > pausesUntil
    )
      void this.search();
  }

  stop(): void {
    this.isStopped = true;
  }

  private get wanted(): string {
    return this.field.value.trim() && this.field.value;
  }

  private step(by: number): void {
    const { text, newest } = this.found;
    if (text !== this.wanted) void this.search();
    else if (newest.length > 0) this.goTo((Math.max(this.current, 0) + by + newest.length) % newest.length);
  }

  /** Blanks around it count if anything has them, and are taken for a typo otherwise. */
  private async find(text: string): Promise<Pick<Scrollback, 'hits'> & { commands: Match[] }> {
    const { hits } = await this.read({ search: text });
    // The output has a person's commands, and lacks the agent's.
    const commands = this.scrollback.marks.commands
      .filter(({ actor, line }) => actor === 'agent' && line.toLowerCase().includes(text.toLowerCase()))
      .map(({ start, startedAt }) => ({ offset: start, at: `command ${startedAt}` }));
    return hits?.count || commands.length || text === text.trim()
      ? { hits, commands }
      : this.find(text.trim());
  }

  /** One search runs at a time, and the latest text is looked for next. */
  private async search(): Promise<void> {
    const { wanted: text, found: earlier, scrollback } = this;
    const [{ version }, startedAt] = [scrollback, performance.now()];
    clearTimeout(this.timer);
    if (this.isBusy || this.isStopped) return;
    this.isBusy = true;
    const answer = text ? await this.find(text).catch((error: Error) => error) : undefined;
    this.isBusy = false;
    if (this.isStopped) return;
    if (text !== this.wanted) return this.search();
    if (answer instanceof Error) return showText('search-count', answer.message);
    const { hits: { count = 0, newest: hits = [] } = {}, commands = [] } = answer ?? {};
    const newest = [...commands, ...hits.map(([offset]) => ({ offset, at: `hit ${offset}` }))].sort(
      (one, other) => one.offset - other.offset,
    );
    const pausesUntil = startedAt + (performance.now() - startedAt) / MAX_BUSY_SHARE;
    this.found = { text, count: count + commands.length, newest, version, pausesUntil };
    scrollback.showHits(hits);
    if (text !== earlier.text || earlier.count === 0) return this.goTo(newest.length - 1);
    this.current = newest.findIndex(({ at }) => at === earlier.newest[this.current]?.at);
    this.drawCount();
  }

  private goTo(index: number): void {
    const match = this.found.newest[index];
    this.current = index;
    this.drawCount();
    if (match) void this.scrollback.jumpTo(match.offset, match.at);
  }

  private drawCount(): void {
    const { text, count, newest } = this.found;
    const [number, all] = [count - newest.length + this.current + 1, count].map((one) =>
      one.toLocaleString('en'),
    );
    const isAtLimit = this.current === 0 && count > newest.length;
    const place =
      this.current < 0 ? all : `${number} of ${all}${isAtLimit ? '. For older ones, search for more' : ''}`;
    showText('search-count', text && (count > 0 ? place : 'No match'));
    for (const id of ['search-older', 'search-newer']) byId<HTMLButtonElement>(id).disabled = count === 0;
  }
}
