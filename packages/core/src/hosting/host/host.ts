/**
 * A host keeps terminals. It comes in three forms: in this process, behind a socket, and across replicas. The command,
 * the tool, the page and the replicas know only this interface. local-host.ts is the form that the others lead to: its
 * registry has a session for each terminal that stays open between calls.
 */

import type { AccessScope } from '../../access/access-scope.js';
import type { CallResult } from '../../engine/call/call.js';
import type { Update } from '../../engine/terminal/subscription.js';
import type { Unreported } from '../../notices.js';
import type { Approvals } from '../../policy/approvals.js';
import type { OpenTerminal, Size } from '../../types.js';
import type { Request } from './requests.js';
import type { Scrollback, ScrollbackQuery } from './scrollback.js';

export interface ListedTerminal extends OpenTerminal {
  /** Tells it from every other terminal that has had its name. */
  instance: string;
  isNamed: boolean;
  /** The agent has asked for a person there, now or earlier. */
  isLinked: boolean;
  /** Milliseconds since 1970. */
  startedAt: number;
  /** Set once it has gone, and only its text is kept. */
  gone?: { at: number; cause?: 'expired' | 'fault' | 'closed' };
  control: 'agent' | 'person';
  /** Why the agent has asked for a person. */
  reason?: string;
}

export interface Query {
  scope?: AccessScope;
  namedOnly?: boolean;
  /** Beside the named ones, those that have been given a link. */
  orLinked?: boolean;
  /** Only the terminal that this key opens. */
  linkKey?: string;
  instance?: string;
  sessionIds?: string[];
  /** Also those that have gone and whose text is kept, or so many of the latest. No key opens one of those. */
  withGone?: boolean | number;
  /** Is told of each host or replica whose answer the list lacks. */
  onMissing?(why: string): void;
}

export interface UnreportedQuery extends Pick<Query, 'scope' | 'namedOnly'> {
  caller: string;
  /** The terminal that the result is about. */
  except?: string;
}

/** A name may pass to another terminal. With an `instance`, only the one that was meant is acted on. */
export interface Expected {
  instance?: string;
}

export interface WatchOptions extends Expected {
  /** Tells this person's writes from another's. */
  viewer: string;
  signal: AbortSignal;
  /** A returned promise holds back the next update, and never the program. */
  onUpdate(update: Update): unknown;
}

/** What a person does. A viewer that runs in one of shuck's own terminals `isAgent`. */
export type ViewerInput = Expected & { viewer: string; isAgent?: boolean } & (
    | { type: 'keys'; text: string }
    /** A whole secret, for the question with this id. */
    | { type: 'password'; text: string; question?: number }
    | { type: 'resize'; size: Size; whileInControl?: boolean }
    | { type: 'take-over' | 'hand-back' }
  );

export type Lookup = { sessionId: string } | { outputFile: string };
export type Found = 'here' | 'gone' | 'unknown';

export interface Host {
  run(request: Request): Promise<CallResult>;
  list(query: Query): Promise<ListedTerminal[]>;
  /** Which of this caller's terminals have ended or begun to ask. Each is told once. */
  unreported(query: UnreportedQuery): Promise<Unreported[]>;
  /** Says whether this host has a terminal or an output file. `gone`: it had that terminal, and knows what became of it. */
  find(lookup: Lookup): Promise<Found>;
  /** Settles when the program has ended, the terminal is closed, or the signal is aborted. */
  watch(id: string, options: WatchOptions): Promise<void>;
  write(id: string, act: ViewerInput): Promise<void>;
  /** It takes nothing from any caller, and works for as long as the terminal's text is kept. */
  read(id: string, query: Expected & ScrollbackQuery): Promise<Scrollback>;
  close(id: string, expected?: Expected): Promise<void>;
  /** Its name has been used again elsewhere, so all that is known here of an earlier terminal is out of date. */
  forget?(id: string): void;
  /** A terminal elsewhere has been given this name. Gives the id that the one here has from now on. */
  giveUpName?(name: string): string | undefined;
}

export type HostLog = (event: string, fields?: { error?: unknown } & Record<string, unknown>) => void;

/** What a person needs of a host. */
export type ViewerHost = Omit<Host, 'run' | 'find' | 'unreported'>;

/** The host in this process. It is loaded on first use. */
export interface LazyHost {
  get(): Promise<Host>;
  readonly loaded: Host | undefined;
}

/** Stands before the host in this process, and also reaches terminals elsewhere. */
export interface RoutingHost extends Host {
  /** In place of this machine's own. */
  readonly approvals?: Approvals;
  /** Waits for the calls that it serves for others. */
  drain?(graceMs: number): Promise<void>;
  disconnect(): Promise<void>;
}

/** Letter case makes no difference to a name. */
export const keyOfId = (id: string): string => id.trim().toLowerCase();

/** The key in a link to the page. */
export const newLinkKey = (): string =>
  Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString('base64url');

export const COMMAND_CALLER = 'command';
