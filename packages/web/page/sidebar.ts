import type { Recordings } from '@shuck/core/sharing';
import { addressOf, isSameName } from './address.js';
import { badge, byId, element, KeyedElements, setChildren, show, showText } from './dom.js';
import { baseNameOf, counted, timeOf, withShortPaths } from './format.js';
import { asks, badgeOf, hasEnded, type Row, titleOf } from './rows.js';

/** A shorter list is taken in at a glance. */
const FILTER_FROM = 6;
/** The list does not move for so long after the pointer or a key was in it. */
const IN_USE_MS = 2500;
const FRAME = /[\u2500-\u259f]+/g;

interface Item {
  address: string;
  parts: HTMLElement[];
  isInactive?: boolean;
}

export interface SidebarContent {
  rows: Row[];
  /** The list may lack terminals. */
  isStale: boolean;
  recordings?: Recordings;
  /** Absent for one who is not the owner. */
  approvalCount?: number;
}

/** A file is called TIME-LABEL-RANDOM.cast. */
export const labelOf = (name: string): string => /^\d+T\d+Z-(.+)-\w+\.cast$/.exec(name)?.[1] ?? name;

function startOf(name: string): string | undefined {
  const [, ...parts] = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z/.exec(name) ?? [];
  return parts.length > 0 ? `${parts.slice(0, 3).join('-')}T${parts.slice(3).join(':')}Z` : undefined;
}

/** Every row has three lines, so that none changes its height. */
function terminalItem(row: Row): Item {
  const { sessionId, command, reason, waiting, lastLine, where, cwd, startedAt, gone, stale, isNamed } = row;
  const words = withShortPaths((asks(row) ? waiting?.prompt : lastLine) ?? '')
    .replace(FRAME, ' ')
    .trim();
  const about = [isNamed ? baseNameOf(command) : timeOf(startedAt), withShortPaths(where ?? cwd)].join(' · ');
  const isAsked = reason !== undefined && !stale;
  return {
    address: addressOf('terminal', sessionId),
    isInactive: hasEnded(row) || stale !== undefined,
    parts: [
      element('span', 'name', titleOf(row)),
      badge(badgeOf(row)),
      isAsked ? element('span', 'detail reason', reason) : element('span', 'detail words', words),
      element('span', 'detail', gone ? `${timeOf(gone.at)} · ${about}` : (isAsked && words) || about),
    ],
  };
}

function recordingItem(name: string): Item {
  const start = startOf(name);
  return {
    address: addressOf('recording', name),
    parts: [element('span', 'name', labelOf(name)), element('span', 'quiet', start ? timeOf(start) : '')],
  };
}

/** The very name comes first, and then those that start with the text. */
function nearestFirst(rows: Row[], wanted: string): Row[] {
  const distanceOf = (row: Row): number => {
    const title = titleOf(row).toLowerCase();
    return [title === wanted, title.startsWith(wanted), true].indexOf(true);
  };
  return rows.toSorted((one, other) => distanceOf(one) - distanceOf(other));
}

function noteOnRecordings(found: number, older: number, isFiltered: boolean): string | undefined {
  if (older > 0)
    return `This leaves out ${counted(older, 'older recording')}${isFiltered ? ', and so does the filter' : ''}.`;
  return found > 0 ? undefined : (isFiltered && 'None matches.') || 'There are none yet.';
}

function markCurrent(link: HTMLAnchorElement): void {
  if (isSameName(link.hash, location.hash)) link.setAttribute('aria-current', 'page');
  else link.removeAttribute('aria-current');
}

/** The lists beside the main area. Arrow keys move through them, and the filter narrows them. */
export class Sidebar {
  private readonly filter = byId<HTMLInputElement>('filter');
  private readonly elements = { terminals: new KeyedElements(), recordings: new KeyedElements() };

  private useTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(redraw: () => void, showOlder: () => void) {
    const noteUse = (): void => {
      clearTimeout(this.useTimer);
      this.useTimer = setTimeout(() => {
        this.useTimer = undefined;
        redraw();
      }, IN_USE_MS);
    };
    for (const use of ['pointermove', 'pointerdown', 'keydown', 'wheel'])
      byId('lists').addEventListener(use, noteUse, { passive: true });
    byId('lists').addEventListener('focusin', () => this.keepOneTabStop());
    byId('more-recordings').onclick = showOlder;
    this.filter.oninput = redraw;
    byId('sidebar').onkeydown = (event) => this.move(event);
  }

  /** Its rows must then keep their places. */
  get isInUse(): boolean {
    return this.useTimer !== undefined;
  }

  draw({ rows, isStale, recordings, approvalCount }: SidebarContent): void {
    const wanted = this.filter.value.trim().toLowerCase();
    const holds = (...texts: (string | undefined)[]): boolean =>
      texts.some((text) => text?.toLowerCase().includes(wanted));
    const shown = rows.filter((row) =>
      holds(
        titleOf(row),
        row.command,
        row.where,
        row.cwd,
        row.reason,
        row.waiting?.prompt,
        badgeOf(row).text,
      ),
    );
    const { names = [], older = 0 } = recordings ?? {};
    const found = names.filter((name) => holds(labelOf(name)));
    this.fill('terminals', nearestFirst(shown, wanted).map(terminalItem));
    this.fill('recordings', found.map(recordingItem));
    const none = isStale ? 'It is not known which are open.' : 'None is open.';
    showText('no-terminals', shown.length > 0 ? undefined : (wanted && 'None matches.') || none);
    showText('no-recordings', noteOnRecordings(found.length, older, wanted !== ''));
    this.keepOneTabStop();
    showText('approval-count', approvalCount ? String(approvalCount) : undefined);
    for (const link of byId('owner-links').querySelectorAll('a')) markCurrent(link);
    // Once it has appeared it stays, so that the rows under it move only once.
    this.filter.hidden &&= rows.length + names.length < FILTER_FROM;
    show({
      'more-recordings': older > 0,
      'recordings-part': recordings,
      'owner-links': approvalCount !== undefined,
    });
  }

  private fill(id: 'terminals' | 'recordings', items: Item[]): void {
    const rows = this.elements[id].draw(
      items,
      ({ address }) => address,
      ({ address }) => element('li', '', Object.assign(element('a', ''), { href: address })),
    );
    items.forEach(({ parts, isInactive = false }, at) => {
      const link = rows[at]?.firstElementChild;
      if (!(link instanceof HTMLAnchorElement)) return;
      markCurrent(link);
      link.classList.toggle('inactive', isInactive);
      if (link.textContent !== parts.map((part) => part.textContent).join('')) link.replaceChildren(...parts);
    });
    const focused = rows.find((row) => row.contains(document.activeElement))?.querySelector('a');
    setChildren(byId(id), rows);
    focused?.focus({ preventScroll: true });
  }

  /** Tab passes the whole list at once. */
  private keepOneTabStop(): void {
    const links = [...byId('lists').querySelectorAll('a')];
    const stop =
      links.find((link) => link === document.activeElement) ??
      links.find(({ ariaCurrent }) => ariaCurrent) ??
      links[0];
    for (const link of links) link.tabIndex = link === stop ? 0 : -1;
  }

  private move(event: KeyboardEvent): void {
    const links = [...byId('lists').querySelectorAll('a')];
    const isInFilter = event.target === this.filter;
    const at = links.indexOf(event.target as HTMLAnchorElement);
    const ends: Record<string, number> = isInFilter ? { Enter: 0 } : { Home: 0, End: links.length - 1 };
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, ...ends }[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    (next < 0 ? this.filter : links[next])?.focus();
    if (event.key === 'Enter') links[next]?.click();
  }
}
