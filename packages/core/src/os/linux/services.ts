import type { Services } from '../device.js';
import type { ProcessInfo } from '../processes.js';
import { listeningPorts } from './ports.js';
import { listNumbered, readProc, readProcLink } from './proc.js';

const MAX_DESCRIPTORS = 4096;

export async function servicesOf(all: ProcessInfo[]): Promise<Services> {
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
    ports: found.flatMap(({ ports }) => ports),
    watchesFiles: found.some((one) => one.watchesFiles),
    isWorking,
  };
}
