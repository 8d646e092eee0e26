import { isSameName } from './address.js';
import { asBadge, type Badge, byId, show, showText } from './dom.js';
import { timeOf } from './format.js';
import type { Need } from './rows.js';
import type { ServerView } from './server-view.js';

function connectionOf({ connection, missing }: ServerView): Badge {
  if (connection !== 'live') return { text: 'Reconnecting…', tone: 'bad' };
  return missing ? { text: 'Out of date', tone: 'bad' } : { text: 'Live', tone: 'good' };
}

function staleWarningOf({ connection, missing }: ServerView, heardAt: number): string | undefined {
  if (connection === 'lost')
    return `The server cannot be reached, so this is how things stood at ${timeOf(heardAt)}. The page keeps trying.`;
  return missing && `${missing}. Some terminals may be missing, or shown as they were.`;
}

/** The bar at the top, and the line under it that says when the page is out of date. */
export function drawHeader(server: ServerView, needs: Need[], heardAt: number): void {
  const { connection, welcome, hasList } = server;
  const count = welcome?.scope === 'all' && hasList ? needs.length : 0;
  const next =
    needs[needs.findLastIndex(({ address }) => isSameName(address, location.hash)) + 1] ?? needs[0];
  document.title = hasList && needs.length > 0 ? `(${needs.length}) shuck` : 'shuck';
  asBadge(byId('connection'), connectionOf(server));
  showText('needs', count > 0 ? `${count} ${count === 1 ? 'needs' : 'need'} you` : undefined);
  showText('back-count', count > 0 ? String(count) : undefined);
  byId('needs').setAttribute('href', next?.address ?? '#');
  showText('stale-warning', hasList ? staleWarningOf(server, heardAt) : undefined);
  show({
    connection: connection === 'lost' || (connection === 'live' && hasList),
    'sign-in': hasList && welcome?.takesToken,
  });
}
