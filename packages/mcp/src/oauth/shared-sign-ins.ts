/** The sign-ins in the Redis of several replicas. One counter for each decides what is spent, and a record describes it. */
import type { SharedRecords } from '@shuck/replicas';
import { REMEMBERED_MS, recordIn, SIGN_IN_FORMAT, type SignInStore } from './sign-ins.js';

/** Higher than any step. */
const ENDED = 2 ** 40;
const TABLE = 'sign-ins';

const counterOf = (id: string): string => `spent ${id}`;

export const sharedSignIns = (redis: () => SharedRecords): SignInStore => ({
  async spend(record) {
    const isFirst = await redis().raise(counterOf(record.id), record.step, REMEMBERED_MS);
    // The token is spent by now, so its client has to get the next one.
    if (isFirst)
      await redis()
        .write(TABLE, record.id, JSON.stringify({ format: SIGN_IN_FORMAT, ...record }))
        .catch(() => {});
    return isFirst;
  },
  async end(id) {
    const isNew = await redis().raise(counterOf(id), ENDED, REMEMBERED_MS);
    await redis().remove(TABLE, id);
    return isNew;
  },
  hasEnded: async (id) => (await redis().counter(counterOf(id))) === ENDED,
  async read(id) {
    const text = await redis().read(TABLE, id);
    return text ? recordIn(text) : undefined;
  },
  async all() {
    const records = (await redis().all(TABLE)).map(recordIn);
    for (const { id, renewedAt } of records)
      if (Date.now() - renewedAt > REMEMBERED_MS) await redis().remove(TABLE, id);
    return records;
  },
});
