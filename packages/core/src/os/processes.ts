import type { Profile } from '../programs/profile.js';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** R runs, S sleeps, D waits for a disk, T is stopped, Z has ended. */
  state: string;
  name: string;
  profile: Profile;
  threads: number;
  /** Linux only: its controlling terminal, and that terminal's foreground group. */
  terminal?: { path: string; foreground: number };
  /** Linux only: when it started, in ticks since boot. */
  startedAt?: number;
  /** Linux only: it is a copy of its parent, as a subshell is. */
  isFork?: boolean;
  /** Linux only: the signal that has stopped it. */
  stopSignal?: number;
}

/** The system's processes. A listing that fails throws `CannotLook`. */
export interface ProcessTable {
  pids(): number[];
  inGroup(group: number): number[];
  childrenOf(parent: ProcessInfo): number[];
  read(pid: number): ProcessInfo | undefined;
  /** Its variables, each ended by a NUL. Empty where the system does not show them. */
  environmentOf(pid: number): string;
  /** Its command line. Empty where the system does not show it. */
  argumentsOf(pid: number): string[];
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
