import { keyOfId } from '@shuck/core/internal';
import type { Bus } from './bus.js';

const LIFETIME_MS = 12_000;

/** Takes each key that is free, is this replica's, or belongs to the one in ARGV[3]. Gives the owner of each. */
const CLAIM = `local owners = {}
for at, key in ipairs(KEYS) do
  owners[at] = redis.call('GET', key)
  if not owners[at] or owners[at] == ARGV[1] or owners[at] == ARGV[3] then
    redis.call('SET', key, ARGV[1], 'PX', ARGV[2])
    owners[at] = ARGV[1]
  end
end
return owners`;
const RELEASE = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

/** Which replica has which terminal. A key expires by itself unless its replica goes on renewing it. */
export class Owners {
  private readonly mine = new Set<string>();

  constructor(private readonly bus: Bus) {}

  /** The ids that this replica renews. */
  get claimed(): string[] {
    return [...this.mine];
  }

  /** Gives the owner, which is this replica if the claim held. `from` is an owner that is known to have ended. */
  async claim(id: string, from = ''): Promise<string> {
    const [owner = ''] = await this.claimAll([id], from);
    if (owner === this.bus.self) this.mine.add(keyOfId(id));
    return owner;
  }

  /** For an id that nobody else can have. If Redis is down, it is told later. */
  async announce(id: string): Promise<void> {
    this.mine.add(keyOfId(id));
    if (this.bus.isUp) await this.claim(id).catch(() => {});
  }

  release(id: string): Promise<unknown> {
    const key = this.keyOf(id);
    this.mine.delete(keyOfId(id));
    return this.bus.command('EVAL', RELEASE, '1', key, this.bus.self).catch(() => {});
  }

  async lookUp(id: string): Promise<string | undefined> {
    return (await this.bus.command<string | null>('GET', this.keyOf(id))) ?? undefined;
  }

  /** Gives the ids that have passed to another replica. */
  async renew(): Promise<string[]> {
    const ids = this.claimed;
    const owners = ids.length > 0 ? await this.claimAll(ids, '') : [];
    return ids.filter((id, at) => owners[at] !== this.bus.self && this.mine.delete(id));
  }

  private claimAll(ids: string[], from: string): Promise<string[]> {
    const keys = ids.map((id) => this.keyOf(id));
    return this.bus.command('EVAL', CLAIM, `${keys.length}`, ...keys, this.bus.self, `${LIFETIME_MS}`, from);
  }

  private keyOf(id: string): string {
    return this.bus.keyOf(keyOfId(id));
  }
}
