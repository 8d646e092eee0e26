import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '@redis/client';
import { ShuckError } from '@shuck/core';
import type { Cipher } from './cipher.js';

const RECONNECT_MS = 200;
const COMMAND_LIMIT_MS = 2000;
const MAX_QUEUED_COMMANDS = 10_000;
/** After Redis has come back, the other replicas need this long to subscribe and to claim their names again. */
const SETTLING_MS = 2000;

export const redisIsDown = (): ShuckError =>
  new ShuckError(
    'LIMIT_REACHED',
    'Redis cannot be reached, so this replica cannot tell which other one has that terminal. Nothing was run or typed: try again shortly',
  );

function clientFor(url: string): ReturnType<typeof createClient> {
  try {
    const socket = { reconnectStrategy: RECONNECT_MS, connectTimeout: COMMAND_LIMIT_MS };
    return createClient({
      url: url.trim(),
      socket,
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

/** This replica's two connections to Redis. Each replica listens on a channel of its own, and that is all its membership. */
export class Bus {
  readonly self: string = crypto.randomUUID();
  private readonly commands: ReturnType<typeof createClient>;
  private readonly inbox: ReturnType<typeof createClient>;
  private readonly prefix: string;
  private isSubscribed = false;
  private wasEverDown = false;
  private upSince = Infinity;
  private lastProblem = '';

  constructor(
    url: string,
    private readonly cipher: Cipher,
    private readonly warn: (message: string) => void,
  ) {
    this.commands = clientFor(url);
    this.inbox = clientFor(url);
    this.prefix = `shuck:${cipher.alias('namespace').slice(0, 16)}`;
  }

  get isUp(): boolean {
    return this.isSubscribed && this.commands.isReady && this.inbox.isReady;
  }

  /** What Redis says of who is there can be believed. */
  get isSettled(): boolean {
    return this.isUp && (!this.wasEverDown || performance.now() - this.upSince >= SETTLING_MS);
  }

  /** Returns once connected, or after a short wait, and goes on trying in any case. */
  async start(onMessage: (text: string) => void, onUp: () => void): Promise<void> {
    const listener = (sealed: Buffer): void => {
      const text = this.cipher.open(sealed, this.self);
      if (text !== undefined) onMessage(text);
    };
    const noteReady = async (): Promise<void> => {
      if (!this.isSubscribed && this.inbox.isReady)
        await this.inbox.subscribe(this.channelOf(this.self), listener, true);
      this.isSubscribed ||= this.inbox.isReady;
      if (!this.isUp) return;
      if (this.lastProblem) this.warn('Redis can be reached again');
      this.lastProblem = '';
      this.upSince = performance.now();
      onUp();
    };
    for (const client of [this.commands, this.inbox]) {
      client.on('error', (error: Error) => this.noteDown(error));
      client.on('ready', () => noteReady().catch((error) => this.noteDown(error)));
      client.connect().catch(() => {});
    }
    for (let waited = 0; !this.isUp && waited < COMMAND_LIMIT_MS; waited += 10) await sleep(10);
  }

  /** Gives Redis a few seconds to come back, and the other replicas to return to it. */
  async settled(limitMs: number): Promise<void> {
    for (const deadline = performance.now() + limitMs; !this.isSettled; await sleep(50)) {
      if (performance.now() > deadline && !this.isUp) throw redisIsDown();
    }
  }

  keyOf(name: string): string {
    return `${this.prefix}:terminal:${this.cipher.alias(name)}`;
  }

  async command<T>(...words: (string | Buffer)[]): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error('Redis does not answer')), COMMAND_LIMIT_MS);
    });
    try {
      return (await Promise.race([this.commands.sendCommand(words), late])) as T;
    } catch (error) {
      this.noteDown(error as Error);
      throw redisIsDown();
    } finally {
      clearTimeout(timer);
    }
  }

  /** Says false only if that replica is surely gone. */
  async send(to: string, text: string): Promise<boolean> {
    const wasSettled = this.isSettled;
    const listeners = await this.command<number>(
      'PUBLISH',
      this.channelOf(to),
      this.cipher.close(text, to),
    ).catch(() => 1);
    return listeners > 0 || !wasSettled || !this.isSettled;
  }

  async others(): Promise<string[]> {
    const channels = await this.command<string[]>('PUBSUB', 'CHANNELS', this.channelOf('*'));
    return channels
      .map((channel) => channel.slice(this.channelOf('').length))
      .filter((id) => id !== this.self);
  }

  stop(): void {
    for (const client of [this.commands, this.inbox]) if (client.isOpen) client.destroy();
  }

  private channelOf(replica: string): string {
    return `${this.prefix}:replica:${replica}`;
  }

  private noteDown({ message, name }: Error): void {
    this.wasEverDown = true;
    this.upSince = performance.now();
    if (!this.lastProblem) this.warn(`Redis cannot be used: ${message || name}`);
    this.lastProblem = message || name;
  }
}
