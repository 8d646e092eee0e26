import type { CallResult } from '../engine/call/call.js';
import { type Notice, notice, type Unreported } from '../notices.js';

const LIMIT_MS = 250;
const MAX_TOLD = 64;
const MAX_UNTOLD = 1024;

/** Fetches what has happened on a caller's other terminals. A host that is slow must not hold up a result, so its answer goes with the next. */
export class PendingUnreported {
  private untold: { caller: string; event: Unreported }[] = [];

  /** A caller that has never had an open terminal has none, unless it `mayHaveSome` from another process. */
  constructor(
    private mayHaveSome: boolean,
    private readonly fetch: (caller: string, except: string | undefined) => Promise<Unreported[]>,
  ) {}

  async beside({ sessionId }: CallResult, caller: string): Promise<Notice | undefined> {
    this.mayHaveSome ||= sessionId !== undefined;
    if (!this.mayHaveSome) return undefined;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, LIMIT_MS);
      this.fetch(caller, sessionId)
        .then((unreported) => this.untold.push(...unreported.map((event) => ({ caller, event }))))
        .catch(() => {})
        .finally(() => resolve(clearTimeout(timer)));
    });
    const unreported = this.untold
      .flatMap((one) => (one.caller === caller ? one.event : []))
      .slice(-MAX_TOLD);
    this.untold = this.untold.filter((one) => one.caller !== caller).slice(-MAX_UNTOLD);
    return unreported.length > 0 ? notice('meanwhile', unreported) : undefined;
  }
}
