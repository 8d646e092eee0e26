import type { ListedTerminal } from '@shuck/core/internal';
import type { RecordingInfo } from '@shuck/core/sharing';
import { asBadge, type Badge, byId, element, show } from './dom.js';

const WAITS: Record<string, string> = {
  question: 'Question',
  password: 'Password',
  screen: 'Screen',
  continuation: 'Mid-statement',
};

const asks = ({ waiting }: ListedTerminal): boolean =>
  waiting?.kind === 'question' || waiting?.kind === 'password';

export const needsPerson = (terminal: ListedTerminal): boolean =>
  terminal.reason !== undefined || terminal.waiting?.kind === 'password';

function rankOf(terminal: ListedTerminal): number {
  const ranks = [
    terminal.reason !== undefined,
    needsPerson(terminal),
    asks(terminal),
    terminal.state !== 'exited',
    true,
  ];
  return ranks.indexOf(true);
}

export const inOrder = (terminals: ListedTerminal[]): ListedTerminal[] =>
  terminals.toSorted((one, other) => rankOf(one) - rankOf(other));

function badgeOf(terminal: ListedTerminal): Badge {
  const { state, exitCode, waiting, reason } = terminal;
  if (state === 'exited') return { text: `Exited ${exitCode}`, tone: exitCode === 0 ? undefined : 'bad' };
  if (reason !== undefined) return { text: 'Needs you', tone: 'alert' };
  if (!waiting) return { text: 'Running', tone: 'good' };
  return { text: WAITS[waiting.kind] ?? 'Ready', tone: asks(terminal) ? 'alert' : undefined };
}

export const titleOf = ({ isNamed, sessionId, command }: ListedTerminal): string =>
  isNamed ? sessionId : command;

/** A file is called TIME-LABEL-RANDOM.cast. */
export const labelOf = (name: string): string => /^\d+T\d+Z-(.+)-\w+\.cast$/.exec(name)?.[1] ?? name;

interface Item {
  hash: string;
  parts: HTMLElement[];
}

/** Links that stay are kept, so that one with the focus does not lose it. */
function fill(list: HTMLElement, items: Item[]): void {
  const known = new Map([...list.querySelectorAll('a')].map((link) => [link.getAttribute('href'), link]));
  const focused = document.activeElement;
  const rows = items.map(({ hash, parts }) => {
    const link = known.get(hash) ?? element('li', '').appendChild(document.createElement('a'));
    link.setAttribute('href', hash);
    link.setAttribute('aria-current', String(hash === location.hash));
    if (link.textContent !== parts.map((part) => part.textContent).join('')) link.replaceChildren(...parts);
    return link.parentElement as HTMLElement;
  });
  if (rows.length === list.children.length && rows.every((row, at) => list.children[at] === row)) return;
  list.replaceChildren(...rows);
  if (focused instanceof HTMLElement && list.contains(focused)) focused.focus();
}

function terminalItem(terminal: ListedTerminal): Item {
  const { sessionId, command, reason, waiting, lastLine, isNamed } = terminal;
  const words = asks(terminal) ? waiting?.prompt : lastLine;
  return {
    hash: `#terminal=${encodeURIComponent(sessionId)}`,
    parts: [
      element('span', 'name', titleOf(terminal)),
      asBadge(element('span', ''), badgeOf(terminal)),
      ...(reason ? [element('span', 'detail reason', reason)] : []),
      element('span', 'detail', [isNamed && command, words].filter(Boolean).join(' · ')),
    ],
  };
}

function recordingItem({ name, changedAt }: RecordingInfo): Item {
  const time = new Date(changedAt).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
  });
  return {
    hash: `#recording=${encodeURIComponent(name)}`,
    parts: [element('span', 'name', labelOf(name)), element('span', 'quiet', time)],
  };
}

export function drawSidebar(terminals: ListedTerminal[], recordings: RecordingInfo[] | undefined): void {
  fill(byId('terminals'), inOrder(terminals).map(terminalItem));
  fill(byId('recordings'), (recordings ?? []).map(recordingItem));
  show({
    'no-terminals': terminals.length === 0,
    'recordings-part': recordings,
    'no-recordings': recordings?.length === 0,
  });
}
