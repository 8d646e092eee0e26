import type { RecordingInfo } from '@shuck/core/sharing';
import { addressOf, isSameName } from './address.js';
import { badge, byId, element, KeyedElements, setChildren, show, showText } from './dom.js';
import { baseNameOf, timeOf, withShortPaths } from './format.js';
import { asks, badgeOf, hasEnded, type Row, titleOf } from './rows.js';

/** A shorter list is taken in at a glance. */
const FILTER_FROM = 6;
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
  recordings?: RecordingInfo[];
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

const recordingItem = ({ name, changedAt }: RecordingInfo): Item => ({
  address: addressOf('recording', name),
  parts: [
    element('span', 'name', labelOf(name)),
    element('span', 'quiet', timeOf(startOf(name) ?? changedAt)),
  ],
});

function markCurrent(link: HTMLAnchorElement): void {
  if (isSameName(link.hash, location.hash)) link.setAttribute('aria-current', 'page');
  else link.removeAttribute('aria-current');
}

/** The lists beside the main area. Arrow keys move through them, and the filter narrows them. */
export class Sidebar {
  private readonly filter = byId<HTMLInputElement>('filter');
  private readonly elements = { terminals: new KeyedElements(), recordings: new KeyedElements() };

  constructor(redraw: () => void) {
    this.filter.oninput = redraw;
    byId('sidebar').onkeydown = (event) => this.move(event);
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
    const found = (recordings ?? []).filter(({ name }) => holds(labelOf(name)));
    this.fill('terminals', shown.map(terminalItem));
    this.fill('recordings', found.map(recordingItem));
    const none = isStale ? 'It is not known which are open.' : 'None is open.';
    showText('no-terminals', shown.length > 0 ? undefined : (wanted && 'None matches.') || none);
    showText(
      'no-recordings',
      found.length > 0 ? undefined : (wanted && 'None matches.') || 'There are none yet.',
    );
    showText('approval-count', approvalCount ? String(approvalCount) : undefined);
    for (const link of byId('owner-links').querySelectorAll('a')) markCurrent(link);
    // Once it has appeared it stays, so that the rows under it move only once.
    this.filter.hidden &&= rows.length + (recordings?.length ?? 0) < FILTER_FROM;
    show({ 'recordings-part': recordings, 'owner-links': approvalCount !== undefined });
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
    setChildren(byId(id), rows);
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
