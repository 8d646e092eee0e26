import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Clock, sleep } from '../../clock.js';
import { ShuckError, ShuttingDown } from '../../errors.js';
import { messageOf, Refusal } from '../../refusals.js';
import type { Expected, Host, Lookup, Query, UnreportedQuery, ViewerInput } from '../host/host.js';
import type { Request } from '../host/requests.js';
import type { ScrollbackQuery } from '../host/scrollback.js';
import { type CALLBACKS, decoder, encode, type Message, PROTOCOL, type Send, WINDOW } from './protocol.js';

/** What an event counts for beside its text. */
const EVENT_OVERHEAD = 64;
const CUT_LIMIT_MS = 2500;

export interface Context {
  signal: AbortSignal;
  input?: AsyncIterable<Buffer>;
  /** Gives a promise while the far end is too far behind. */
  emit(name: string, data: unknown, length: number): Promise<void> | undefined;
}

export type Methods = Record<string, (params: never, context: Context) => Promise<unknown>>;

type RunParams = Request & {
  base64?: string;
  isStreamed: boolean;
  callbacks: (typeof CALLBACKS)[number][];
};

/** What a person needs of a host. */
export function viewerMethods(host: Host): Methods {
  return {
    list: (query: Query) => host.list(query),
    watch: ({ id, viewer, instance }: Expected & { id: string; viewer: string }, { signal, emit }) =>
      host.watch(id, {
        viewer,
        instance,
        signal,
        onUpdate: (update) => emit('onUpdate', update, 'text' in update ? update.text.length : 0),
      }),
    write: ({ id, act }: { id: string; act: ViewerInput }) => host.write(id, act),
    read: ({ id, query }: { id: string; query: Expected & ScrollbackQuery }) => host.read(id, query),
    close: ({ id, expected }: { id: string; expected?: Expected }) => host.close(id, expected),
  };
}

export function allMethods(host: Host): Methods {
  const run = (
    { base64, isStreamed, callbacks, ...request }: RunParams,
    { signal, emit, input }: Context,
  ): Promise<unknown> => {
    const listeners = Object.fromEntries(
      callbacks.map((name) => [name, (text: string) => emit(name, text, text.length)]),
    );
    const whole = base64 === undefined ? undefined : Buffer.from(base64, 'base64');
    Object.assign(request.call, { ...listeners, signal, input: input ?? whole });
    return host.run(request);
  };
  return {
    ...viewerMethods(host),
    run,
    unreported: (query: UnreportedQuery) => host.unreported(query),
    find: (lookup: Lookup) => host.find(lookup),
  };
}

interface Running {
  controller: AbortController;
  input: PassThrough | undefined;
  untaken: number;
  waiting: (() => void)[];
}

/** The host's end of a connection: it makes each call that comes, and sends back its events and its result. */
export class Responder {
  /** Takes what the near end has sent. */
  readonly receive: (piece: string) => void = decoder((message) => this.handle(message));
  private readonly running = new Map<number, Running>();

  constructor(
    private readonly methods: Methods,
    private readonly send: Send,
    private readonly onOtherVersion: () => string,
    private readonly clock: Clock,
  ) {}

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  /** The connection is gone. */
  cancelAll(): void {
    for (const running of this.running.values()) cancel(running);
  }

  /** Makes each call return with what it has, and gives them a moment for that. */
  async cutAll(): Promise<void> {
    for (const running of this.running.values()) cancel(running, new ShuttingDown());
    for (const until = this.clock.now() + CUT_LIMIT_MS; this.isBusy && this.clock.now() < until; )
      await sleep(this.clock, 5);
  }

  private handle(message: Message): void {
    if (message.type === 'ping') this.send(encode(message));
    if (message.type === 'call') void this.respond(message);
    const running = 'id' in message ? this.running.get(message.id) : undefined;
    if (!running) return;
    if (message.type === 'cancel') cancel(running);
    else if (message.type === 'input' && message.base64 === undefined) running.input?.end();
    else if (message.type === 'input') running.input?.write(message.base64, 'base64');
    else if (message.type === 'taken') {
      running.untaken -= message.size;
      if (running.untaken < WINDOW) for (const resume of running.waiting.splice(0)) resume();
    }
  }

  private async respond({ id, protocol, method, params }: Message & { type: 'call' }): Promise<void> {
    const stream = Object(params).isStreamed ? new PassThrough() : undefined;
    const running: Running = { controller: new AbortController(), input: stream, untaken: 0, waiting: [] };
    const { signal } = running.controller;
    const emit: Context['emit'] = (name, data, length) => {
      if (signal.aborted && !(signal.reason instanceof ShuttingDown)) return undefined;
      const size = length + EVENT_OVERHEAD;
      this.send(encode({ type: 'event', id, name, data, size }));
      running.untaken += size;
      return running.untaken < WINDOW || signal.aborted
        ? undefined
        : new Promise((resume) => running.waiting.push(resume));
    };
    try {
      if (protocol !== PROTOCOL) throw new ShuckError('SPAWN_FAILED', this.onOtherVersion());
      if (!Object.hasOwn(this.methods, method))
        throw new ShuckError('NOT_ALLOWED', `This socket does not serve ${method}`);
      this.running.set(id, running);
      // After a stall, the news that its caller has given up waits right behind a call, and is read by then.
      await nextTurn();
      signal.throwIfAborted();
      const value = await this.methods[method]?.(params as never, { signal, emit, input: stream });
      this.send(encode({ type: 'result', id, value }));
    } catch (error) {
      const code = error instanceof ShuckError ? error.code : undefined;
      const problem = error instanceof Refusal ? error.problem : undefined;
      this.send(encode({ type: 'error', id, code, message: messageOf(error), problem }));
    } finally {
      this.running.delete(id);
    }
  }
}

function cancel({ controller, waiting }: Running, reason = new Error('The caller has gone')): void {
  controller.abort(reason);
  for (const resume of waiting.splice(0)) resume();
}
