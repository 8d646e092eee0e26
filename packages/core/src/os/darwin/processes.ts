import { ProbeFailed } from '../../descriptors.js';
import { profileOf } from '../../programs/profile.js';
import { HIDDEN_STATE, type ProcessInfo, type ProcessTable } from '../processes.js';

// The kernel is asked directly, since /bin/ps is setuid and sandboxes refuse it. These are from <sys/proc_info.h>.
const LIST = { all: 1, inGroup: 2, childrenOf: 6 };
const TASK_INFO = { flavour: 4, size: 96, switchesAt: 80, threadsAt: 84, runningAt: 88 };
const FOLDER_INFO = { flavour: 9, size: 2352, pathAt: 152 };

// These are from <sys/sysctl.h>. Unlike libproc, KERN_PROC also describes another user's process.
const KERN_PROC_PID = [1, 14, 1];
const KERN_PROCARGS2 = [1, 49];
const KINFO_SIZE = 648;
const KINFO_AT = {
  startSecs: 0,
  startMicros: 8,
  flags: 32,
  status: 36,
  name: 243,
  stopSignal: 280,
  parent: 560,
  group: 564,
  terminal: 572,
  foreground: 576,
};
const P_EXEC = 0x4000;
const NO_DEVICE = -1;
const STATE_OF_STATUS: Record<number, string> = { 4: 'T', 5: 'Z' };
/** Above the highest process id. */
const MAX_PIDS = 100_000;

export interface Libproc {
  proc_pidinfo(pid: number, flavour: number, argument: number, buffer: Uint8Array, size: number): number;
  proc_listpids(type: number, argument: number, pids: Int32Array, size: number): number;
  sysctl(
    name: Int32Array,
    nameLength: number,
    value: Uint8Array | null,
    size: BigUint64Array,
    newValue: null,
    newSize: 0,
  ): number;
}

const textAt = (buffer: Buffer, at: number): string => buffer.toString('utf8', at, buffer.indexOf(0, at));

function terminalIn(kinfo: Buffer): ProcessInfo['terminal'] {
  const device = kinfo.readInt32LE(KINFO_AT.terminal);
  if (device === NO_DEVICE) return undefined;
  const path = `/dev/ttys${String(device & 0xffffff).padStart(3, '0')}`;
  return { path, foreground: kinfo.readInt32LE(KINFO_AT.foreground) };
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

  /** Nothing for another user's process, which a setuid program such as sudo is too. */
  function info(pid: number, { flavour, size }: { flavour: number; size: number }): Buffer | undefined {
    const buffer = Buffer.alloc(size);
    return libc().proc_pidinfo(pid, flavour, 0, buffer, size) === size ? buffer : undefined;
  }

  /** Gives the length of the value, or 0 if there is none. */
  function sysctl(name: number[], into: Buffer | null): number {
    const size = BigUint64Array.of(BigInt(into?.length ?? 0));
    return libc().sysctl(Int32Array.from(name), name.length, into, size, null, 0) === 0 ? Number(size[0]) : 0;
  }

  /** The value is a count of arguments, the program's path with padding, the arguments, and then the variables. */
  function startOf(pid: number): { args: string[]; variables: string[] } {
    const name = [...KERN_PROCARGS2, pid];
    // A buffer that is too small gets the value's end, so the length is asked for first.
    const value = Buffer.alloc(sysctl(name, null));
    const length = value.length > 0 ? sysctl(name, value) : 0;
    if (length === 0) return { args: [], variables: [] };
    const words = value
      .toString('utf8', 4, length)
      .replace(/^[^\0]*\0+/, '')
      .split('\0');
    const args = words.splice(0, value.readInt32LE(0));
    return { args, variables: words.slice(0, words.indexOf('')) };
  }

  function read(pid: number): ProcessInfo | undefined {
    const kinfo = Buffer.alloc(KINFO_SIZE);
    if (sysctl([...KERN_PROC_PID, pid], kinfo) !== KINFO_SIZE) return undefined;
    // The status says "runnable" of every process that lives. Only its threads say whether it runs.
    const task = info(pid, TASK_INFO);
    const ofThreads = task && (task.readInt32LE(TASK_INFO.runningAt) > 0 ? 'R' : 'S');
    const name = textAt(kinfo, KINFO_AT.name);
    return {
      pid,
      parent: kinfo.readInt32LE(KINFO_AT.parent),
      group: kinfo.readInt32LE(KINFO_AT.group),
      state: STATE_OF_STATUS[kinfo.readInt8(KINFO_AT.status)] ?? ofThreads ?? HIDDEN_STATE,
      name,
      profile: profileOf(name),
      threads: task?.readInt32LE(TASK_INFO.threadsAt) ?? 1,
      terminal: terminalIn(kinfo),
      startedAt: kinfo.readUInt32LE(KINFO_AT.startSecs) * 1e6 + kinfo.readInt32LE(KINFO_AT.startMicros),
      isFork: (kinfo.readInt32LE(KINFO_AT.flags) & P_EXEC) === 0,
      stopSignal: kinfo.readUInt16LE(KINFO_AT.stopSignal),
    };
  }

  return {
    pids: () => list(LIST.all, 0),
    inGroup: (group) => list(LIST.inGroup, group),
    childrenOf: ({ pid }) => list(LIST.childrenOf, pid),
    read,
    environmentOf: (pid) => [...startOf(pid).variables, ''].join('\0'),
    argumentsOf: (pid) => startOf(pid).args,
    folderOf(pid) {
      const folders = info(pid, FOLDER_INFO);
      return (folders && textAt(folders, FOLDER_INFO.pathAt)) || undefined;
    },
    ticksPerMs: 1000,
    switches: (pid) => info(pid, TASK_INFO)?.readInt32LE(TASK_INFO.switchesAt) ?? 0,
  };
}
