import { setTimeout as sleep } from 'node:timers/promises';
import {
  type ProcessInSession,
  type ProcessSnapshot,
  snapshotProcesses,
  snapshotProcessesNow,
} from './process-snapshot.js';
import { system } from './system.js';

/** Interactive shells heed only the second, which would cut short a clean-up that the first set off. */
const POLITE_SIGNALS = [
  ['SIGTERM', 600],
  ['SIGHUP', 200],
] as const;
const KILL_PATIENCE_MS = 1000;
/** Another user's process cannot be stopped, and may fork for ever. */
const MAX_ROUNDS = 20;

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended, or it is another user's.
  }
}

export interface Root {
  leader: number;
  tag: string;
  /** The leader only looks after the program, and leaves when that does. */
  isHelper: boolean;
  /** The process groups that are surely the program's: the leader's while it lives, and the terminal's foreground. */
  groups(): number[];
}

/** All that one program started. Members are found anew each time, so a reused pid is never signalled. */
export class ProcessTree {
  /** Members in sessions of their own, which would be out of sight once their parents have ended. */
  private readonly sessions: Set<number>;

  constructor(
    private readonly root: Root,
    private readonly look: () => Promise<ProcessSnapshot> = snapshotProcesses,
  ) {
    this.sessions = new Set([root.leader]);
  }

  /** For when this process is about to exit. */
  static killAllNow(trees: ProcessTree[]): void {
    const stopped = new Set<number>();
    try {
      for (let size = -1, round = 0; size < stopped.size && round < MAX_ROUNDS; round++) {
        size = stopped.size;
        const all = snapshotProcessesNow();
        for (const tree of trees) stop(tree.membersIn(all), stopped);
      }
    } catch {
      // The groups can be killed unseen.
    }
    for (const tree of trees) tree.killGroups();
    for (const pid of stopped) signal(pid, 'SIGKILL');
  }

  /** Nothing if the processes could not be listed. */
  async members(): Promise<number[] | undefined> {
    try {
      return this.membersIn(await this.look());
    } catch {
      return undefined;
    }
  }

  /** Whether a member started so long after the leader or later. The reader does not count, nor what it runs under or relays with. */
  async hasJobs(afterMs: number, reader: number | undefined): Promise<boolean> {
    const all = await this.look().catch(() => undefined);
    if (!all) return true;
    const pids = this.membersIn(all);
    const members = all.all.filter(({ pid }) => pids.includes(pid));
    const find = (wanted: number | undefined): ProcessInSession | undefined =>
      members.find(({ pid }) => pid === wanted);
    const own = find(reader);
    const others = new Set(members.filter(({ group }) => !this.root.isHelper || group !== this.root.leader));
    for (const helper of own?.profile.isRemoteRelay ? all.withDescendants([own]) : []) others.delete(helper);
    for (let above = own; above; above = find(above.parent)) others.delete(above);
    // Start times are rounded down to a tick.
    const since =
      (find(this.root.leader)?.startedAt ?? 0) + Math.floor(afterMs * system.processes.ticksPerMs) - 1;
    return [...others].some(({ startedAt }) => startedAt >= since);
  }

  /** Asks first, unless `noHandlerMayRun`, and kills what is left after a short grace. */
  async end(noHandlerMayRun: () => Promise<boolean>): Promise<void> {
    const { leader, isHelper } = this.root;
    for (const [polite, graceMs] of POLITE_SIGNALS) {
      const members = await this.members();
      if (!members || (await noHandlerMayRun())) break;
      for (const pid of members.filter((member) => !isHelper || member !== leader)) {
        signal(pid, polite);
        signal(pid, 'SIGCONT');
      }
      if (await this.endsWithin(graceMs)) return;
    }
    await this.kill();
    await this.endsWithin(KILL_PATIENCE_MS);
  }

  /** All are stopped before any dies: none can fork out of sight, or act on another's death. */
  private async kill(): Promise<void> {
    const stopped = new Set<number>();
    for (let size = -1, round = 0; size < stopped.size && round < MAX_ROUNDS; round++) {
      size = stopped.size;
      stop((await this.members()) ?? [], stopped);
    }
    this.killGroups();
    for (const pid of stopped) signal(pid, 'SIGKILL');
  }

  private killGroups(): void {
    for (const group of this.root.groups()) if (group > 1) signal(-group, 'SIGKILL');
  }

  private async endsWithin(limitMs: number): Promise<boolean> {
    const deadline = performance.now() + limitMs;
    for (let step = 2; performance.now() < deadline; step = Math.min(step * 2, 100)) {
      await sleep(step);
      if ((await this.members())?.length === 0) return true;
    }
    return false;
  }

  private membersIn(all: ProcessSnapshot): number[] {
    const { leader, tag } = this.root;
    const roots = all.all.filter(
      ({ pid, parent, session }) => this.sessions.has(session) || (pid === leader && parent === process.pid),
    );
    const members = all.withDescendants([...roots, ...all.orphansTagged(tag)]);
    for (const { pid, session } of members) if (session === pid) this.sessions.add(pid);
    return members.map(({ pid }) => pid);
  }
}

function stop(pids: number[], stopped: Set<number>): void {
  for (const pid of pids) {
    signal(pid, 'SIGSTOP');
    stopped.add(pid);
  }
}
