import type { WebSocket } from '@fastify/websocket';
import { keyOfId } from '@shuck/core/internal';
import { listRecordings, type Peer, type RecordedEvent, readRecording } from '@shuck/core/sharing';
import pLimit from 'p-limit';
import { type Access, listFor, signIn } from './access.js';
import { approvalsNow, OWNERS_QUERIES } from './owner.js';
import { PacedSender, RECEIPT_AFTER } from './paced-sender.js';
import { parseAction, parseMessage, parseScrollbackQuery, unknownMessage } from './parse.js';
import { type FromPage, HEARTBEAT_MS, type Listed, type Target, type Welcome } from './protocol.js';

const HELLO_LIMIT_MS = 5000;
const LIST_MS = 1000;
const PING_MS = 20_000;
const MAX_WAITING_MESSAGES = 1000;
const MAX_QUERIES = 8;
const FIRST_RECORDINGS = 200;

const messageOf = (error: unknown): string =>
  error instanceof SyntaxError ? 'The message is not JSON' : (error as Error).message;

/** One open page. */
export class ViewerConnection {
  private readonly viewer = crypto.randomUUID();
  private readonly sender: PacedSender;
  private readonly timers: NodeJS.Timeout[];
  /** What its keys have opened. */
  private welcome: Welcome | undefined;
  private listed: Listed[] = [];
  private listing: Promise<void> | undefined;
  /** The one watch or replay that is going on. Only a terminal that is being watched can be typed at. */
  private current: { stop: AbortController; target?: Required<Target> } | undefined;
  private readonly messages = pLimit(1);
  private queries = 0;
  /** A search may read 256 MiB, so a page has one at a time. */
  private readonly searches = pLimit(1);
  private isAlive = true;
  private mostRecordings = FIRST_RECORDINGS;

  constructor(
    private readonly socket: WebSocket,
    private readonly access: Access,
    private readonly peer: () => Promise<Peer>,
    /** It throws if there is no room. */
    private readonly onSignedIn: () => void,
  ) {
    this.sender = new PacedSender(socket);
    this.timers = [
      setTimeout(() => this.welcome || this.messages.activeCount || socket.terminate(), HELLO_LIMIT_MS),
      setInterval(() => this.refresh(), LIST_MS),
      setInterval(() => this.welcome && this.sender.send({ type: 'heartbeat' }), HEARTBEAT_MS),
      setInterval(() => this.ping(), PING_MS),
    ];
    socket.on('pong', () => Object.assign(this, { isAlive: true }));
    socket.on('message', (data) => this.receive(String(data)));
    socket.on('close', () => {
      for (const timer of this.timers) clearTimeout(timer);
      this.stop();
    });
  }

  private receive(text: string): void {
    if (text === '{"type":"taken"}') this.sender.noteReceipt();
    else if (this.messages.pendingCount >= MAX_WAITING_MESSAGES) this.socket.terminate();
    else void this.messages(() => this.handle(text).catch((error) => this.report(error)));
  }

  private async handle(text: string): Promise<void> {
    const message = parseMessage(text);
    const { host } = this.access;
    if (!this.isOpen) return;
    if (!this.welcome) await this.greet(message.type === 'hello' ? message : { key: '' });
    else if (message.type === 'watch') await this.watch(message);
    else if (message.type === 'replay') void this.replay(String(message.name));
    else if (message.type === 'more-recordings') await this.listMoreRecordings();
    else if (message.type === 'query') void this.respond(message);
    else if (message.type === 'close') {
      const { id, instance } = await this.permitted(message);
      await host.close(id, { instance });
      void this.refresh();
    } else if (message.type === 'act') {
      if (!this.current?.target) throw new Error('That terminal is no longer open, so nothing was typed');
      const { id, instance } = this.current.target;
      await host.write(id, { ...parseAction(message.action), viewer: this.viewer, instance });
    } else throw unknownMessage();
  }

  private async greet({ key, link = key }: { key: string; link?: string }): Promise<void> {
    const reply = await signIn(this.access, String(key), String(link), this.peer);
    if (reply.type === 'welcome') {
      this.onSignedIn();
      this.welcome = reply;
    }
    this.sender.send(reply);
    if (reply.type === 'welcome') await this.refresh();
    else this.socket.close();
  }

  /** One that is not in this page's list is not its to use. The host then checks that the name has not passed on. */
  private async permitted({ id, instance }: Partial<Target>): Promise<Required<Target>> {
    const find = (): Listed | undefined =>
      this.listed.find((one) =>
        instance ? one.instance === instance : keyOfId(one.sessionId) === keyOfId(String(id)),
      );
    if (!instance || !find()) await this.refresh();
    const found = find();
    if (!found) throw new Error('That terminal is no longer open, so nothing was done');
    return { id: found.sessionId, instance: found.instance };
  }

