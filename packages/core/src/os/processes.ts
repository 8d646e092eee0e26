import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { libc } from './libc.js';
import { listNumbered, readProc } from './proc.js';

export interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
  /** The first letter of `ps`'s state: R runs, S sleeps, T is stopped, Z has ended. */
  state: string;
  name: string;
}

let procExists: boolean | undefined;

/** False on macOS, and wherever SHUCK_PROBE=portable asks to go the way that macOS goes. */
export function usesProc(): boolean {
  procExists ??= existsSync('/proc/self/stat');
  return procExists && process.env.SHUCK_PROBE?.trim().toLowerCase() !== 'portable';
}

export function readProcess(pid: number): ProcessInfo | undefined {
  const [, name, state, parent, group] =
    /\((.*)\) (\S) (\d+) (-?\d+)/s.exec(readProc(`/proc/${pid}/stat`) ?? '') ?? [];
  return state ? { pid, parent: Number(parent), group: Number(group), state, name: name ?? '' } : undefined;
}

const PS_SHARED_MS = 50;
let lastPs: { at: number; processes: ProcessInfo[] } = { at: -Infinity, processes: [] };

/** Running `ps` takes many milliseconds, so terminals share a listing that is fresh enough for them. */
function askPs(notBefore: number): ProcessInfo[] {
  const at = performance.now();
  if (lastPs.at > notBefore && at - lastPs.at < PS_SHARED_MS) return lastPs.processes;
  const columns = ['pid=', 'ppid=', 'pgid=', 'stat=', 'comm='].flatMap((column) => ['-o', column]);
  const { stdout } = spawnSync('/bin/ps', ['-A', ...columns], { encoding: 'utf8', maxBuffer: 2 ** 24 });
  const processes = [...(stdout ?? '').matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S)\S* +(.*)$/gm)].map((row) => ({
    pid: Number(row[1]),
    parent: Number(row[2]),
    group: Number(row[3]),
    state: row[4] ?? '',
    name: basename(row[5] ?? ''),
  }));
  lastPs = { at, processes };
  return processes;
}

export function allProcesses(): ProcessInfo[] {
  return usesProc() ? listNumbered('/proc').flatMap((pid) => readProcess(pid) ?? []) : askPs(Infinity);
}

/** The living members of a process group, as they were at some time after `notBefore`. */
export function groupMembers(group: number, notBefore: number): ProcessInfo[] {
  const members = usesProc()
    ? listNumbered('/proc')
        .filter((pid) => libc().getpgid(pid) === group)
        .flatMap((pid) => readProcess(pid) ?? [])
    : askPs(notBefore).filter((info) => info.group === group);
  return members.filter(({ state }) => state !== 'Z');
}
