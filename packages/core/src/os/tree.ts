import { setTimeout as sleep } from 'node:timers/promises';
import { libc } from './libc.js';
import { readProc } from './proc.js';
import { allProcesses, type ProcessInfo, usesProc } from './processes.js';

/** Every descendant inherits this variable, so even a daemon that left its parent and session is found. */
export const TAG_VARIABLE = 'SHUCK_TERMINAL';

/** Interactive shells heed only the second, which would cut short a clean-up that the first set off. */
const POLITE_SIGNALS = [
  ['SIGTERM', 600],
  ['SIGHUP', 200],
] as const;
const KILL_PATIENCE_MS = 1000;
/** Another user's process cannot be stopped, and may fork for ever. */
const MAX_ROUNDS = 20;

/** The processes that descend from `roots`, the roots included. */
export function withDescendants(processes: ProcessInfo[], roots: ProcessInfo[]): ProcessInfo[] {
  const found = new Set(roots);
  for (const { pid } of found) {
    for (const other of processes) if (other.parent === pid) found.add(other);
  }
  return [...found];
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended, or it is another user's.
  }
}

/** All that one program started. Members are found anew each time, so a reused pid is never signalled. */
export class Tree {
  /** Members in sessions of their own, which would be out of sight once their parents have ended. */
  private readonly sessions: Set<number>;

  constructor(
    private readonly leader: number,
    private readonly tag: string,
  ) {
    this.sessions = new Set([leader]);
  }

  /** Asks first, unless `noHandlerMayRun`, and kills what is left after a short grace. */
  async end(noHandlerMayRun: () => Promise<boolean>): Promise<void> {
    for (const [polite, graceMs] of POLITE_SIGNALS) {
      if (await noHandlerMayRun()) break;
      for (const pid of this.members()) {
        signal(pid, polite);
        signal(pid, 'SIGCONT');
      }
      if (await this.endsWithin(graceMs)) return;
    }
    this.killNow();
    await this.endsWithin(KILL_PATIENCE_MS);
  }

  /** All are stopped before any dies: none can fork out of sight, or act on another's death. */
  killNow(): void {
    const stopped = new Set<number>();
    for (let size = -1, round = 0; size < stopped.size && round < MAX_ROUNDS; round++) {
      size = stopped.size;
      for (const pid of this.members()) {
        signal(pid, 'SIGSTOP');
        stopped.add(pid);
      }
    }
    for (const pid of stopped) signal(pid, 'SIGKILL');
  }

  private async endsWithin(limitMs: number): Promise<boolean> {
    for (let waited = 0, step = 2; waited < limitMs; waited += step, step = Math.min(step * 2, 100)) {
      await sleep(step);
      if (this.members().length === 0) return true;
    }
    return false;
  }

  private members(): number[] {
    const { getsid } = libc();
    const processes = allProcesses();
    const roots = processes.filter(
      ({ pid, parent }) =>
        this.sessions.has(getsid(pid)) ||
        (pid === this.leader && parent === process.pid) ||
        this.isTagged(pid),
    );
    const members = withDescendants(processes, roots).filter(({ state }) => state !== 'Z');
    for (const { pid } of members) if (getsid(pid) === pid) this.sessions.add(pid);
    return members.map(({ pid }) => pid);
  }

  private isTagged(pid: number): boolean {
    return usesProc() && (readProc(`/proc/${pid}/environ`)?.includes(`:${this.tag}`) ?? false);
  }
}
