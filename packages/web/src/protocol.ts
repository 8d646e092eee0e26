/** What the page and its server say to each other. */
import type { ListedTerminal, Scrollback, ScrollbackQuery, Update } from '@shuck/core/internal';
import type { HistoryEntry, RecordedEvent, Recordings } from '@shuck/core/sharing';

/** The form of a link's key. A token may have any. */
export const LINK_KEY: RegExp = /^[\w-]{32}/;
/** The server says something at least this often, so that a page can tell a dead connection from a quiet one. */
export const HEARTBEAT_MS = 3000;

/** The idle time is left out, since the list is sent only when it has changed. */
export type Listed = Omit<ListedTerminal, 'idleSecs'>;

/** Without an instance, it is the terminal that has this name now. */
export interface Target {
  id: string;
  instance?: string;
}

/** In each of its texts, control characters have been made visible. */
export interface Approval {
  id: string;
  text: string;
  reason: string;
  place: string;
  terminal?: string;
  /** The program at whose prompt it would be entered. Absent for a launch. */
  reader?: string;
  /** What follows the words "run this", for a launch that brings input. */
  withInput?: string;
  /** The name of the connector that asks, if one does. */
  client?: string;
}

/** A connector that has signed in by OAuth. */
export interface SignIn {
  id: string;
  name: string;
  since?: number;
  /** The host to which its code went. */
  address?: string;
  /** When it last got tokens, which one that is in use does each hour. */
  renewedAt: number;
}

export type ViewerAction =
  | { type: 'keys'; text: string }
  | { type: 'password'; text: string; question?: number }
  | { type: 'resize'; size: { rows: number; cols: number } }
  | { type: 'take-over' | 'hand-back' };

/** What the page can ask, and what it gets back. */
export interface Queries {
  scrollback: { given: Target & ScrollbackQuery; result: Scrollback };
  history: {
    given: { filter: string; onlyFailures?: boolean };
    result: { commands: (HistoryEntry & { client?: string })[]; hasOlder: boolean; unreadable: number };
  };
  answer: { given: { id: string; isApproved: boolean }; result: string };
  takeBack: { given: { id: string }; result: string };
  /** With an id, it first ends that one. */
  signIns: { given: { id?: string }; result: SignIn[] };
}

export type FromPage =
  /** The first message. No key is ever in a URL that a server, proxy or other site could see. */
  | { type: 'hello'; key: string; link?: string }
  /** Without an id, it only stops watching or replaying. */
  | ({ type: 'watch' } & Partial<Target>)
  | { type: 'act'; action: ViewerAction }
  | ({ type: 'close' } & Target)
  | { type: 'replay'; name: string }
  | { type: 'more-recordings' }
  | { type: 'query'; number: number; name: keyof Queries; given: unknown }
  /** The page has dealt with a message that asked for this. */
  | { type: 'taken' };

export interface Welcome {
  type: 'welcome';
  scope: 'all' | 'one';
  /** It may approve, and read the history. */
  isOwner: boolean;
  /** What the link opens: every terminal, or this one. Absent if it opens none. */
  linked?: 'all' | Required<Target>;
  /** Why it is not known what the link opens. */
  unchecked?: string;
  /** It shows an HTTP server's terminals, and not those of the user's host. */
  isServers?: boolean;
  /** The server's token would open more. */
  takesToken?: boolean;
  hasSignIns?: boolean;
}

export type ToPage = { wantsReceipt?: boolean } & (
  | Welcome
  | { type: 'refused'; takesToken: boolean; hasNoToken: boolean; isOtherUser?: boolean }
  /** Whether the key opens anything cannot be known now. */
  | { type: 'unchecked'; why: string }
  /** `missing` says whose answer it lacks. */
  | { type: 'list'; terminals: Listed[]; missing?: string; recordings?: Recordings }
  /** `unused` are those that have been given, and that no call has taken yet. */
  | { type: 'approvals'; oldest: Approval[]; count: number; unused: Approval[] }
  | { type: 'update'; id: string; instance: string; update: Update }
  /** The watch is over, and the list says why. */
  | ({ type: 'gone'; isBroken?: boolean } & Target)
  | { type: 'events'; name: string; events: RecordedEvent[]; isLast: boolean; failure?: string }
  | { type: 'result'; number: number; result?: unknown; failure?: string }
  | { type: 'problem'; message: string }
  | { type: 'heartbeat' }
);
