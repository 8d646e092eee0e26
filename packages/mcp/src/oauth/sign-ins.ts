/** Which codes and tokens have been spent, and which sign-ins have been ended. All else travels sealed. */
import { ServerError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { SignIn } from '@shuck/web';
import type { Log } from '../log.js';

/** Users keep these records, so every later release has to read each format that one has written. */
export const SIGN_IN_FORMAT = 1;
const LIFETIME_MS = 30 * 24 * 60 * 60 * 1000;
/** A day more than a refresh token lives. */
export const REMEMBERED_MS: number = LIFETIME_MS + 24 * 60 * 60 * 1000;

export interface SignInRecord extends SignIn {
  /** That of the latest code or refresh token that was spent. */
  step: number;
}

export interface SignInStore {
  /** Says whether this step was still to be spent, in a sign-in that has not ended. */
  spend(record: SignInRecord): Promise<boolean>;
  /** Says whether it had not ended before. */
  end(id: string): Promise<boolean>;
  hasEnded(id: string): Promise<boolean>;
  read(id: string): Promise<SignInRecord | undefined>;
  all(): Promise<SignInRecord[]>;
}

/** Throws for one that is damaged or of a later format, since to pass over it would revive what it has spent. */
export function recordIn(text: string): SignInRecord {
  const { format, ...record } = JSON.parse(text);
  if (format !== SIGN_IN_FORMAT) throw new Error('A sign-in was stored by a later version of shuck');
  return record;
}

/** This server's own files, and the Redis that it may share. Whatever one of them knows to be spent is so. */
export class SignIns {
  constructor(
    /** The one that may be out of reach comes first, so that its failure changes nothing. */
    private readonly stores: SignInStore[],
    private readonly log: Log,
  ) {}

  spend(record: SignInRecord): Promise<boolean> {
    return this.orFail(async () => {
      for (const store of this.stores) if (!(await store.spend(record))) return false;
      return true;
    });
  }

  /** `outcome` is the log's word for why. */
  async end(id: string, outcome: string, name?: string): Promise<void> {
    const client = name ?? (await this.read(id))?.name;
    const ended = await this.inEach((store) => store.end(id));
    if (ended.includes(true)) this.log('sign-in', { client, outcome });
  }

  /** A store that cannot say does not keep a client out. */
  async hasEnded(id: string): Promise<boolean> {
    const told = await Promise.all(this.stores.map((store) => store.hasEnded(id).catch(() => false)));
    return told.includes(true);
  }

  async read(id: string): Promise<SignInRecord | undefined> {
    const records = await this.inEach((store) => store.read(id));
    return records.filter((record) => record !== undefined).sort((one, other) => other.step - one.step)[0];
  }

  /** Those that still work, with the latest first. */
  async list(): Promise<SignIn[]> {
    const records = (await this.inEach((store) => store.all()))
      .flat()
      .sort((one, other) => one.step - other.step);
    const latest = [...new Map(records.map(({ step, ...signIn }) => [signIn.id, signIn])).values()];
    const fresh = latest.filter(({ renewedAt }) => Date.now() - renewedAt < LIFETIME_MS);
    const ended = await Promise.all(fresh.map(({ id }) => this.hasEnded(id)));
    return fresh.filter((_, at) => !ended[at]).sort((one, other) => other.renewedAt - one.renewedAt);
  }

  private inEach<T>(work: (store: SignInStore) => Promise<T>): Promise<T[]> {
    return this.orFail(async () => {
      const results: T[] = [];
      for (const store of this.stores) results.push(await work(store));
      return results;
    });
  }

  /** A client gives its sign-in up at invalid_grant, so a failure must not look like one. */
  private orFail<T>(work: () => Promise<T>): Promise<T> {
    return work().catch((error: Error) => {
      this.log('warning', { message: `The sign-ins cannot be read or written: ${error.message}` });
      throw new ServerError(
        "The sign-ins cannot be read or written now, and the server's log says why. Try again",
      );
    });
  }
}
