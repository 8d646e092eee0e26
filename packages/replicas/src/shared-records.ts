import type { Bus } from './bus.js';

const RAISE = `if tonumber(redis.call('GET', KEYS[1]) or -1) >= tonumber(ARGV[1]) then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1`;

/** Counters and tables of texts that all replicas share. Each method throws while Redis is down. */
export class SharedRecords {
  constructor(
    private readonly bus: Bus,
    /** How long to wait for Redis to come back. */
    private readonly patienceMs: number,
  ) {}

  /** Raises a counter to this value, and says whether it was lower. */
  async raise(name: string, value: number, lifetimeMs: number): Promise<boolean> {
    return (
      (await this.command(
        'EVAL',
        RAISE,
        '1',
        this.bus.keyOf(name, 'counter'),
        `${value}`,
        `${lifetimeMs}`,
      )) === 1
    );
  }

  /** It does not wait, and gives nothing while Redis is down. */
  async counter(name: string): Promise<number | undefined> {
    const text =
      this.bus.isUp && (await this.bus.command<string | null>('GET', this.bus.keyOf(name, 'counter')));
    return text ? Number(text) : undefined;
  }

  write(table: string, id: string, text: string): Promise<unknown> {
    return this.command('HSET', this.bus.keyOf(table, 'table'), id, text);
  }

  read(table: string, id: string): Promise<string | null> {
    return this.command('HGET', this.bus.keyOf(table, 'table'), id);
  }

  remove(table: string, id: string): Promise<unknown> {
    return this.command('HDEL', this.bus.keyOf(table, 'table'), id);
  }

  all(table: string): Promise<string[]> {
    return this.command('HVALS', this.bus.keyOf(table, 'table'));
  }

  private async command<T>(...words: string[]): Promise<T> {
    await this.bus.upWithin(this.patienceMs);
    return this.bus.command(...words);
  }
}
