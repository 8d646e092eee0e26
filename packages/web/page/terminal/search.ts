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

type Answer = Pick<Scrollback, 'hits'> & { commands: Match[] };

/** The server gives a stretch of the hits. `older` counts the matches before those at hand, and `olderHits` the hits among them. */
function matchesOf({ hits, commands }: Answer = { commands: [] }): {
  matches: Match[];
  count: number;
  older: number;
  olderHits: number;
  hitCount: number;
} {
  const { count = 0, newest = [], older = 0 } = hits ?? {};
  const from = older > 0 ? (newest[0]?.[0] ?? 0) : -1;
  const to = older + newest.length < count ? (newest.at(-1)?.[0] ?? 0) : Infinity;
  const matches = [
    ...commands.filter(({ offset }) => offset > from && offset <= to),
    ...newest.map(([offset]) => ({ offset, at: `hit ${offset}` })),
  ];
  return {
    matches: matches.sort((one, other) => one.offset - other.offset),
    count: count + commands.length,
    older: older + commands.filter(({ offset }) => offset <= from).length,
    olderHits: older,
    hitCount: newest.length,
  };
}

/** The search in a scrollback. The server looks through all of the output, and the newest match is shown first. */
export class Search {
  private readonly field = byId<HTMLInputElement>('search');
  private found = {
    ...matchesOf(),
    text: '',
    lastHit: undefined as number | undefined,
    version: '',
    pausesUntil: 0,
  };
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
    const { text, lastHit, version, pausesUntil } = this.found;
    if (
      text &&
      text === this.wanted &&
      version !== this.scrollback.version &&
      performance.now() > pausesUntil
    )
      void this.search(lastHit);
  }

  stop(): void {
    this.isStopped = true;
  }

  private get wanted(): string {
    return this.field.value.trim() && this.field.value;
  }

  /** Past the matches at hand, it asks for those next to them, or at the other end. */
  private step(by: number): void {
    const { text, matches, count, older, olderHits, hitCount } = this.found;
    const next = Math.max(this.current, 0) + by;
    const wanted = (older + next + count) % count;
    if (text !== this.wanted) void this.search();
    else if (matches[wanted - older]) this.goTo(wanted - older);
    else if (wanted === 0) void this.search(hitCount, wanted);
    else if (wanted === count - 1) void this.search(undefined, wanted);
    // The two stretches share a hit, so that no command falls between them.
    else if (count > 0)
      void this.search(by < 0 ? Math.max(olderHits + 1, hitCount) : olderHits + 2 * hitCount - 1, wanted);
  }

  /** Blanks around it count if anything has them, and are taken for a typo otherwise. */
  private async find(text: string, lastHit?: number): Promise<Answer> {
    const { hits } = await this.read({ search: text, lastHit });
    // The output has a person's commands, and lacks the agent's.
    const commands = this.scrollback.marks.commands
      .filter(({ actor, line }) => actor === 'agent' && line.toLowerCase().includes(text.toLowerCase()))
      .map(({ start, startedAt }) => ({ offset: start, at: `command ${startedAt}` }));
    return hits?.count || commands.length || text === text.trim()
      ? { hits, commands }
      : this.find(text.trim(), lastHit);
  }

  /** One search runs at a time, and the latest text is looked for next. `number` is that of the match to go to, from 0. */
  private async search(lastHit?: number, number?: number): Promise<void> {
    const { wanted: text, found: earlier, scrollback } = this;
    const [{ version }, startedAt] = [scrollback, performance.now()];
    clearTimeout(this.timer);
    if (this.isBusy || this.isStopped) return;
    this.isBusy = true;
    const answer = text ? await this.find(text, lastHit).catch((error: Error) => error) : undefined;
    this.isBusy = false;
    if (this.isStopped) return;
    if (text !== this.wanted) return this.search();
    if (answer instanceof Error) return showText('search-count', answer.message);
    const pausesUntil = startedAt + (performance.now() - startedAt) / MAX_BUSY_SHARE;
    this.found = { ...matchesOf(answer), text, lastHit, version, pausesUntil };
    const { matches, older } = this.found;
    scrollback.showHits(answer?.hits?.newest ?? []);
    if (number !== undefined) return this.goTo(number - older);
    if (text !== earlier.text || earlier.count === 0) return this.goTo(matches.length - 1);
    this.current = matches.findIndex(({ at }) => at === earlier.matches[this.current]?.at);
    this.drawCount();
  }

  private goTo(index: number): void {
    const match = this.found.matches[index];
    this.current = index;
    this.drawCount();
    if (match) void this.scrollback.jumpTo(match.offset, match.at);
  }

  private drawCount(): void {
    const { text, count, older } = this.found;
    const [number, all] = [older + this.current + 1, count].map((one) => one.toLocaleString('en'));
    const place = this.current < 0 ? all : `${number} of ${all}`;
    showText('search-count', text && (count > 0 ? place : 'No match'));
    for (const id of ['search-older', 'search-newer']) byId<HTMLButtonElement>(id).disabled = count === 0;
  }
}
