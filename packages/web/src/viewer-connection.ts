import type { ListedTerminal, Query, ViewerHost } from '@shuck/core/internal';
import { listRecordings, type RecordedEvent, readRecording } from '@shuck/core/sharing';
import type { WebSocket } from 'ws';
import type { FromPage, ToPage } from './protocol.js';
import { parseAction, parseMessage } from './viewer-action.js';

const HELLO_LIMIT_MS = 5000;
const LIST_MS = 1000;
const PING_MS = 20_000;
/** After this much, nothing more is sent until the page says that it has dealt with it. */
const RECEIPT_AFTER = 128 * 1024;
const MAX_UNSENT_BYTES = 16 * 1024 * 1024;
const MAX_WAITING_MESSAGES = 1000;

export interface Access {
  host: ViewerHost;
  /** Whether this key opens every terminal. Any other can only be a link's, which opens one. */
  opensAll?(key: string): boolean;
  /** That key is the server's token, which a person may be asked for. */
  asksForToken?: boolean;
  /** Unnamed terminals belong to their callers, and are reached only by a link. */
  namedOnly?: boolean;
  recordDir?: string;
}

/** One open page. */
export class ViewerConnection {
  private readonly viewer = crypto.randomUUID();
  private readonly timers: NodeJS.Timeout[];
  /** What the key has opened. */
  private scope: Query | undefined;
  /** The one watch or replay that is going on. Only a terminal that is being watched can be typed at. */
  private current: { stop: AbortController; id?: string } | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private waiting = 0;
  private sinceReceipt = 0;
  private receipt: Promise<void> | undefined;
  private onReceipt: (() => void) | undefined;
  private lastList = '';
  private isListing = false;
  private isAlive = true;

  constructor(
    private readonly socket: WebSocket,
    private readonly access: Access,
    /** It throws if there is no room. */
    private readonly onSignedIn: () => void,
  ) {
    this.timers = [
      setTimeout(() => this.scope || socket.terminate(), HELLO_LIMIT_MS),
      setInterval(() => this.refresh(), LIST_MS),
      setInterval(() => this.ping(), PING_MS),
    ];
    socket.on('error', () => socket.terminate());
    socket.on('pong', () => Object.assign(this, { isAlive: true }));
    socket.on('message', (data) => this.receive(String(data)));
    socket.on('close', () => {
      for (const timer of this.timers) clearTimeout(timer);
      this.stop();
    });
  }

  private receive(text: string): void {
    if (text === '{"type":"taken"}') this.onReceipt?.();
    else if (++this.waiting > MAX_WAITING_MESSAGES) this.socket.terminate();
    else
      this.turn = this.turn
        .then(() => this.handle(parseMessage(text)))
        .catch((error) => this.report(error))
        .finally(() => this.waiting--);
  }

  private async handle(message: FromPage): Promise<void> {
    if (!this.scope) return this.greet(message.type === 'hello' ? String(message.key) : '');
    if (this.socket.readyState !== this.socket.OPEN) return;
    if (message.type === 'watch') await this.watch(message.id);
    else if (message.type === 'replay')
      this.replay(String(message.name)).catch((error) => this.report(error));
    else if (message.type === 'close')
      await this.access.host.close((await this.permitted(message.id)).sessionId);
    else if (message.type === 'act') {
      if (!this.current?.id) throw new Error('That terminal is no longer open, so nothing was typed');
      await this.access.host.write(this.current.id, {
        ...parseAction(message.action),
        viewer: this.viewer,
        linkKey: this.scope.linkKey,
      });
    }
    if (message.type !== 'act') await this.refresh();
  }

  private async greet(key: string): Promise<void> {
    const { host, opensAll, asksForToken = false, namedOnly } = this.access;
    let scope: Query | undefined;
    if (key && opensAll?.(key)) scope = { namedOnly };
    else if (key && (await host.list({ linkKey: key })).length > 0) scope = { linkKey: key };
    if (!scope) {
      this.send({
        type: 'refused',
        takesToken: asksForToken && Boolean(opensAll),
        hasNoToken: asksForToken && !opensAll,
      });
      this.socket.close();
      return;
    }
    this.onSignedIn();
    this.scope = scope;
    this.send({ type: 'welcome', scope: this.scope.linkKey ? 'one' : 'all' });
    await this.refresh();
  }

