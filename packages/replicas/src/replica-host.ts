import {
  type CallResult,
  type Expected,
  type Found,
  type Host,
  keyOfId,
  type LazyHost,
  type ListedTerminal,
  type Lookup,
  type Notice,
  notice,
  type Query,
  type Request,
  type RoutingHost,
  refusal,
  type Scrollback,
  type ScrollbackQuery,
  type Unreported,
  type UnreportedQuery,
  type ViewerInput,
  type WatchOptions,
  withNotice,
} from '@shuck/core/internal';
import { allMethods, type Clock, type RemoteHost, sleep, systemClock } from '@shuck/core/sharing';
import { Bus } from './bus.js';
import { cipherOf } from './cipher.js';
import { Names } from './names.js';
import type { Owners } from './owners.js';
import { Peers, ReplicaGone } from './peers.js';
import { SharedApprovals } from './shared-approvals.js';
import { SharedRecords } from './shared-records.js';

/** How long a call waits for Redis to come back before it is refused. */
const PATIENCE_MS = 3000;

interface Options {
  url: string;
  /** Only replicas that have the same one see each other. */
  token: string;
  warn(message: string): void;
  /** Another replica was told to cancel the request with this key. */
  onCancel(key: string): void;
}

/** A terminal runs on the replica that started it, and every other replica passes calls for it on. */
export class ReplicaHost implements RoutingHost {
  readonly approvals: SharedApprovals = new SharedApprovals(async <T>(method: string, params: unknown) => {
    const answers = this.bus.isUp
      ? await this.askAll((host) => host.call<T>(method, params)).catch(() => [])
      : [];
    return answers.map(({ answer }) => answer);
  });
  readonly records: SharedRecords;
  private readonly bus: Bus;
  private names!: Names;
  private here!: Host;
  private peers!: Peers;

  constructor(
    private readonly local: LazyHost,
    private readonly options: Options,
    private readonly clock: Clock = systemClock,
  ) {
    this.bus = new Bus(
      options.url,
      cipherOf(options.token),
      {
        onMessage: (text) => this.peers.receive(text),
        onUp: () => void this.names.renew(),
        warn: options.warn,
      },
      clock,
    );
    this.records = new SharedRecords(this.bus, PATIENCE_MS);
  }

  /** It comes before any other use. */
  async join(): Promise<void> {
    const local = await this.local.get();
    this.names = new Names(this.bus, local, this.options.warn, this.clock);
    this.here = this.names.confirmedHost;
    this.peers = new Peers(
      this.bus,
      {
        ...allMethods(this.here),
        ...this.approvals.methods,
        cancel: async ({ key }: { key: string }) => this.options.onCancel(key),
        forget: async ({ id }: { id: string }) => local.forget?.(id),
        release: ({ id }: { id: string }) => this.names.releaseIfGone(id),
      },
      this.clock,
    );
    await this.bus.start();
  }

  async run(request: Request): Promise<CallResult> {
    if ('id' in request) return this.withOwner(request.id, (host) => host.run(request));
    if (request.type === 'read-file') {
      const file = { outputFile: request.path };
      const holder = (await this.isHere(file)) ? this.here : (await this.whoKnows(file))?.host;
      if (!holder) throw refusal('noSuchFile', { path: request.path });
      return holder.run(request);
    }
    const { name } = request.start;
    if (name) return this.names.whileStarting(name, () => this.startNamed(name, request));
    const served = await this.here.run(request);
    if (served.sessionId) await this.owners.announce(served.sessionId);
    return served;
  }

  /** A list that lacks other replicas' terminals would say that they are gone, so without Redis there is none. */
  async list(query: Query): Promise<ListedTerminal[]> {
    const own = await this.here.list(query);
    if ((query.linkKey ?? query.instance) !== undefined && own.length > 0) return own;
    const others = await this.askAll((host) => host.list(query), query.onMissing);
    return [...own, ...others.flatMap(({ answer }) => answer)].sort((one, other) =>
      one.sessionId.localeCompare(other.sessionId),
    );
  }

  async unreported(query: UnreportedQuery): Promise<Unreported[]> {
    const others = this.bus.isUp ? await this.askAll((host) => host.unreported(query)) : [];
    return [...(await this.here.unreported(query)), ...others.flatMap(({ answer }) => answer)];
  }

  async find(lookup: Lookup): Promise<Found> {
    const own = await this.here.find(lookup);
    return own === 'here' ? own : ((await this.whoKnows(lookup))?.answer ?? own);
  }

