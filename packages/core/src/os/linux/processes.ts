import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { profileOf } from '../../programs/profile.js';
import type { ProcessInfo, ProcessTable } from '../processes.js';
import { libc } from './libc.js';
import { listNumbered, readProc, readProcLink } from './proc.js';

const PTY_MAJOR = 136;
const FORKED_WITHOUT_EXEC = 0x40;

function terminalOf(device: number, foreground: number): ProcessInfo['terminal'] {
  if (device === 0) return undefined;
  const minor = (device & 0xff) | ((device >>> 12) & 0xfff00);
  return { path: `/dev/pts/${(((device >> 8) & 0xfff) - PTY_MAJOR) * 256 + minor}`, foreground };
}

/** The kernel names a script's process after the script, which is not the program that is known by that name. */
function readName(pid: number, fileName: string): string | undefined {
  const words = (readProc(`/proc/${pid}/cmdline`) ?? '').split('\0', 3);
  // In the middle of an exec, a process has its new name and no arguments yet.
  if (!words[0]) return undefined;
  const [program = '', ...args] = words.map((word) => basename(word));
  return args.includes(fileName) && !program.includes(fileName) ? `${program} ${fileName}` : fileName;
}

/** Most looks are at the process of the last one. */
let lastNamed: { key: string; name?: string } = { key: '' };

function nameOf(pid: number, fileName: string): string {
  if (Object.keys(profileOf(fileName)).length === 0) return fileName;
  const key = `${pid} ${fileName}`;
  // A script may go on to become the program whose name it has.
  if (lastNamed.key !== key || lastNamed.name !== fileName)
    lastNamed = { key, name: readName(pid, fileName) };
  return lastNamed.name ?? fileName;
}

function readStat(pid: number): ProcessInfo | undefined {
  const [, fileName = '', rest] = /\((.*)\) (\S .*)/s.exec(readProc(`/proc/${pid}/stat`) ?? '') ?? [];
  if (!rest) return undefined;
  const name = nameOf(pid, fileName);
  const fields = rest.split(' ', 50);
  const at = (index: number): number => Number(fields[index]);
  const terminal = terminalOf(at(4), at(5));
  return {
    pid,
    name,
    profile: profileOf(name),
    state: rest.charAt(0),
    parent: at(1),
    group: at(2),
    terminal,
    threads: at(17),
    startedAt: at(19),
    isFork: (at(6) & FORKED_WITHOUT_EXEC) !== 0,
    stopSignal: at(49),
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

export const linuxProcesses: ProcessTable = {
  ticksPerMs: 0.1,
  pids: () => listNumbered('/proc'),
  inGroup: (group) => listNumbered('/proc').filter((pid) => libc().getpgid(pid) === group),
  childrenOf,
  read: readStat,
  environmentOf: (pid) => readProc(`/proc/${pid}/environ`) ?? '',
  argumentsOf: (pid) => readProc(`/proc/${pid}/cmdline`)?.split('\0').slice(0, -1) ?? [],
  folderOf: (pid) => readProcLink(`/proc/${pid}/cwd`),
  // A kernel that does not count shows zeros.
  runStamp: (pid) => /^[1-9].*/.exec(readProc(`/proc/${pid}/schedstat`) ?? '')?.[0],
  switches: (pid) =>
    Number(/^voluntary_ctxt_switches:\s+(\d+)/m.exec(readProc(`/proc/${pid}/status`) ?? '')?.[1] ?? 0),
};
