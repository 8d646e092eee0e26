import { type AccessScope, isWithin, type Origin } from '../../access/access-scope.js';
import type { Clock } from '../../clock.js';
import { statusOf } from '../../engine/call/conclude.js';
import type { UnfinishedWork } from '../../engine/transcript/unfinished-work.js';
import { quote, ShuckError } from '../../errors.js';
import { notice } from '../../notices.js';
import { LIMITS } from '../../options/settings.js';
import { setRecent } from '../../recent.js';
import { neverThere, refusal } from '../../refusals.js';
import { type Found, type HostLog, keyOfId, type ListedTerminal } from '../host/host.js';
import type { Start } from '../host/requests.js';
import { closeBeforeExit } from './before-exit.js';
import { type LaunchedProgram, Session } from './session.js';
import type { KeptText } from './whole-text.js';

/** Terminals whose program has ended, kept so that a later call can learn how. */
const MAX_ENDED = 64;
/** Terminals that were meant to end with their call, and must not. */
const MAX_UNENDED = 64;
const MAX_REMEMBERED = 1024;
const MAX_KEPT_TEXTS = 256;
const KEPT_MS = 60 * 60 * 1000;
const ID_LENGTH = 16;
const KEPT_OF_NAME = 32;
const ID_LETTERS = 'abcdefghijkmnpqrstuvwxyz23456789';

/** 80 random bits. */
const newId = (): string =>
  Array.from(
    crypto.getRandomValues(new Uint8Array(ID_LENGTH)),
    (byte) => ID_LETTERS[byte % ID_LETTERS.length],
  ).join('');

function notAllowed(id: string): ShuckError {
  const cause = 'its program, environment or sandbox is not one that this caller may start';
  return new ShuckError('NOT_ALLOWED', `Using the terminal ${quote(id)} is not allowed: ${cause}`);
}

type EndReason = 'ended' | 'expired' | 'closed';

/** What is kept of a terminal for an hour after it has gone. */
export interface Kept {
  listed: ListedTerminal;
  origin: Origin;
  text: Promise<KeptText | undefined>;
  unfinished: UnfinishedWork;
  whyGone: string;
  until: number;
}

const CLOSERS: Record<string, string> = {
  command: 'a shuck command',
  stdio: 'an MCP client on stdio',
  http: 'an MCP client over HTTP',
  server: 'an MCP client',
  library: 'a program that uses the library',
  viewer: 'a person, or by `shuck --close`',
};

function describeEnd({ program: { terminal }, closer }: Session, reason: EndReason): string {
  if (terminal.fault) return `shuck ended it, because of a fault of its own (${terminal.fault})`;
  if (closer)
    return `it was closed by ${CLOSERS[closer] ?? `the client ${quote(closer.replace('oauth:', ''))}`}`;
  const ended = terminal.exit && `its program ended, with status ${statusOf(terminal.exit).exitCode}`;
  if (reason !== 'expired') return (reason === 'ended' && ended) || 'it was closed';
  return ended
    ? `${ended}, and it expired before anyone read its last output`
    : 'it expired, having been idle for too long';
}

/** The terminals that stay open between calls, by id, and what became of those that have gone. */
export class Registry {
  private readonly sessions = new Map<string, Session>();
  private readonly gone = new Map<string, string>();
  private readonly keptByKey = new Map<string, Kept>();
  private reserved = 0;
  private readonly ending = new Set<Promise<unknown>>();

  constructor(
    private readonly hidesIds: boolean,
    private readonly clock: Clock,
    public log?: HostLog,
  ) {}

  get all(): Session[] {
    return [...this.sessions.values()];
  }

  /** Those that have gone within the last hour, and whose names have not been used again. */
  get kept(): Kept[] {
    const { keptByKey } = this;
    for (const [key, { until }] of keptByKey)
      if (until < this.clock.date() || keptByKey.size > MAX_KEPT_TEXTS) keptByKey.delete(key);
    return [...keptByKey.values()];
  }

  findKept(id: string, scope: AccessScope): Kept | undefined {
    const kept = this.kept.find(({ listed }) => keyOfId(listed.sessionId) === keyOfId(id));
    if (kept && !isWithin(scope, kept.origin)) throw notAllowed(id);
    return kept;
  }

  get(id: string): Session | undefined {
    return this.sessions.get(keyOfId(id));
  }