  watch(id: string, options: WatchOptions): Promise<void> {
    return this.withOwner(id, (host) => host.watch(id, options));
  }

  write(id: string, act: ViewerInput): Promise<void> {
    return this.withOwner(id, (host) => host.write(id, act));
  }

  read(id: string, query: Expected & ScrollbackQuery): Promise<Scrollback> {
    return this.withOwner(id, (host) => host.read(id, query));
  }

  close(id: string, expected?: Expected): Promise<void> {
    return this.withOwner(id, (host) => host.close(id, expected));
  }

  cancelElsewhere(key: string): void {
    this.askAll((host) => host.call('cancel', { key })).catch(() => {});
  }

  async drain(graceMs: number): Promise<void> {
    const deadline = this.clock.now() + graceMs;
    while (this.peers?.isServing && this.clock.now() < deadline) await sleep(this.clock, 20);
    await this.peers?.cutAll();
  }

  async disconnect(): Promise<void> {
    this.peers?.stop();
    await this.names?.stop();
    this.bus.stop();
  }

  private get owners(): Owners {
    return this.names.owners;
  }

  private async isHere(lookup: Lookup): Promise<boolean> {
    return (await this.here.find(lookup)) === 'here';
  }

  private async startNamed(name: string, request: Request): Promise<CallResult> {
    if (await this.isHere({ sessionId: name })) return this.here.run(request);
    await this.bus.settled(PATIENCE_MS);
    const owner = await this.owners.claim(name);
    const aboutName = owner === this.bus.self ? undefined : await this.takeName(name, owner);
    this.askAll((host) => host.call('forget', { id: name })).catch(() => {});
    return withNotice(await this.here.run(request), aboutName);
  }

  /** A name can be taken from a replica that has ended, or from a program that has. */
  private async takeName(name: string, owner: string): Promise<Notice | undefined> {
    const host = this.peers.hostAt(owner);
    const listed = await host
      .list({ namedOnly: true })
      .catch((error) => (error instanceof ReplicaGone ? undefined : Promise.reject(error)));
    const holder = listed?.find(({ sessionId }) => keyOfId(sessionId) === keyOfId(name));
    if (holder && holder.state !== 'exited') throw refusal('nameInUse', { name, command: holder.command });
    if (holder) await host.close(name);
    // Only the owner knows that it is not about to use the name again.
    if (listed) await host.call('release', { id: name });
    if ((await this.owners.claim(name, listed ? '' : owner)) !== this.bus.self)
      throw refusal('nameInUse', { name, command: 'a program that is starting' });
    if (!listed) return notice('replicaGone', name);
    return holder && notice('replacesUnread', name, `its program ended, with status ${holder.exitCode}`);
  }

  private async withOwner<T>(id: string, act: (host: Host) => Promise<T>): Promise<T> {
    const own = await this.here.find({ sessionId: id });
    if (own === 'here') return act(this.here);
    if (!this.bus.isUp) await this.bus.settled(PATIENCE_MS);
    // The owner is asked for each time: a name may have passed on, and input that was sent can never be sent again.
    let owner = await this.owners.lookUp(id);
    if (!owner) owner = await this.bus.settled(PATIENCE_MS).then(() => this.owners.lookUp(id));
    if (owner && owner !== this.bus.self) return act(this.peers.hostAt(owner));
    // Whoever had it last knows what became of it.
    const witness = own === 'gone' ? this.here : (await this.whoKnows({ sessionId: id }))?.host;
    if (!witness)
      throw refusal('noSession', { id, why: 'if it was ever open, it has ended with its replica' });
    return act(witness);
  }

  private async whoKnows(lookup: Lookup): Promise<{ host: Host; answer: Found } | undefined> {
    const answers = await this.askAll((host) => host.find(lookup));
    return answers.find(({ answer }) => answer === 'here') ?? answers.find(({ answer }) => answer === 'gone');
  }

  /** A replica that ends meanwhile has nothing to say. */
  private async askAll<T>(
    ask: (host: RemoteHost) => Promise<T>,
    onMissing?: Query['onMissing'],
  ): Promise<{ host: RemoteHost; answer: T }[]> {
    await this.bus.settled(PATIENCE_MS);
    const answers = (await this.bus.others()).map(async (replica) => {
      const host = this.peers.hostAt(replica);
      return ask(host).then(
        (answer) => [{ host, answer }],
        (error) => {
          if (!(error instanceof ReplicaGone)) throw error;
          if (error.isSilent) onMissing?.('A replica has not answered');
          return [];
        },
      );
    });
    return (await Promise.all(answers)).flat();
  }
}