  /** Asked anew each time, since a name may have passed to another terminal. */
  private async permitted(id: string): Promise<ListedTerminal> {
    const found = (await this.access.host.list(this.scope ?? { linkKey: '' })).find(
      ({ sessionId }) => sessionId === id,
    );
    if (!found) throw new Error('That terminal is not open');
    return found;
  }

  private async watch(id: string | undefined): Promise<void> {
    const current = this.begin();
    if (id === undefined) return;
    const over = (): void => {
      if (this.current === current) this.send({ type: 'gone', id });
      current.id = undefined;
    };
    current.id = await this.permitted(id).then(
      ({ sessionId }) => sessionId,
      () => undefined,
    );
    if (!current.id || current.stop.signal.aborted) return over();
    this.access.host
      .watch(id, {
        viewer: this.viewer,
        signal: current.stop.signal,
        onUpdate: (update) =>
          this.stream({ type: 'update', id, update }, 'text' in update ? update.text.length : 0),
      })
      .catch((error) => this.report(error))
      .finally(over);
  }

  private async replay(name: string): Promise<void> {
    const { signal } = this.begin().stop;
    const { recordDir } = this.access;
    if (!recordDir || this.scope?.linkKey) throw new Error('There are no recordings here');
    let events: RecordedEvent[] = [];
    let length = 0;
    for await (const event of readRecording(recordDir, name)) {
      if (signal.aborted) return;
      events.push(event);
      length += event[2].length + 16;
      if (length < RECEIPT_AFTER) continue;
      await this.stream({ type: 'events', name, events, isLast: false }, length);
      [events, length] = [[], 0];
    }
    this.send({ type: 'events', name, events, isLast: true });
  }

  private begin(): NonNullable<ViewerConnection['current']> {
    this.stop();
    this.current = { stop: new AbortController() };
    return this.current;
  }

  private stop(): void {
    this.current?.stop.abort();
    this.onReceipt?.();
  }

  private async refresh(): Promise<void> {
    const { scope } = this;
    const { host, recordDir } = this.access;
    if (!scope || this.isListing || this.socket.bufferedAmount > RECEIPT_AFTER) return;
    this.isListing = true;
    try {
      const recordings = recordDir && !scope.linkKey ? await listRecordings(recordDir) : undefined;
      const onMissing = (why: string): void => this.report(new Error(`The list may lack terminals. ${why}`));
      const message: ToPage = {
        type: 'list',
        terminals: await host.list({ ...scope, onMissing }),
        recordings,
      };
      const text = JSON.stringify(message);
      if (text !== this.lastList) this.send(message);
      this.lastList = text;
    } catch (error) {
      this.lastList = '';
      this.report(error);
    } finally {
      this.isListing = false;
    }
  }

  /** Gives a promise once the page is too far behind. Its terminal then skips ahead, and never waits. */
  private stream(message: ToPage, length: number): Promise<void> | undefined {
    this.sinceReceipt += length + 64;
    const wantsReceipt = this.sinceReceipt >= RECEIPT_AFTER && !this.receipt;
    this.send(wantsReceipt ? { ...message, wantsReceipt } : message);
    // What a host had sent already goes out too, and waits for the same receipt.
    if (!wantsReceipt) return this.receipt;
    this.sinceReceipt = 0;
    this.receipt = new Promise((resolve) => {
      this.onReceipt = () => {
        this.receipt = undefined;
        resolve();
      };
    });
    return this.receipt;
  }

  private send(message: ToPage): void {
    if (this.socket.bufferedAmount > MAX_UNSENT_BYTES) this.socket.terminate();
    else this.socket.send(JSON.stringify(message));
  }

  private report(error: unknown): void {
    this.send({
      type: 'problem',
      message: error instanceof SyntaxError ? 'The message is not JSON' : (error as Error).message,
    });
    if (!this.scope) this.socket.close();
  }

  private ping(): void {
    if (!this.isAlive) this.socket.terminate();
    this.isAlive = false;
    this.socket.ping();
  }
}
