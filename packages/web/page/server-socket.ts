import { type FromPage, HEARTBEAT_MS, type Queries, type ToPage } from '../src/protocol.js';

const RETRY_MS = { first: 250, slowest: 3000 };
const SILENCE_MS = 2.5 * HEARTBEAT_MS;

interface Listeners {
  hello(): FromPage;
  onMessage(message: ToPage): void;
  onLost(): void;
}

/** The socket to the server. It comes back by itself, until the server refuses its keys. */
export class ServerSocket {
  /** When the server last said anything. */
  heardAt = Date.now();
  private socket: WebSocket | undefined;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private retryMs = RETRY_MS.first;
  private readonly queries = new Map<number, (reply: { result?: unknown; failure?: string }) => void>();
  private lastNumber = 0;

  constructor(private readonly listeners: Listeners) {}

  open(): void {
    this.drop();
    const socket = new WebSocket(new URL('socket', location.href.replace(/^http/, 'ws')));
    this.socket = socket;
    socket.onopen = () => this.send(this.listeners.hello());
    socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    socket.onclose = () => this.lose();
    this.restartSilenceTimer();
  }

  /** For a refusal that may not last. */
  openLater(): void {
    this.timer = setTimeout(() => this.open(), RETRY_MS.slowest);
  }

  /** Says whether it was sent. Nothing is kept for later, since a key must not arrive at a prompt that it was not meant for. */
  send(message: FromPage): boolean {
    if (this.socket?.readyState !== WebSocket.OPEN) return false;
    this.socket.send(JSON.stringify(message));
    return true;
  }

  query<Name extends keyof Queries>(
    name: Name,
    given: Queries[Name]['given'],
  ): Promise<Queries[Name]['result']> {
    const number = ++this.lastNumber;
    return new Promise<Queries[Name]['result']>((resolve, reject) => {
      this.queries.set(number, ({ result, failure }) =>
        failure ? reject(new Error(failure)) : resolve(result as Queries[Name]['result']),
      );
      if (!this.send({ type: 'query', number, name, given })) this.failQueries();
    }).finally(() => this.queries.delete(number));
  }

  private receive(message: ToPage): void {
    this.heardAt = Date.now();
    this.restartSilenceTimer();
    if (message.type === 'welcome') this.retryMs = RETRY_MS.first;
    if (message.type === 'refused') this.drop();
    if (message.type === 'result') this.queries.get(message.number)?.(message);
    else if (message.type !== 'heartbeat') this.listeners.onMessage(message);
  }

  /** A network that has gone, or a server that is stopped, closes nothing. */
  private restartSilenceTimer(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.lose(), SILENCE_MS);
  }

  private lose(): void {
    this.drop();
    this.timer = setTimeout(() => this.open(), this.retryMs);
    this.retryMs = Math.min(this.retryMs * 2, RETRY_MS.slowest);
    this.listeners.onLost();
  }

  private drop(): void {
    clearTimeout(this.timer);
    if (this.socket) Object.assign(this.socket, { onopen: null, onmessage: null, onclose: null }).close();
    this.socket = undefined;
    this.failQueries();
  }

  private failQueries(): void {
    for (const settle of this.queries.values()) settle({ failure: 'The server cannot be reached' });
  }
}
