import { statusOf } from '../call/conclude.js';
import type { Call } from '../call/options.js';
import { quote, ShuckError } from '../errors.js';
import { isWithin, type Reach } from '../policy/access-scope.js';
import { keyOfId, type Start } from './host.js';
import { nameInUse, neverThere, noSession } from './refusals.js';
import { Entry, type Session } from './session.js';

/** Terminals whose program has ended, kept so that a later call can learn how. */
const MAX_ENDED = 64;
const MAX_REMEMBERED = 1024;
const ID_LENGTH = 16;
const ID_LETTERS = 'abcdefghijkmnpqrstuvwxyz23456789';

/** 80 random bits. */
const newId = (): string =>
  Array.from(
    crypto.getRandomValues(new Uint8Array(ID_LENGTH)),
    (byte) => ID_LETTERS[byte % ID_LETTERS.length],
  ).join('');

type Fate = 'ended' | 'expired' | 'closed';

function fateOf({ session: { terminal } }: Entry, fate: Fate): string {
  if (fate === 'expired') return 'it expired, having been idle for too long';
  return fate === 'ended' && terminal.exit
    ? `its program ended, with status ${statusOf(terminal.exit).exitCode}`
    : 'it was closed';
}

/** The terminals that stay open between calls, by id, and what became of those that have gone. */
export class Registry {
  private readonly entries = new Map<string, Entry>();
  private readonly gone = new Map<string, string>();
  private readonly ending = new Set<Promise<void>>();
  private readonly listeners = new Set<(id: string) => void>();

  constructor(private readonly hidesIds: boolean) {}

  get all(): Entry[] {
    return [...this.entries.values()];
  }

  /** Calls back with the id of each terminal that goes. */
  onRemoved(listener: (id: string) => void): void {
    this.listeners.add(listener);
  }

  get(id: string): Entry | undefined {
    return this.entries.get(keyOfId(id));
  }

  /** Whether it is open here, or was. */
  knows(id: string): boolean {
    return this.entries.has(keyOfId(id)) || this.gone.has(keyOfId(id));
  }

  find(id: string, reach: Reach = {}): Entry {
    const entry = this.get(id);
    const fate = this.gone.get(keyOfId(id));
    if (!entry) throw fate ? noSession(id, fate) : neverThere(id);
    if (isWithin(reach, entry.start.origin)) return entry;
    const cause = 'its program, environment or sandbox is not one that this caller may start';
    throw new ShuckError('NOT_ALLOWED', `Using the terminal ${quote(id)} is not allowed: ${cause}`);
  }

  /** `open` is called only if there is room. */
  add(call: Call, start: Start, open: (id: string) => Session): Entry {
    const id = call.name ?? newId();
    const earlier = this.get(id);
    if (earlier && (earlier.session.terminal.isLive || earlier.isInUse)) throw nameInUse(id, earlier.command);
    this.checkRoom(start.maxSessions ?? 64);
    const ended = this.all.filter((entry) => !entry.session.terminal.isLive && !entry.isInUse);
    for (const entry of ended.slice(0, -MAX_ENDED)) void this.remove(entry, 'ended');
    const entry: Entry = new Entry(id, open(id), start, call, () => void this.remove(entry, 'expired'));
    this.entries.set(keyOfId(id), entry);
    if (earlier) {
      const { lastLine } = earlier.session.terminal;
      entry.session.transcript.remark(
        `This replaces an earlier ${quote(id)} that nobody had read: ${fateOf(earlier, 'ended')}, after ${quote(lastLine)}.`,
      );
      void earlier.close();
    }
    return entry;
  }

  /** Ends its program, if that still runs. */
  async remove(entry: Entry, fate: Fate): Promise<void> {
    const key = keyOfId(entry.id);
    if (this.entries.get(key) !== entry) return;
    this.entries.delete(key);
    this.gone.delete(key);
    this.gone.set(key, fateOf(entry, fate));
    for (const oldest of [...this.gone.keys()].slice(0, -MAX_REMEMBERED)) this.gone.delete(oldest);
    for (const listener of this.listeners) listener(entry.id);
    const ending = entry.close();
    this.ending.add(ending);
    await ending;
    this.ending.delete(ending);
  }

  async removeAll(): Promise<void> {
    await Promise.all([...this.ending, ...this.all.map((entry) => this.remove(entry, 'closed'))]);
  }

  private checkRoom(maxSessions: number): void {
    const live = this.all.filter(({ session }) => session.terminal.isLive);
    if (live.length < maxSessions) return;
    const ids = live
      .filter(({ isNamed }) => isNamed || !this.hidesIds)
      .map(({ id, command }) => `${id} (${command})`);
    const which = ids.length > 0 ? `: ${ids.join(', ')}` : '';
    const cure = 'Close one with its sessionId and keepOpen false, or run without keepOpen';
    throw new ShuckError(
      'LIMIT_REACHED',
      `The limit of ${maxSessions} open terminals is reached${which}. ${cure}`,
    );
  }
}
