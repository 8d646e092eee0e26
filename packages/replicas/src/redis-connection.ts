import { isIP } from 'node:net';
import { createClient } from '@redis/client';
import { ShuckError } from '@shuck/core';
import { type Clock, every } from '@shuck/core/sharing';

const RECONNECT_MS = 200;
const CONNECT_LIMIT_MS = 2000;
const MAX_QUEUED_COMMANDS = 10_000;
const CHECK_MS = 1000;
/** Checks are counted, and not time, since this process may have been the one that stood still. */
const SILENT_CHECKS = 4;

export type Client = ReturnType<typeof createClient>;

interface Handlers {
  /** Makes a new connection fit for use. It is tried again until it works. */
  prepare(client: Client): Promise<unknown>;
  onUp(): void;
  onDown(error: Error): void;
}

function clientFor(url: string): Client {
  try {
    const { protocol, hostname = '' } = url.startsWith('unix:') ? { protocol: 'unix:' } : new URL(url);
    // A proxy that serves many databases picks one by this name. It must not be an address.
    const isNamed = protocol === 'rediss:' && !isIP(hostname.replace(/^\[|\]$/g, ''));
    return createClient({
      url,
      socket: {
        reconnectStrategy: RECONNECT_MS,
        connectTimeout: CONNECT_LIMIT_MS,
        ...(isNamed && { tls: true, servername: hostname }),
      },
      // Asking for these looks the host up with its brackets, which fails for an IPv6 address.
      maintNotifications: 'disabled',
      disableOfflineQueue: true,
      commandsQueueMaxLength: MAX_QUEUED_COMMANDS,
    });
  } catch {
    // The URL may hold a password, so it is not repeated.
    throw new ShuckError(
      'INVALID_OPTION',
      'The Redis URL must look like redis://[user:password@]host:port, or rediss:// for TLS',
    );
  }
}

/**
 * One connection to Redis, which is replaced when it goes silent. The client library notices only one that is closed:
 * its own timeout starts anew with each write.
 */
export class RedisConnection {
  client: Client;
  private isPrepared = false;
  private isAsking = false;
  private silentChecks = 0;
  private stopChecks: (() => void) | undefined;

  constructor(
    private readonly url: string,
    private readonly handlers: Handlers,
    private readonly clock: Clock,
  ) {
    this.client = clientFor(url);
  }

  get isUp(): boolean {
    return this.isPrepared && this.client.isReady;
  }

  start(): void {
    this.connect();
    this.stopChecks = every(this.clock, CHECK_MS, () => this.check());
  }

  stop(): void {
    this.stopChecks?.();
    if (this.client.isOpen) this.client.destroy();
  }

  private connect(): void {
    const { client, handlers } = this;
    client.on('error', (error: Error) => client === this.client && handlers.onDown(error));
    client.on('ready', () => (this.isPrepared ? handlers.onUp() : this.ask()));
    client.connect().catch(() => {});
  }

  private check(): void {
    if (++this.silentChecks <= SILENT_CHECKS) {
      if (this.client.isReady && !this.isAsking) void this.ask();
      return;
    }
    const silent = this.client;
    this.handlers.onDown(new Error('it does not answer'));
    this.client = clientFor(this.url);
    [this.isPrepared, this.isAsking, this.silentChecks] = [false, false, 0];
    if (silent.isOpen) silent.destroy();
    this.connect();
  }

  private async ask(): Promise<void> {
    const { client, handlers, isPrepared } = this;
    this.isAsking = true;
    const failure = await (isPrepared ? client.ping() : handlers.prepare(client)).then(
      () => undefined,
      (error: Error) => error,
    );
    if (client !== this.client) return;
    this.isAsking = false;
    // A refusal is an answer too.
    if (client.isReady) this.silentChecks = 0;
    if (isPrepared) return;
    this.isPrepared = !failure;
    if (failure) handlers.onDown(failure);
    else handlers.onUp();
  }
}