  whereIs(id: string): Found {
    if (this.sessions.has(keyOfId(id))) return 'here';
    return this.gone.has(keyOfId(id)) ? 'gone' : 'unknown';
  }

  find(id: string, scope: AccessScope = {}): Session {
    const session = this.get(id);
    const reason = this.gone.get(keyOfId(id));
    if (!session) throw reason ? refusal('noSession', { id, why: reason }) : neverThere(id);
    if (isWithin(scope, session.start.origin)) return session;
    throw notAllowed(id);
  }

  forget(id: string): void {
    this.gone.delete(keyOfId(id));
    this.keptByKey.delete(keyOfId(id));
  }

  /** Holds a place beside the limit for a terminal that must not be ended, if one is left. Gives the way to let it go. */
  reserve(): (() => void) | undefined {
    const taken = this.all.filter(({ isUnasked, program }) => isUnasked && program.terminal.isLive);
    if (taken.length + this.reserved >= MAX_UNENDED) return undefined;
    this.reserved++;
    return () => void this.reserved--;
  }

  /** `open` is called only if there is room. One that `isUnasked` has its place reserved. */
  add(start: Start, open: (id: string) => LaunchedProgram, isUnasked = false): Session {
    const id = start.name ?? newId();
    const earlier = this.get(id);
    if (earlier && (earlier.program.terminal.isLive || earlier.isInUse))
      throw refusal('nameInUse', { name: id, command: earlier.command });
    if (!isUnasked) this.checkRoom(start.maxSessions ?? LIMITS.maxSessions.default);
    const ended = this.all.filter((session) => !session.program.terminal.isLive && !session.isInUse);
    for (const session of ended.slice(0, -MAX_ENDED)) void this.remove(session, 'ended');
    const session: Session = new Session(
      id,
      open(id),
      start,
      isUnasked,
      this.clock,
      () => void this.remove(session, 'expired'),
    );
    this.sessions.set(keyOfId(id), session);
    this.keptByKey.delete(keyOfId(id));
    this.log?.('opened', { terminal: id });
    if (isUnasked) closeBeforeExit(session.program.terminal);
    if (earlier) {
      const { lastLine } = earlier.program.terminal;
      session.program.transcript.addNotice(
        notice('replacesUnread', id, `${describeEnd(earlier, 'ended')}, after ${quote(lastLine)}`),
      );
      earlier.close(false);
    }
    return session;
  }

  /** It stays a named terminal, so that lists show where it has gone. */
  rename(name: string): string | undefined {
    const session = this.get(name);
    if (!session) return undefined;
    this.sessions.delete(keyOfId(name));
    session.id = `${session.id.slice(0, KEPT_OF_NAME)}-${newId().slice(0, 6)}`;
    this.sessions.set(keyOfId(session.id), session);
    session.program.transcript.addNotice(notice('renamed', name, session.id));
    return session.id;
  }

  /** Ends its program, if that still runs. */
  async remove(session: Session, reason: EndReason, keepsText = true): Promise<void> {
    const key = keyOfId(session.id);
    if (this.sessions.get(key) !== session) return;
    this.sessions.delete(key);
    const whyGone = describeEnd(session, reason);
    setRecent(this.gone, key, whyGone, MAX_REMEMBERED);
    const listed = session.lastDescription(reason === 'expired');
    this.log?.(reason, { terminal: session.id, status: listed.exitCode ?? undefined });
    const { ended, text } = session.close(keepsText);
    if (keepsText)
      this.keptByKey.set(key, {
        listed,
        origin: session.start.origin,
        text,
        unfinished: session.program.transcript.unfinished,
        whyGone,
        until: this.clock.date() + KEPT_MS,
      });
    this.ending.add(text);
    void text.then(() => this.ending.delete(text) && this.kept);
    await ended;
  }

  async removeAll(): Promise<void> {
    await Promise.all([...this.ending, ...this.all.map((session) => this.remove(session, 'closed', false))]);
  }

  private checkRoom(maxSessions: number): void {
    const live = this.all.filter(({ program, isUnasked }) => program.terminal.isLive && !isUnasked);
    if (live.length < maxSessions) return;
    const ids = live
      .filter(({ isNamed }) => isNamed || !this.hidesIds)
      .map(({ id, command }) => `${id} (${command})`);
    const which = ids.length > 0 ? `: ${ids.join(', ')}` : '';
    throw refusal('tooManySessions', { limit: maxSessions, which });
  }
}
