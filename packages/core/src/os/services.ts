import { CannotLook } from './descriptors.js';
import type { Services } from './device.js';
import { SYSTEM } from './libc.js';
import { listeningPorts } from './ports.js';
import { listNumbered, readProc, readProcLink } from './proc.js';
import { descendantsOf, living, processes } from './processes.js';

const LSOF_LIMIT_MS = 3000;
const MAX_DESCRIPTORS = 4096;

const sorted = (ports: number[]): number[] => [...new Set(ports)].sort((one, other) => one - other);

function onLinux(pids: number[]): Services {
  const found = pids.map((pid) => {
    const fds = listNumbered(`/proc/${pid}/fd`).slice(0, MAX_DESCRIPTORS);
    const opened = fds.map((fd) => ({ fd, target: readProcLink(`/proc/${pid}/fd/${fd}`) ?? '' }));
    const watchesFiles = opened.some(
      ({ fd, target }) =>
        target === 'anon_inode:inotify' && /^inotify wd:/m.test(readProc(`/proc/${pid}/fdinfo/${fd}`) ?? ''),
    );
    return { ports: listeningPorts(pid, opened), watchesFiles };
  });
  const isWorking = living(pids).some(({ state }) => state === 'R' || state === 'D');
  return {
    ports: sorted(found.flatMap(({ ports }) => ports)),
    watchesFiles: found.some((one) => one.watchesFiles),
    isWorking,
  };
}

/** macOS does not show who watches files. */
function onDarwin(pids: number[]): Promise<Services> {
  const args = ['-nP', '-Fn', '-iTCP', '-sTCP:LISTEN', '-a', '-p', pids.join()];
  const isWorking = living(pids).some(({ state }) => state === 'R');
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

function withDescendants(who: Who): number[] {
  const inGroup = 'group' in who && who.group > 0 ? processes.inGroup(who.group) : [];
  const roots = living('pid' in who ? [who.pid] : inGroup);
  return [...roots, ...descendantsOf(roots)].map(({ pid }) => pid);
}

/** What a process or a group, with its descendants, stands ready for. */
export async function servicesOf(who: Who): Promise<Services> {
  const none = { ports: [], watchesFiles: false, isWorking: true };
  try {
    const pids = withDescendants(who);
    if (pids.length === 0) return none;
    return SYSTEM === 'darwin' ? await onDarwin(pids) : onLinux(pids);
  } catch (error) {
    if (error instanceof CannotLook) return none;
    throw error;
  }
}
