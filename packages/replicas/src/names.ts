import { type Host, keyOfId, type Request, refusal } from '@shuck/core/internal';
import { type Clock, every } from '@shuck/core/sharing';
import type { Bus } from './bus.js';
import { Owners } from './owners.js';
import { SILENCE_MS } from './peers.js';

const RENEW_MS = 1000;
/** No other replica takes a name from one that has been silent for less than this. */
const TRUSTED_MS = SILENCE_MS - 500;

/** Keeps this replica's claims in step with its terminals: it renews them, frees them, and gives up a name that it has lost. */
export class Names {
  readonly owners: Owners;
  /** The names whose first call is under way here, so that they may not be open yet. */
  private readonly starting = new Set<{ key: string }>();
  private readonly stopTicks: () => void;
  private renewing: Promise<void> | undefined;
  private renewedAt: number;
  private tickedAt: number;
  private wokeAt = -Infinity;

  constructor(
    private readonly bus: Bus,
    private readonly local: Host,
    private readonly warn: (message: string) => void,
    private readonly clock: Clock,
  ) {
    this.owners = new Owners(bus);
    this.renewedAt = clock.now();
    this.tickedAt = clock.now();
    this.stopTicks = every(clock, RENEW_MS, () => void this.tick());
  }

  /** The local host, but that it acts on a name only once that is known to be still this replica's. */
  get confirmedHost(): Host {
    const { local } = this;
    const confirming =
      <Values extends unknown[], Result>(act: (...values: Values) => Promise<Result>) =>
      async (...values: Values): Promise<Result> => {
        await this.confirm();
        return act.apply(local, values);
      };
    return {
      run: confirming(async (request: Request) => {
        const name = request.type === 'start' && request.start.name;
        if (name && !this.owners.claimed.includes(keyOfId(name)))
          throw refusal('nameInUse', { name, command: 'a program that is starting' });
        return local.run(request);
      }),
      list: confirming(local.list),
      unreported: confirming(local.unreported),
      find: confirming(local.find),
      watch: confirming(local.watch),
      write: confirming(local.write),
      read: confirming(local.read),
      close: confirming(local.close),
    };
  }

  async whileStarting<T>(name: string, work: () => Promise<T>): Promise<T> {
    const start = { key: keyOfId(name) };
    this.starting.add(start);
    return work().finally(() => this.starting.delete(start));
  }

  async releaseIfGone(id: string): Promise<void> {
    const isOpen = (await this.local.find({ sessionId: id })) === 'here';
    if (!isOpen && ![...this.starting].some(({ key }) => key === keyOfId(id))) await this.owners.release(id);
  }

  /** It never fails. */
  renew(): Promise<void> {
    this.renewing ??= this.renewNow()
      .catch(() => {})
      .finally(() => {
        this.renewing = undefined;
      });
    return this.renewing;
  }

  async stop(): Promise<void> {
    this.stopTicks();
    if (this.bus.isUp) await Promise.all(this.owners.claimed.map((id) => this.owners.release(id)));
  }

  private async renewNow(): Promise<void> {
    const askedAt = this.clock.now();
    if (!this.bus.isUp) return;
    for (const name of await this.owners.renew()) {
      const id = this.local.giveUpName?.(name);
      if (!id) continue;
      this.warn(
        `Another replica took the name ${name} while this one was away. Its terminal here is now ${id}`,
      );
      await this.owners.announce(id);
    }
    this.renewedAt = askedAt;
  }

  /** Without Redis the terminals here go on under their names, since nothing could say otherwise. */
  private async confirm(): Promise<void> {
    const isStale = (): boolean => this.clock.now() - this.renewedAt >= TRUSTED_MS;
    if (!isStale() || this.owners.claimed.length === 0) return;
    this.notePause();
    await this.bus.upWithin(this.wokeAt + TRUSTED_MS - this.clock.now());
    // One that was under way may have asked before the pause.
    const earlier = this.renewing;
    await this.renew();
    if (earlier && isStale() && this.clock.now() - this.wokeAt < TRUSTED_MS) await this.renew();
  }

  private notePause(): void {
    const now = this.clock.now();
    if (now - this.tickedAt >= TRUSTED_MS) this.wokeAt = now;
    this.tickedAt = now;
  }

  private async tick(): Promise<void> {
    this.notePause();
    await Promise.all([this.renew(), ...this.owners.claimed.map((id) => this.releaseIfGone(id))]);
  }
}
