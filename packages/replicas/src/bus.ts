import { ShuckError } from '@shuck/core';
import { type Clock, sleep } from '@shuck/core/sharing';
import type { Cipher } from './cipher.js';
import { type Client, RedisConnection } from './redis-connection.js';

const COMMAND_LIMIT_MS = 2000;
/** After Redis has come back, the other replicas need this long to subscribe and to claim their names again. */
const SETTLING_MS = 2000;

const redisIsDown = (): ShuckError =>
  new ShuckError(
    'LIMIT_REACHED',
    'Redis cannot be reached, so this replica cannot tell which other one has that terminal. Nothing was run or typed: try again shortly',
  );

/** A cluster refuses a script on several keys, and lists only one node's channels, so a name could be given twice. */
async function refuseCluster(client: Client): Promise<void> {
  const info = await client.sendCommand<string>(['INFO', 'cluster']).catch(String);
  if (/cluster_enabled:1/.test(String(info)))
    throw new ShuckError(
      'INVALID_OPTION',
      'This Redis runs in cluster mode, which shuck does not support. Give it a Redis with one primary',
    );
}

interface Handlers {
  onMessage(text: string): void;
  onUp(): void;
  warn(message: string): void;
}

/** This replica's two connections to Redis. Each replica listens on a channel of its own, and that is all its membership. */
export class Bus {
  readonly self: string = crypto.randomUUID();
  private readonly commands: RedisConnection;
  private readonly inbox: RedisConnection;
  private readonly prefix: string;
  private wasEverDown = false;
  private upSince = Infinity;
  private problem: Error | undefined;

  constructor(
    url: string,
    private readonly cipher: Cipher,
    private readonly handlers: Handlers,
    private readonly clock: Clock,
  ) {
    const listener = (sealed: Buffer): void => {
      const text = cipher.open(sealed, this.self);
      if (text !== undefined) handlers.onMessage(text);
    };
    const connection = (prepare: (client: Client) => Promise<unknown>): RedisConnection =>
      new RedisConnection(
        url.trim(),
        {
          prepare,
          onUp: () => this.noteUp(),
          onDown: (error) => this.noteDown(error),
        },
        clock,
      );
    this.commands = connection(refuseCluster);
    this.inbox = connection((client) => client.subscribe(this.channelOf(this.self), listener, true));
    this.prefix = `shuck:${cipher.alias('namespace').slice(0, 16)}`;
  }

  get isUp(): boolean {
    return this.commands.isUp && this.inbox.isUp;
  }

  /** What Redis says of who is there can be believed. */
  get isSettled(): boolean {
    return this.isUp && (!this.wasEverDown || this.clock.now() - this.upSince >= SETTLING_MS);
  }

  /** Returns once connected, or after a short wait, and goes on trying in any case. Throws for a Redis that can never do. */
  async start(): Promise<void> {
    this.commands.start();
    this.inbox.start();
    await this.upWithin(COMMAND_LIMIT_MS);
    if (!(this.problem instanceof ShuckError)) return;
    this.stop();
    throw this.problem;
  }

  async upWithin(limitMs: number): Promise<void> {
    for (
      let waited = 0;
      !this.isUp && !(this.problem instanceof ShuckError) && waited < limitMs;
      waited += 10
    )
      await sleep(this.clock, 10);
  }

  /** Gives Redis a few seconds to come back, and the other replicas to return to it. */
  async settled(limitMs: number): Promise<void> {
    for (const deadline = this.clock.now() + limitMs; !this.isSettled; await sleep(this.clock, 50)) {
      if (this.clock.now() > deadline && !this.isUp) throw redisIsDown();
    }
  }

  keyOf(name: string, kind: 'terminal' | 'counter' | 'table' = 'terminal'): string {
    return `${this.prefix}:${kind}:${this.cipher.alias(name)}`;
  }

  async command<T>(...words: (string | Buffer)[]): Promise<T> {
    let cancelLimit: (() => void) | undefined;
    const late = new Promise<never>((_, reject) => {
      cancelLimit = this.clock.after(COMMAND_LIMIT_MS, () => reject(new Error('Redis does not answer')));
    });
    try {
      return (await Promise.race([this.commands.client.sendCommand(words), late])) as T;
    } catch (error) {
      this.noteDown(error as Error);
      throw redisIsDown();
    } finally {
      cancelLimit?.();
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
    this.commands.stop();
    this.inbox.stop();
  }

  private channelOf(replica: string): string {
    return `${this.prefix}:replica:${replica}`;
  }

  private noteUp(): void {
    if (!this.isUp) return;
    if (this.problem) this.handlers.warn('Redis can be reached again');
    this.problem = undefined;
    this.upSince = this.clock.now();
    this.handlers.onUp();
  }

  private noteDown(error: Error): void {
    this.wasEverDown = true;
    this.upSince = this.clock.now();
    if (!this.problem || (error instanceof ShuckError && !(this.problem instanceof ShuckError)))
      this.handlers.warn(`Redis cannot be used: ${error.message || error.name}`);
    if (!(this.problem instanceof ShuckError)) this.problem = error;
  }
}
