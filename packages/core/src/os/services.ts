import { ProbeFailed } from './descriptors.js';
import type { Services } from './device.js';
import { SYSTEM } from './libc.js';
import { listeningPorts } from './linux/ports.js';
import { listNumbered, readProc, readProcLink } from './linux/proc.js';
import { descendantsOf, living, type ProcessInfo, processes } from './processes.js';

const LSOF_LIMIT_MS = 3000;
const MAX_DESCRIPTORS = 4096;

const sorted = (ports: number[]): number[] => [...new Set(ports)].sort((one, other) => one - other);

function onLinux(all: ProcessInfo[]): Services {
  const found = all.map(({ pid }) => {
    const fds = listNumbered(`/proc/${pid}/fd`).slice(0, MAX_DESCRIPTORS);
    const opened = fds.map((fd) => ({ fd, target: readProcLink(`/proc/${pid}/fd/${fd}`) ?? '' }));
    const watchesFiles = opened.some(
      ({ fd, target }) =>
        target === 'anon_inode:inotify' && /^inotify wd:/m.test(readProc(`/proc/${pid}/fdinfo/${fd}`) ?? ''),
    );
    return { ports: listeningPorts(pid, opened), watchesFiles };
  });
  const isWorking = all.some(({ state }) => state === 'R' || state === 'D');
  return {
    ports: sorted(found.flatMap(({ ports }) => ports)),
    watchesFiles: found.some((one) => one.watchesFiles),
    isWorking,
  };
}

/** macOS does not show who watches files. */
function onDarwin(all: ProcessInfo[]): Promise<Services> {
  const args = ['-nP', '-Fn', '-iTCP', '-sTCP:LISTEN', '-a', '-p', all.map(({ pid }) => pid).join()];
  const isWorking = all.some(({ state }) => state === 'R');
  return new Promise((resolve) => {
    process
      .getBuiltinModule('node:child_process')
      .execFile('/usr/sbin/lsof', args, { timeout: LSOF_LIMIT_MS }, (_error, stdout) => {
        const ports = [...stdout.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port));
        resolve({ ports: sorted(ports), watchesFiles: false, isWorking });
      });
  });
}

type Who = { pid: number } | { group: number };

function withDescendants(who: Who): ProcessInfo[] {
  const inGroup = 'group' in who && who.group > 0 ? processes.inGroup(who.group) : [];
  const roots = living('pid' in who ? [who.pid] : inGroup);
  return [...roots, ...descendantsOf(roots)];
}

/** What a process or a group, with its descendants, stands ready for. */
export async function servicesOf(who: Who): Promise<Services> {
  const none = { ports: [], watchesFiles: false, isWorking: true };
  try {
    const all = withDescendants(who);
    if (all.length === 0) return none;
    return SYSTEM === 'darwin' ? await onDarwin(all) : onLinux(all);
  } catch (error) {
    if (error instanceof ProbeFailed) return none;
    throw error;
  }
}
