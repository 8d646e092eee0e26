import { basename, resolve } from 'node:path';
import type { Call } from '../call/options.js';
import { quote, ShuckError } from '../errors.js';
import { interrupts } from '../input/keys.js';
import type { Transcript } from '../output/transcript.js';
import type { Terminal } from '../terminal/terminal.js';
import type { Limits } from '../types.js';
import { Slots } from './slots.js';

const MAX_WAITING_CALLS = 32;
/** Terminals whose program has ended, kept so that a later call can learn how. */
const MAX_ENDED = 64;

/** A terminal, and its caller's view of it. */
export interface Session {
  terminal: Terminal;
  transcript: Transcript;
  isShell: boolean;
}

export async function closeSession({ terminal, transcript }: Session): Promise<void> {
  transcript.discard();
  await terminal.close();
}

interface Entry {
  session: Session;
  /** Makes the call whose turn it is return. */
  giveWay?: AbortController;
  command: string;
  startedWith: Pick<Call, 'cwd' | 'env'>;
  turns: Slots;
  expiry?: NodeJS.Timeout;
}

/** A later call may repeat how the program was started, but cannot change it. */
function checkSameProgram({ command, startedWith }: Entry, call: Call): void {
  const refusal = (cause: string): ShuckError =>
    new ShuckError('INVALID_OPTION', `${cause}, or leave out sessionId to start another`);
  if (basename(command) !== basename(call.command))
    throw refusal(`That terminal runs ${quote(command)}, not ${quote(call.command)}. Send the same command`);
  const moves = call.cwd !== undefined && resolve(call.cwd) !== resolve(startedWith.cwd ?? '.');
  const sets = Object.entries(call.env ?? {}).some(([name, value]) => startedWith.env?.[name] !== value);
  if (moves || sets)
    throw refusal(`${moves ? 'cwd' : 'env'} cannot change once a program runs. Type the change as input`);
}

/** The terminals that stay open between calls. */
export class Registry {
  private readonly entries = new Map<string, Entry>();
  private readonly ending = new Set<Promise<void>>();
  private readonly maxSessions: number;
  private readonly idleTimeoutMs: number;

  constructor(private readonly limits: Limits) {
    this.maxSessions = limits.maxSessions ?? 64;
    this.idleTimeoutMs = limits.idleTimeoutMs ?? 30 * 60 * 1000;
  }

  /** `open` is called only if there is room. */
  add({ command, cwd, env }: Call, open: () => Session): string {
    const live = [...this.entries].filter(([, { session }]) => session.terminal.isLive);
    if (live.length >= this.maxSessions) {
      const ids = live.map(([id, entry]) => `${id} (${entry.command})`).join(', ');
      const which = this.limits.hideSessionIds || !ids ? '' : `: ${ids}`;
      const cure = 'Close one with its sessionId and keepOpen false, or run without keepOpen';
      throw new ShuckError(
        'LIMIT_REACHED',
        `The limit of ${this.maxSessions} open terminals is reached${which}. ${cure}`,
      );
    }
    const ended = [...this.entries].filter(
      ([, { session, turns }]) => !session.terminal.isLive && turns.idle,
    );
    for (const [id] of ended.slice(0, -MAX_ENDED)) void this.remove(id);
    const id = crypto.randomUUID();
    const turns = new Slots(1, MAX_WAITING_CALLS, 'Another call is using this terminal');
    this.entries.set(id, { session: open(), command, startedWith: { cwd, env }, turns });
    return id;
  }

  /** Runs `work` once the terminal is free. */
  async use<T>(
    id: string,
    call: Call,
    work: (session: Session, giveWay: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const entry = this.find(id);
    checkSameProgram(entry, call);
    clearTimeout(entry.expiry);
    const [key] = call.keys;
    const isInterrupt = key !== undefined && interrupts(key) && call.input === undefined;
    if (isInterrupt) entry.giveWay?.abort();
    const takeTurn = (): Promise<T> => {
      entry.giveWay = new AbortController();
      return work(this.find(id).session, entry.giveWay.signal);
    };
    try {
      return await entry.turns.use(call, takeTurn, isInterrupt);
    } finally {
      if (entry.turns.idle && this.entries.has(id)) {
        entry.expiry = setTimeout(() => this.remove(id), this.idleTimeoutMs).unref();
      }
    }
  }

  /** Ends its program, if that still runs. */
  async remove(id: string): Promise<void> {
    const entry = this.entries.get(id);
    if (!entry) return;
    this.entries.delete(id);
    clearTimeout(entry.expiry);
    const ending = closeSession(entry.session);
    this.ending.add(ending);
    await ending;
    this.ending.delete(ending);
  }

  async removeAll(): Promise<void> {
    await Promise.all([...this.ending, ...[...this.entries.keys()].map((id) => this.remove(id))]);
  }

  private find(id: string): Entry {
    const entry = this.entries.get(id);
    if (entry) return entry;
    throw new ShuckError(
      'NO_SESSION',
      `No open terminal has the sessionId ${quote(id)}: it ended, expired, or belongs to another server. ` +
        'To start again, send the command with keepOpen true and no sessionId',
    );
  }
}
