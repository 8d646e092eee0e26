import type { Activity, Evidence } from './evidence.js';
import { descendantsOf, type ProcessInfo, type ProcessTable } from './processes.js';

/**
 * A job that sleeps for long is looked at again and again, and each look lists every process. But while none of its
 * own has woken, none can have started another or have come to read, so the last evidence stands.
 */
export class Sleepers {
  private last: { evidence: Evidence; pids: number[]; counts: string } | undefined;

  private lastReader: { stamp: string; at: number; activity: Activity } | undefined;

  constructor(private readonly processes: ProcessTable) {}

  /** The same holds for a lone reader that has not been typed at, and has not run, since `look` last found it. */
  reader(pid: number, quietMs: number, look: () => Activity | undefined): Activity | undefined {
    const { lastReader: last } = this;
    const [stamp, at] = [this.processes.runStamp?.(pid), performance.now()];
    if (last && last.stamp === stamp && last.activity.reader === pid && quietMs > at - last.at)
      return last.activity;
    const activity = look();
    this.lastReader = stamp && activity ? { stamp, at, activity } : undefined;
    return activity;
  }

  stillAsleep(group: number): Evidence | undefined {
    const { last } = this;
    return last?.evidence.group === group && last.counts === this.countsOf(last.pids)
      ? last.evidence
      : undefined;
  }

  /** `look` finds the evidence on `members`. The counts are taken before it, so that no waking is missed. */
  async around(members: ProcessInfo[], look: () => Promise<Evidence>): Promise<Evidence> {
    const all = [...members, ...descendantsOf(members, this.processes)];
    const pids = all.map(({ pid }) => pid);
    const counts = this.countsOf(pids);
    const evidence = await look();
    const isAsleep =
      evidence.state === 'busy' &&
      !evidence.running &&
      !all.slice(members.length).some(({ group }) => group === evidence.group) &&
      all.every(({ threads }) => threads === 1);
    // One of them may have started another between the listing and the counting.
    const isWhole =
      all.length > 0 && members.length + descendantsOf(members, this.processes).length === all.length;
    this.last = isAsleep && isWhole ? { evidence, pids, counts } : undefined;
    return evidence;
  }

  /** A process that has woken is running, or has gone to sleep once more. */
  private countsOf(pids: number[]): string {
    return pids.map((pid) => `${this.processes.read(pid)?.state}${this.processes.switches(pid)}`).join();
  }
}
