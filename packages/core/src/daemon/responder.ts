import { PassThrough } from 'node:stream';
import { ShuckError } from '../errors.js';
import { messageOf, problemOf } from '../refusals.js';
import type { Host, NewsQuery, Query, Request, Sought, ViewerInput } from '../sessions/host.js';
import { type CALLBACKS, decoder, encode, type Message, PROTOCOL, type Send, WINDOW } from './protocol.js';

/** What an event counts for beside its text. */
const EVENT_OVERHEAD = 64;

export interface Context {
  signal: AbortSignal;
  input(): AsyncIterable<Buffer>;
  /** Gives a promise while the far end is too far behind. */
  emit(name: string, data: unknown, length: number): Promise<void> | undefined;
}

export type Methods = Record<string, (params: never, context: Context) => Promise<unknown>>;

interface RunParams extends Request {
  base64?: string;
  isStreamed: boolean;
  callbacks: (typeof CALLBACKS)[number][];
}

/** What a person needs of a host. */
export function viewerMethods(host: Host): Methods {
  return {
    list: (query: Query) => host.list(query),
    watch: ({ id, viewer }: { id: string; viewer: string }, { signal, emit }) =>
      host.watch(id, {
        viewer,
        signal,
        onUpdate: (update) => emit('onUpdate', update, 'text' in update ? update.text.length : 0),
      }),
    write: ({ id, act }: { id: string; act: ViewerInput }) => host.write(id, act),
    close: ({ id }: { id: string }) => host.close(id),
  };
}

export function allMethods(host: Host): Methods {
  const run = (
    { call, start, scope, base64, isStreamed, callbacks }: RunParams,
    { signal, emit, input }: Context,
  ): Promise<unknown> => {
    const listeners = Object.fromEntries(
      callbacks.map((name) => [name, (text: string) => emit(name, text, text.length)]),
    );
    const whole = base64 === undefined ? undefined : Buffer.from(base64, 'base64');
    return host.run({
      start,
      scope,
      call: { ...call, ...listeners, signal, input: isStreamed ? input() : whole },
    });
  };
  return {
    ...viewerMethods(host),
    run,
    news: (query: NewsQuery) => host.news(query),
    find: (sought: Sought) => host.find(sought),
  };
}

interface Running {
  controller: AbortController;
  input?: PassThrough;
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
  ) {}

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  /** The connection is gone. */
  cancelAll(): void {
    for (const running of this.running.values()) cancel(running);
  }

  private handle(message: Message): void {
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
    const running: Running = { controller: new AbortController(), untaken: 0, waiting: [] };
    const { signal } = running.controller;
    const emit: Context['emit'] = (name, data, length) => {
      if (signal.aborted) return undefined;
      const size = length + EVENT_OVERHEAD;
      this.send(encode({ type: 'event', id, name, data, size }));
      running.untaken += size;
      return running.untaken < WINDOW ? undefined : new Promise((resume) => running.waiting.push(resume));
    };
    const input = (): PassThrough => Object.assign(running, { input: new PassThrough() }).input;
    try {
      if (protocol !== PROTOCOL) throw new ShuckError('SPAWN_FAILED', this.onOtherVersion());
      if (!Object.hasOwn(this.methods, method))
        throw new ShuckError('NOT_ALLOWED', `This socket does not serve ${method}`);
      this.running.set(id, running);
      const value = await this.methods[method]?.(params as never, { signal, emit, input });
      this.send(encode({ type: 'result', id, value }));
    } catch (error) {
      const code = error instanceof ShuckError ? error.code : undefined;
      this.send(encode({ type: 'error', id, code, message: messageOf(error), problem: problemOf(error) }));
    } finally {
      this.running.delete(id);
    }
  }
}

function cancel({ controller, waiting }: Running): void {
  controller.abort(new Error('The caller has gone'));
  for (const resume of waiting.splice(0)) resume();
}
