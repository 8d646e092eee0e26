import { profileOf } from '../../programs/profile.js';
import { ProbeFailed } from '../descriptors.js';
import type { ProcessInfo, ProcessTable } from '../processes.js';

// From macOS's <sys/proc_info.h>. libproc is asked directly, since /bin/ps is setuid and sandboxes refuse it.
const LIST = { all: 1, inGroup: 2, childrenOf: 6 };
const SHORT_INFO = { flavour: 13, size: 64, parentAt: 4, groupAt: 8, statusAt: 12, nameAt: 16, nameEnd: 32 };
const TASK_INFO = { flavour: 4, size: 96, switchesAt: 80, threadsAt: 84, runningAt: 88 };
const STATE_OF_STATUS: Record<number, string> = { 4: 'T', 5: 'Z' };
/** Above the highest process id. */
const MAX_PIDS = 100_000;

export interface Libproc {
  proc_pidinfo(pid: number, flavour: number, argument: number, buffer: Uint8Array, size: number): number;
  proc_listpids(type: number, argument: number, pids: Int32Array, size: number): number;
}

export function darwinProcesses(libc: () => Libproc): ProcessTable {
  let pids: Int32Array | undefined;

  function list(type: number, argument: number): number[] {
    pids ??= new Int32Array(MAX_PIDS);
    const bytes = libc().proc_listpids(type, argument, pids, pids.byteLength);
    // libproc gives 0 for a failure too, and there is always at least this process.
    if (bytes <= 0 && type === LIST.all) throw new ProbeFailed('The processes could not be listed');
    return [...pids.subarray(0, Math.max(bytes, 0) / 4)].filter((pid) => pid > 0);
  }

  function info(pid: number, { flavour, size }: { flavour: number; size: number }): Buffer | undefined {
    const buffer = Buffer.alloc(size);
    return libc().proc_pidinfo(pid, flavour, 0, buffer, size) === size ? buffer : undefined;
  }

  function read(pid: number): ProcessInfo | undefined {
    const short = info(pid, SHORT_INFO);
    if (!short) return undefined;
    // The status says "runnable" of every process that lives. Only its threads say whether it runs.
    const task = info(pid, TASK_INFO);
    const awake = task?.readInt32LE(TASK_INFO.runningAt) ? 'R' : 'S';
    const name = short.toString('utf8', SHORT_INFO.nameAt, SHORT_INFO.nameEnd).replace(/\0.*/s, '');
    return {
      pid,
      parent: short.readInt32LE(SHORT_INFO.parentAt),
      group: short.readInt32LE(SHORT_INFO.groupAt),
      state: STATE_OF_STATUS[short.readInt32LE(SHORT_INFO.statusAt)] ?? awake,
      name,
      profile: profileOf(name),
      threads: task?.readInt32LE(TASK_INFO.threadsAt) ?? 1,
    };
  }

  return {
    pids: () => list(LIST.all, 0),
    inGroup: (group) => list(LIST.inGroup, group),
    childrenOf: ({ pid }) => list(LIST.childrenOf, pid),
    read,
    environmentOf: () => '',
    argumentsOf: () => [],
    folderOf: () => undefined,
    switches: (pid) => info(pid, TASK_INFO)?.readInt32LE(TASK_INFO.switchesAt) ?? 0,
  };
}
