import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallResult,
  type Host,
  isOutputFile,
  keyOfId,
  type ListedTerminal,
  type Local,
  loadSharing,
  nameInUse,
  noSession,
  noSuchFile,
  type Query,
  type RemoteHost,
  type Request,
  type RoutingHost,
  type ViewerInput,
  type WatchOptions,
} from '@shuck/core/internal';
import type { Bus } from './bus.js';
import { Owners } from './owners.js';
import { Peers, ReplicaGone } from './peers.js';

/** How long a call waits for Redis to come back before it is refused. */
const PATIENCE_MS = 3000;

type LocalHost = Awaited<ReturnType<Local['get']>>;

/** A terminal runs on the replica that started it, and every other replica passes calls for it on. */
export class ReplicaHost implements RoutingHost {
  private readonly owners: Owners;
  private here!: LocalHost;
  private peers!: Peers;

  constructor(
    private readonly local: Local,
    private readonly bus: Bus,
  ) {
    this.owners = new Owners(bus);
  }

  async join(onCancel: (key: string) => void): Promise<void> {
    const sharing = await loadSharing();
    this.here = await this.local.get();
    this.here.registry.onRemoved((id) => void this.owners.release(id));
    this.peers = new Peers(this.bus, sharing, {
      ...sharing.allMethods(this.here),
      cancel: async ({ key }: { key: string }) => onCancel(key),
      has: async ({ id, file }: { id?: string; file?: string }) =>
        file ? isOutputFile(file) : this.here.registry.knows(id ?? ''),
    });
    await this.bus.start(
      (text) => this.peers.receive(text),
      () => this.owners.renew(),
    );
  }

  async run(request: Request): Promise<CallResult> {
    const { sessionId, outputFile, name } = request.call;
    if (sessionId) return this.withOwner(sessionId, (host) => host.run(request));
    if (outputFile && !isOutputFile(outputFile)) {
      const holder = await this.whoHas({ file: outputFile });
      if (!holder) throw noSuchFile(outputFile);
      return holder.run(request);
    }
    if (name) return this.startNamed(name, request);
    const served = await this.here.run(request);
    if (served.sessionId) await this.owners.announce(served.sessionId);
    return served;
  }

  /** A list that lacks other replicas' terminals would say that they are gone, so without Redis there is none. */
  async list(query: Query): Promise<ListedTerminal[]> {
    const own = await this.here.list(query);
    if (query.linkKey !== undefined && own.length > 0) return own;
    const others = await this.askAll((host) => host.list(query));
    return [...own, ...others.flatMap(({ answer }) => answer)].sort((one, other) =>
      one.sessionId.localeCompare(other.sessionId),
    );
  }

  watch(id: string, options: WatchOptions): Promise<void> {
    return this.withOwner(id, (host) => host.watch(id, options));
  }

  write(id: string, act: ViewerInput): Promise<void> {
    return this.withOwner(id, (host) => host.write(id, act));
  }

  close(id: string): Promise<void> {
    return this.withOwner(id, (host) => host.close(id));
  }

  cancelElsewhere(key: string): void {
    this.askAll((host) => host.call('cancel', { key })).catch(() => {});
  }

  async drain(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs;
    while (this.peers?.isServing && performance.now() < deadline) await sleep(20);
  }

  async disconnect(): Promise<void> {
    this.owners.stop();
    this.peers?.stop();
    // Redis answers in order, so the names have been released once this has come back.
    if (this.bus.isUp) await this.bus.command('PING').catch(() => {});
    this.bus.stop();
  }

  private async startNamed(name: string, request: Request): Promise<CallResult> {
    if (this.here.registry.get(name)) return this.here.run(request);
    await this.bus.settled(PATIENCE_MS);
    const owner = await this.owners.claim(name);
    const remark = owner === this.bus.self ? undefined : await this.takeName(name, owner);
    try {
      const served = await this.here.run(request);
      return remark ? { ...served, note: [remark, served.note].filter(Boolean).join('\n') } : served;
    } finally {
      if (!this.here.registry.get(name)) void this.owners.release(name);
    }
  }

  /** A name can be taken from a replica that has ended, or from a program that has. */
  private async takeName(name: string, owner: string): Promise<string | undefined> {
    const host = this.peers.hostAt(owner);
    const listed = await host
      .list({ namedOnly: true })
      .catch((error) => (error instanceof ReplicaGone ? undefined : Promise.reject(error)));
    const holder = listed?.find(({ sessionId }) => keyOfId(sessionId) === keyOfId(name));
    if (listed && holder?.state !== 'exited')
      throw nameInUse(name, holder?.command ?? 'a program that is starting');
    if (holder) await host.close(name);
    if ((await this.owners.claim(name, owner)) !== this.bus.self)
      throw nameInUse(name, 'a program that is starting');
    return (
      holder &&
      `This replaces an earlier ${JSON.stringify(name)} that nobody had read: its program ended, with status ${holder.exitCode}.`
    );
  }

  private async withOwner<T>(id: string, act: (host: Host) => Promise<T>): Promise<T> {
    if (this.here.registry.get(id)) return act(this.here);
    if (!this.bus.isUp) await this.bus.settled(PATIENCE_MS);
    // The owner is asked for each time: a name may have passed on, and input that was sent can never be sent again.
    let owner = await this.owners.lookUp(id);
    if (!owner) owner = await this.bus.settled(PATIENCE_MS).then(() => this.owners.lookUp(id));
    if (owner && owner !== this.bus.self) return act(this.peers.hostAt(owner));
    // Whoever had it last knows what became of it.
    const witness = this.here.registry.knows(id) ? this.here : await this.whoHas({ id });
    if (!witness) throw noSession(id, 'there never was one, or its replica has ended');
    return act(witness);
  }

  private async whoHas(what: { id: string } | { file: string }): Promise<RemoteHost | undefined> {
    return (await this.askAll((host) => host.call<boolean>('has', what))).find(({ answer }) => answer)?.host;
  }

  /** A replica that ends meanwhile has nothing to say. */
  private async askAll<T>(ask: (host: RemoteHost) => Promise<T>): Promise<{ host: RemoteHost; answer: T }[]> {
    await this.bus.settled(PATIENCE_MS);
    const answers = (await this.bus.others()).map(async (replica) => {
      const host = this.peers.hostAt(replica);
      return ask(host).then(
        (answer) => [{ host, answer }],
        (error) => (error instanceof ReplicaGone ? [] : Promise.reject(error)),
      );
    });
    return (await Promise.all(answers)).flat();
  }
}
