import type { CallResult } from '../call/call.js';

const LIMIT_MS = 250;
const MAX_TOLD = 64;
const MAX_UNTOLD = 1024;

/** Fetches what has happened on a caller's other terminals. A host that is slow must not hold up a result, so its news goes with the next. */
export class PendingNews {
  private untold: { caller: string; text: string }[] = [];

  /** A caller that has never had an open terminal has no news, unless it `mayHaveSome` from another process. */
  constructor(
    private mayHaveSome: boolean,
    private readonly fetch: (caller: string, except: string | undefined) => Promise<string[]>,
  ) {}

  /** The lines for the note of this result. */
  async beside({ sessionId }: CallResult, caller: string): Promise<string[]> {
    this.mayHaveSome ||= sessionId !== undefined;
    if (!this.mayHaveSome) return [];
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, LIMIT_MS);
      this.fetch(caller, sessionId)
        .then((news) => this.untold.push(...news.map((text) => ({ caller, text }))))
        .catch(() => {})
        .finally(() => resolve(clearTimeout(timer)));
    });
    const news = this.untold.flatMap((one) => (one.caller === caller ? one.text : [])).slice(-MAX_TOLD);
    this.untold = this.untold.filter((one) => one.caller !== caller).slice(-MAX_UNTOLD);
    return news.length > 0 ? [`Meanwhile: ${news.join(' ')}`] : [];
  }
}