  private async watch({ id, instance }: Partial<Target>): Promise<void> {
    const current = this.begin();
    if (id === undefined) return;
    const over = (failure?: unknown): void => {
      if (this.current === current)
        this.sender.send({ type: 'gone', id, instance, isBroken: failure !== undefined });
      current.target = undefined;
      void this.refresh();
    };
    const target = await this.permitted({ id, instance }).catch(() => undefined);
    if (!target || current.stop.signal.aborted) return over();
    current.target = target;
    this.access.host
      .watch(target.id, {
        viewer: this.viewer,
        instance: target.instance,
        signal: current.stop.signal,
        onUpdate: (update) =>
          this.sender.stream(
            { type: 'update', ...target, update },
            'text' in update ? update.text.length : 0,
          ),
      })
      .then(over, over);
  }

  private async replay(name: string): Promise<void> {
    const { signal } = this.begin().stop;
    let events: RecordedEvent[] = [];
    let length = 0;
    try {
      if (!this.recordDir) throw new Error('There are no recordings here');
      for await (const event of readRecording(this.recordDir, name)) {
        if (signal.aborted) return;
        events.push(event);
        length += event[2].length + 16;
        if (length < RECEIPT_AFTER) continue;
        await this.sender.stream({ type: 'events', name, events, isLast: false }, length);
        [events, length] = [[], 0];
      }
      this.sender.send({ type: 'events', name, events, isLast: true });
    } catch (error) {
      this.sender.send({ type: 'events', name, events, isLast: true, failure: messageOf(error) });
    }
  }

  private async listMoreRecordings(): Promise<void> {
    this.mostRecordings *= 5;
    await this.listing;
    await this.refresh();
  }

  /** Queries skip the queue, since a search must not hold up a key. */
  private async respond({ number, name, given }: FromPage & { type: 'query' }): Promise<void> {
    try {
      if (++this.queries > MAX_QUERIES) throw new Error('The page has asked too much at once. Try again');
      this.sender.send({ type: 'result', number, result: await this.resultOf(name, Object(given)) });
    } catch (error) {
      this.sender.send({ type: 'result', number, failure: messageOf(error) });
    } finally {
      this.queries--;
    }
  }

  private async resultOf(
    name: string,
    given: Target & { isApproved: boolean; filter: string },
  ): Promise<unknown> {
    if (name === 'scrollback') {
      const { id, instance } = await this.permitted(given);
      const query = { ...parseScrollbackQuery(given), instance };
      const read = (): Promise<unknown> =>
        this.isOpen ? this.access.host.read(id, query) : Promise.resolve();
      return query.search ? this.searches(read) : read();
    }
    if (!this.welcome?.isOwner)
      throw new Error('Only the owner may approve a command, read the history or end a sign-in');
    if (!Object.hasOwn(OWNERS_QUERIES, name)) throw unknownMessage();
    const outcome = await OWNERS_QUERIES[name as keyof typeof OWNERS_QUERIES](given, this.access);
    this.sender.sendIfChanged(approvalsNow());
    return outcome;
  }

  private get isOpen(): boolean {
    return this.socket.readyState === this.socket.OPEN;
  }

  private get recordDir(): string | undefined {
    return this.welcome?.scope === 'all' ? this.access.recordDir : undefined;
  }

  private begin(): NonNullable<ViewerConnection['current']> {
    this.stop();
    this.current = { stop: new AbortController() };
    return this.current;
  }

  private stop(): void {
    this.current?.stop.abort();
    this.sender.noteReceipt();
  }

  private refresh(): Promise<void> | undefined {
    const { welcome, sender, recordDir } = this;
    if (!welcome || sender.isBehind) return undefined;
    if (welcome.isOwner) sender.sendIfChanged(approvalsNow());
    this.listing ??= Promise.all([
      listFor(this.access, welcome),
      recordDir ? listRecordings(recordDir, this.mostRecordings) : undefined,
    ])
      .then(([list, recordings]) => {
        this.listed = list.terminals;
        sender.sendIfChanged({ type: 'list', ...list, recordings });
      })
      .finally(() => {
        this.listing = undefined;
      });
    return this.listing;
  }

  private report(error: unknown): void {
    this.sender.send({ type: 'problem', message: messageOf(error) });
    if (!this.welcome) this.socket.close();
  }

  private ping(): void {
    if (!this.isAlive) this.socket.terminate();
    this.isAlive = false;
    this.socket.ping();
  }
}
