import type { Profile } from '../programs/profile.js';

/** The state of a process that the system does not let this user look into. It may be running or asleep. */
export const HIDDEN_STATE = '?';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** R runs, S sleeps, D waits for a disk, T is stopped, Z has ended. Or it is `HIDDEN_STATE`. */
  state: string;
  name: string;
  profile: Profile;
  threads: number;
  /** Its controlling terminal, and that terminal's foreground group. */
  terminal?: { path: string; foreground: number };
  /** When it started, in ticks. */
  startedAt: number;
  /** It is a copy of its parent, as a subshell is. */
  isFork: boolean;
  /** The signal that has stopped it, or 0. */
  stopSignal: number;
}

/** The system's processes. A listing that fails throws `ProbeFailed`. */
export interface ProcessTable {
  ticksPerMs: number;
  pids(): number[];
  inGroup(group: number): number[];
  childrenOf(parent: ProcessInfo): number[];
  read(pid: number): ProcessInfo | undefined;
  /** Its variables, each ended by a NUL. Empty where they are not shown, as macOS does not show those of its own programs. */
  environmentOf(pid: number): string;
  /** Its command line. Empty where the system does not show it. */
  argumentsOf(pid: number): string[];
  /** A text that changes whenever it has run. Absent where the system keeps no such account. */
  runStamp?(pid: number): string | undefined;
  folderOf(pid: number): string | undefined;
  /** How often it has gone to sleep. Any process may read this of another, even of a setuid one on Linux. */
  switches(pid: number): number;
}

export function living(pids: number[], table: ProcessTable): ProcessInfo[] {
  return pids.flatMap((pid) => table.read(pid) ?? []).filter(({ state }) => state !== 'Z');
}

/** A look has to stay cheap beside a build that runs thousands. */
const MAX_DESCENDANTS = 256;

/** The children of these processes, and theirs in turn. */
export function descendantsOf(roots: ProcessInfo[], table: ProcessTable): ProcessInfo[] {
  const found = new Map(roots.map((root) => [root.pid, root]));
  for (const parent of found.values()) {
    if (found.size > roots.length + MAX_DESCENDANTS) break;
    const fresh = table.childrenOf(parent).filter((child) => !found.has(child));
    for (const child of living(fresh, table)) found.set(child.pid, child);
  }
  return [...found.values()].slice(roots.length);
}
