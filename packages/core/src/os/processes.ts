import { existsSync } from 'node:fs';
import { darwinProcesses } from './darwin/processes.js';
import { libc, SYSTEM } from './libc.js';
import { listNumbered, readProc } from './linux/proc.js';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** R runs, S sleeps, D waits for a disk, T is stopped, Z has ended. */
  state: string;
  name: string;
  threads: number;
  /** Linux only: its controlling terminal, and that terminal's foreground group. */
  terminal?: { path: string; foreground: number };
  /** Linux only: when it started, in ticks since boot. */
  startedAt?: number;
}

/** The system's processes. A listing that fails throws `CannotLook`. */
export interface ProcessTable {
  pids(): number[];
  inGroup(group: number): number[];
  childrenOf(parent: ProcessInfo): number[];
  read(pid: number): ProcessInfo | undefined;
  /** How often it has gone to sleep. Any process may read this of another, even of a setuid one on Linux. */
  switches(pid: number): number;
}

const PTY_MAJOR = 136;

function terminalOf(device: number, foreground: number): ProcessInfo['terminal'] {
  if (device === 0) return undefined;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  return { path: `/dev/pts/${(((device >> 8) & 0xfff) - PTY_MAJOR) * 256 + minor}`, foreground };
}

function readStat(pid: number): ProcessInfo | undefined {
  const [, name = '', rest] = /\((.*)\) (\S .*)/s.exec(readProc(`/proc/${pid}/stat`) ?? '') ?? [];
  if (!rest) return undefined;
  const fields = rest.split(' ', 20);
  const at = (index: number): number => Number(fields[index]);
  const terminal = terminalOf(at(4), at(5));
  return {
    pid,
    name,
    state: rest.charAt(0),
    parent: at(1),
    group: at(2),
    terminal,
    threads: at(17),
    startedAt: at(19),
  };
}

let listsChildren: boolean | undefined;

function childrenOf({ pid, threads }: ProcessInfo): number[] {
  listsChildren ??= existsSync(`/proc/self/task/${process.pid}/children`);
  if (!listsChildren) return listNumbered('/proc').filter((other) => readStat(other)?.parent === pid);
  const lists = (threads === 1 ? [pid] : listNumbered(`/proc/${pid}/task`)).map(
    (task) => readProc(`/proc/${pid}/task/${task}/children`) ?? '',
  );
  return lists.join(' ').split(' ').filter(Boolean).map(Number);
}

const LINUX: ProcessTable = {
  pids: () => listNumbered('/proc'),
  inGroup: (group) => listNumbered('/proc').filter((pid) => libc().getpgid(pid) === group),
  childrenOf,
  read: readStat,
  switches: (pid) =>
    Number(/^voluntary_ctxt_switches:\s+(\d+)/m.exec(readProc(`/proc/${pid}/status`) ?? '')?.[1] ?? 0),
};

export const processes: ProcessTable = SYSTEM === 'darwin' ? darwinProcesses(libc) : LINUX;

export function living(pids: number[], table: ProcessTable = processes): ProcessInfo[] {
  return pids.flatMap((pid) => table.read(pid) ?? []).filter(({ state }) => state !== 'Z');
}

/** A look has to stay cheap beside a build that runs thousands. */
const MAX_DESCENDANTS = 256;

/** The children of these processes, and theirs in turn. */
export function descendantsOf(roots: ProcessInfo[], table: ProcessTable = processes): ProcessInfo[] {
  const found = new Map(roots.map((root) => [root.pid, root]));
  for (const parent of found.values()) {
    if (found.size > roots.length + MAX_DESCENDANTS) break;
    const fresh = table.childrenOf(parent).filter((child) => !found.has(child));
    for (const child of living(fresh, table)) found.set(child.pid, child);
  }
  return [...found.values()].slice(roots.length);
}
