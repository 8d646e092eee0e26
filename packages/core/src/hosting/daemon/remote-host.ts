import { isPromise } from '../../clock.js';
import type { Call, CallResult } from '../../engine/call/call.js';
import { checkedChunks, isWhole } from '../../engine/input/given-input.js';
import { ShuckError, ShuttingDown } from '../../errors.js';
import type { Unreported } from '../../notices.js';
import { isKnownProblem, Refusal } from '../../refusals.js';
import type {
  Expected,
  Found,
  Host,
  ListedTerminal,
  Lookup,
  Query,
  UnreportedQuery,
  ViewerInput,
  WatchOptions,
} from '../host/host.js';
import type { Request } from '../host/requests.js';
import type { Scrollback, ScrollbackQuery } from '../host/scrollback.js';
import { CALLBACKS, decoder, encode, type Message, PROTOCOL, type Send, WINDOW } from './protocol.js';

/** The host left before it started the call, so the call may be made again. */
export class HostLeft extends Error {}

const leftRunning = (): ShuckError =>
  new ShuckError(
    'LIMIT_REACHED',
    'shuck is shutting down, and has left this call, which may have run in part. Its terminal lives on, and the next call there gets the output',
  );

type Handlers = Record<string, ((data: never) => unknown) | undefined>;

interface Pending {
  handlers: Handlers;
  /** Taken by the handlers, and not yet reported to the sender. */
  taken: number;
  resolve(value: unknown): void;
  reject(reason: unknown): void;
}

interface Extras {
  handlers?: Handlers;
  signal?: AbortSignal;
  stream?: AsyncIterable<string | Uint8Array>;
}

/** The caller's end of a connection to a host. */
export class RemoteHost implements Host {
  /** Takes what the far end has sent. */
  readonly receive: (piece: string) => void = decoder((message) => this.handle(message));
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;
  private failure: unknown;

  constructor(
    private readonly send: Send,
    private readonly onBusy: (isBusy: boolean) => void = () => {},
  ) {}

  get isBroken(): boolean {
    return this.failure !== undefined;
  }

  get isBusy(): boolean {
    return this.pending.size > 0;
  }

  run({ call, ...rest }: Request): Promise<CallResult> {
    const { input, signal, onOutput, onPreamble, onProgress, ...plain }: Partial<Call> = call;
    const handlers = { onOutput, onPreamble, onProgress };
    const stream = isWhole(input) ? undefined : input;
    const base64 = isWhole(input) ? Buffer.from(input).toString('base64') : undefined;
    const params = {
      ...rest,
      call: plain,
      base64,
      isStreamed: Boolean(stream),
      callbacks: CALLBACKS.filter((name) => handlers[name]),
    };
    return this.call('run', params, { handlers, signal, stream });
  }

  list({ onMissing, ...query }: Query): Promise<ListedTerminal[]> {
    return this.call('list', query);
  }

  unreported(query: UnreportedQuery): Promise<Unreported[]> {
    return this.call('unreported', query);
  }

  find(lookup: Lookup): Promise<Found> {
    return this.call('find', lookup);
  }

  async watch(id: string, { signal, onUpdate, ...options }: WatchOptions): Promise<void> {
    await this.call('watch', { id, ...options }, { handlers: { onUpdate }, signal }).catch((error) => {
      if (!signal.aborted) throw error;
    });
  }

  async write(id: string, act: ViewerInput): Promise<void> {
    await this.call('write', { id, act });
  }

  read(id: string, query: Expected & ScrollbackQuery): Promise<Scrollback> {
    return this.call('read', { id, query });
  }

  async close(id: string, expected?: Expected): Promise<void> {
    await this.call('close', { id, expected });
  }

  async call<T>(method: string, params: unknown, { handlers = {}, signal, stream }: Extras = {}): Promise<T> {
    if (this.isBroken) throw this.failure;
    signal?.throwIfAborted();
    const id = ++this.lastId;
    const abort = (): void =>
      this.cancel(id, signal?.reason instanceof ShuttingDown ? leftRunning() : signal?.reason);
    signal?.addEventListener('abort', abort);
    try {
      return await new Promise<T>((resolve, reject) => {
        this.pending.set(id, { handlers, taken: 0, resolve: (value) => resolve(value as T), reject });
        this.onBusy(true);
        this.send(encode({ type: 'call', id, protocol: PROTOCOL, method, params }));
        if (stream) this.pump(id, stream).catch((error) => this.cancel(id, error));
      });
    } finally {
      signal?.removeEventListener('abort', abort);
      this.pending.delete(id);
      this.onBusy(this.isBusy);
    }
  }

  /** For a host that may yet wake: it must then run none of these calls. */
  giveUp(reason: unknown): void {
    for (const id of this.pending.keys()) this.cancel(id, reason);
    this.fail(reason);
  }

  /** The connection is gone. Every call on it fails with this reason. */
  fail(reason: unknown): void {
    this.failure ??= reason;
    for (const { reject } of this.pending.values()) reject(this.failure);
  }

  private cancel(id: number, reason: unknown): void {
    const pending = this.pending.get(id);
    if (pending && !this.isBroken) this.send(encode({ type: 'cancel', id }));
    pending?.reject(reason);
  }

  private async pump(id: number, stream: AsyncIterable<string | Uint8Array>): Promise<void> {
    for await (const chunk of checkedChunks(stream)) {
      if (!this.pending.has(id)) return;
      this.send(encode({ type: 'input', id, base64: chunk.toString('base64') }));
    }
    if (this.pending.has(id)) this.send(encode({ type: 'input', id }));
  }

  private handle(message: Message): void {
    if (message.type === 'bye') this.fail(new HostLeft('The host has left'));
    const pending = 'id' in message ? this.pending.get(message.id) : undefined;
    if (!pending) return;
    if (message.type === 'event') this.deliver(message, pending);
    else if (message.type === 'result') pending.resolve(message.value);
    else if (message.type === 'error' && isKnownProblem(message.problem))
      pending.reject(new Refusal(message.problem));
    else if (message.type === 'error')
      pending.reject(
        message.code ? new ShuckError(message.code, message.message) : new Error(message.message),
      );
  }

  private deliver({ id, name, data, size }: Message & { type: 'event' }, pending: Pending): void {
    const noteTaken = (): void => {
      pending.taken += size;
      if (pending.taken < WINDOW / 2 || this.isBroken) return;
      this.send(encode({ type: 'taken', id, size: pending.taken }));
      pending.taken = 0;
    };
    try {
      const result = pending.handlers[name]?.(data as never);
      if (!isPromise(result)) noteTaken();
      else Promise.resolve(result).then(noteTaken, (error) => this.cancel(id, error));
    } catch (error) {
      this.cancel(id, error);
    }
  }
}
