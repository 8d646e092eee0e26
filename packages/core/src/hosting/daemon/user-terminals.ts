import { rmSync } from 'node:fs';
import { hasCode, ShuckError } from '../../errors.js';
import { isInsideShuck } from '../../os/inside.js';
import { neverThere } from '../../refusals.js';
import {
  type Expected,
  type Host,
  keyOfId,
  type ListedTerminal,
  type Query,
  type ViewerHost,
  type ViewerInput,
  type WatchOptions,
} from '../host/host.js';
import type { Scrollback, ScrollbackQuery } from '../host/scrollback.js';
import { HostLeft } from './remote-host.js';
import { dial, type HostSocket } from './socket-client.js';
import { hostSocket, serverSockets, socketFolder } from './socket-folder.js';

/** Every open terminal of this user: the host's, and each stdio server's. It starts nothing. */
export class UserTerminals implements ViewerHost {
  private readonly connections = new Map<string, HostSocket>();
  private isAgent: boolean | undefined;
  private readonly owners = new Map<string, Host>();

  async list(query: Query): Promise<ListedTerminal[]> {
    const lists = (await this.hosts()).map(async ({ host, isTheHost }) => {
      const listed = await host.list(query).catch((error) => {
        const hasLeft = error instanceof HostLeft || hasCode(error, 'NO_SESSION');
        if (!hasLeft) query.onMissing?.(error.message.replace(/\. It will not begin this call.*/, ''));
        if (isTheHost && !hasLeft && !query.onMissing) throw error;
        return [];
      });
      return listed.map((terminal) => ({ terminal, host }));
    });
    const found = (await Promise.all(lists)).flat();
    if ((query.linkKey ?? query.instance) === undefined) this.owners.clear();
    for (const { terminal, host } of found) this.owners.set(keyOfId(terminal.sessionId), host);
    return found.map(({ terminal }) => terminal);
  }

  async watch(id: string, options: WatchOptions): Promise<void> {
    this.owners.delete(keyOfId(id));
    await (await this.ownerOf(id)).watch(id, options);
  }

  async write(id: string, act: ViewerInput): Promise<void> {
    this.isAgent ??= isInsideShuck();
    await (await this.ownerOf(id)).write(id, { ...act, isAgent: this.isAgent });
  }

  async read(id: string, query: Expected & ScrollbackQuery): Promise<Scrollback> {
    return (await this.ownerOf(id)).read(id, query);
  }

  async close(id: string, expected?: Expected): Promise<void> {
    await (await this.ownerOf(id)).close(id, expected);
  }

  /** Of a terminal that is gone, the host may still know what became of it. */
  private async ownerOf(id: string): Promise<Host> {
    let missing: string | undefined;
    const onMissing = (why: string): void => {
      missing = why;
    };
    if (!this.owners.has(keyOfId(id))) await this.list({ onMissing, withGone: true });
    if (missing && !this.owners.has(keyOfId(id))) throw new ShuckError('SPAWN_FAILED', missing);
    const owner =
      this.owners.get(keyOfId(id)) ?? (await this.hosts()).find(({ isTheHost }) => isTheHost)?.host;
    if (!owner) throw neverThere(id);
    return owner;
  }

  private async hosts(): Promise<{ host: Host; isTheHost: boolean }[]> {
    const folder = socketFolder(false);
    const paths = folder ? [hostSocket(folder), ...serverSockets(folder)] : [];
    for (const [path, { host }] of this.connections) if (host.isBroken) this.connections.delete(path);
    const found = await Promise.all(paths.map((path, index) => this.connectTo(path, index === 0)));
    return found.flatMap((host, index) => (host ? [{ host, isTheHost: index === 0 }] : []));
  }

  private async connectTo(path: string, isTheHost: boolean): Promise<Host | undefined> {
    const dialled = this.connections.get(path) ?? (await dial(path));
    // A server that was killed has left its socket behind.
    if (dialled === 'dead' && !isTheHost) rmSync(path, { force: true });
    if (typeof dialled === 'string') return undefined;
    const kept = this.connections.get(path) ?? dialled;
    if (kept !== dialled) dialled.end();
    this.connections.set(path, kept);
    return kept.host;
  }
}
