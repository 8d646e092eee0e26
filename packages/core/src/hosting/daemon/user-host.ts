/**
 * Named terminals live in one process of the user's, host-process.ts, so that they outlive their callers. This file is the
 * way there. A call crosses the socket in the messages of protocol.ts, from a remote-host.ts to a responder.ts.
 */

import { sleep, systemClock } from '../../clock.js';
import type { CallResult } from '../../engine/call/call.js';
import { ShuckError } from '../../errors.js';
import type { Unreported } from '../../notices.js';
import { TAG_VARIABLE } from '../../os/device.js';
import { refusal } from '../../refusals.js';
import { isOutputFile } from '../../storage/output-file.js';
import type {
  Expected,
  Found,
  Host,
  LazyHost,
  ListedTerminal,
  Lookup,
  Query,
  RoutingHost,
  UnreportedQuery,
  ViewerInput,
  WatchOptions,
} from '../host/host.js';
import { COMMAND_CALLER } from '../host/host.js';
import type { Request } from '../host/requests.js';
import type { Scrollback, ScrollbackQuery } from '../host/scrollback.js';
import { HostLeft } from './remote-host.js';
import type { Dialled, HostSocket } from './socket-client.js';
import { hostSocket, ownServerSocket, socketFolder } from './socket-folder.js';
import type { SocketServer } from './socket-server.js';

const START_LIMIT_MS = 15_000;
/** A host that was started while another was leaving has given up by then. */
const RESTART_MS = 1500;
const POLL_MS = 10;

const WHY_NO_HOST = {
  absent: 'no host is running. If it was open, it has ended with its host or before that',
  dead: 'the host that kept named terminals was killed, and they ended with it',
};

/** Named terminals go to the user's host, behind its socket. All others stay in this process. */
export class UserHost implements RoutingHost {
  private connection: HostSocket | undefined;
  private dialling: Promise<Dialled> | undefined;
  private ownSocket: Promise<SocketServer | undefined> | undefined;

  /** One that `showsUnnamed` lets its user watch the terminals of this process too. */
  constructor(
    private readonly local: LazyHost,
    private readonly showsUnnamed = false,
  ) {}

  async run(request: Request): Promise<CallResult> {
    if ('id' in request) return this.withOwner(request.id, (host) => host.run(request));
    if (request.type === 'read-file') {
      const { path } = request;
      const refuse = (): Promise<never> => Promise.reject(refusal('noSuchFile', { path }));
      return isOutputFile(path)
        ? (await this.local.get()).run(request)
        : this.remotely((host) => host.run(request), refuse);
    }
    const { start, call } = request;
    if (start.name || (start.mayOutliveCaller && (await this.canBeStarted()))) {
      // With the tag of a terminal that its caller runs in, it would be ended as one of that terminal's processes.
      const { [TAG_VARIABLE]: _tag, ...env } = start.launch.env;
      const launch = { ...start.launch, env, umask: process.umask() };
      return this.remotely((host) => host.run({ ...request, start: { ...start, launch } }), undefined);
    }
    const local = this.local.loaded ?? (await this.local.get());
    if ((start.keepOpen || call.owner?.policies.length) && this.showsUnnamed) await this.openOwnSocket(local);
    return local.run(
      start.mayOutliveCaller ? { ...request, start: { ...start, endsWithCall: true } } : request,
    );
  }

  async list(query: Query): Promise<ListedTerminal[]> {
    const named = await this.remotely(
      (host) => host.list(query),
      async () => [],
    );
    return [...named, ...((await this.local.loaded?.list(query)) ?? [])];
  }

  /** All of a user's commands are one caller, so only a command has to ask a host that it has not used itself. */
  async unreported(query: UnreportedQuery): Promise<Unreported[]> {
    const mayHaveNamed = this.connection !== undefined || query.caller === COMMAND_CALLER;
    const named = mayHaveNamed
      ? await this.remotely(
          (host) => host.unreported(query),
          async () => [],
        )
      : [];
    return [...named, ...((await this.local.loaded?.unreported(query)) ?? [])];
  }

  async find(lookup: Lookup): Promise<Found> {
    const own = (await this.local.loaded?.find(lookup)) ?? 'unknown';
    return own === 'unknown'
      ? this.remotely(
          (host) => host.find(lookup),
          async () => own,
        )
      : own;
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

  async disconnect(): Promise<void> {
    this.connection?.end();
    await (await this.ownSocket)?.close();
  }

  /** A command that has asked for no named terminal runs without a host too. */
  private canBeStarted(): Promise<boolean> {
    return this.remotely(async () => true, undefined).catch(() => false);
  }

  private async withOwner<T>(id: string, act: (host: Host) => Promise<T>): Promise<T> {
    const { loaded } = this.local;
    if (loaded && (await loaded.find({ sessionId: id })) !== 'unknown') return act(loaded);
    return this.remotely(act, (why) => Promise.reject(refusal('noSession', { id, why: WHY_NO_HOST[why] })));
  }

  /** Without `ifNoHost`, a host is started. */
  private async remotely<T>(
    act: (host: Host) => Promise<T>,
    ifNoHost: ((why: 'absent' | 'dead') => Promise<T>) | undefined,
  ): Promise<T> {
    for (;;) {
      const dialled = await this.dial(!ifNoHost);
      if (typeof dialled === 'string' && ifNoHost) return ifNoHost(dialled);
      try {
        return await act((typeof dialled === 'string' ? await this.startHost() : dialled).host);
      } catch (error) {
        if (!(error instanceof HostLeft)) throw error;
      }
    }
  }

  private async dial(makesFolder: boolean): Promise<Dialled> {
    if (this.connection && !this.connection.host.isBroken) return this.connection;
    const folder = socketFolder(makesFolder);
    if (!folder) return 'absent';
    this.dialling ??= import('./socket-client.js')
      .then(({ dial }) => dial(hostSocket(folder)))
      .finally(() => {
        this.dialling = undefined;
      });
    const dialled = await this.dialling;
    if (typeof dialled !== 'string') this.connection = dialled;
    return dialled;
  }

  private async startHost(): Promise<HostSocket> {
    const { startHost } = await import('./host-process.js');
    const deadline = performance.now() + START_LIMIT_MS;
    for (
      let restartAt = 0, pause = RESTART_MS;
      performance.now() < deadline;
      await sleep(systemClock, POLL_MS)
    ) {
      if (performance.now() >= restartAt) {
        startHost();
        restartAt = performance.now() + pause;
        pause *= 2;
      }
      const dialled = await this.dial(true);
      if (typeof dialled !== 'string') return dialled;
    }
    throw new ShuckError(
      'SPAWN_FAILED',
      `shuck's host did not start. Check that ${socketFolder(true)} can hold a socket and a lock, or set SHUCK_HOME`,
    );
  }

  /** A folder that cannot hold it only means that no person can watch, which must not cost the call. */
  private openOwnSocket(local: Host): Promise<unknown> {
    this.ownSocket ??= Promise.all([import('./socket-server.js'), import('./responder.js')])
      .then(([{ serveSocket }, { viewerMethods }]) =>
        serveSocket(
          ownServerSocket(socketFolder(true)),
          viewerMethods(local),
          () => 'That server belongs to another version of shuck',
        ),
      )
      .catch(() => undefined);
    return this.ownSocket;
  }
}
