import type { CallResult } from '../call/call.js';

const LIMIT_MS = 250;
const MAX_TOLD = 64;

/** Fetches what has happened on a caller's other terminals. A host that is slow must not hold up a result, so its news goes with the next. */
export class PendingNews {
  private readonly untold: string[] = [];

  /** A caller that has never had an open terminal has no news, unless it `mayHaveSome` from another process. */
  constructor(
    private mayHaveSome: boolean,
    private readonly fetch: (except: string | undefined) => Promise<string[]>,
  ) {}

  /** The lines for the note of this result. */
  async beside({ sessionId }: CallResult): Promise<string[]> {
    this.mayHaveSome ||= sessionId !== undefined;
    if (!this.mayHaveSome) return [];
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, LIMIT_MS);
      this.fetch(sessionId)
        .then((news) => this.untold.push(...news))
        .catch(() => {})
        .finally(() => resolve(clearTimeout(timer)));
    });
    const news = this.untold.splice(0).slice(-MAX_TOLD);
    return news.length > 0 ? [`Meanwhile: ${news.join(' ')}`] : [];
  }
}
