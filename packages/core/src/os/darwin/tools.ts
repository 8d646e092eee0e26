import type { Services } from '../device.js';
import type { ProcessInfo } from '../processes.js';

const LSOF_LIMIT_MS = 3000;

/** macOS does not show who watches files. */
export function servicesOf(all: ProcessInfo[]): Promise<Services> {
  const args = ['-nP', '-Fn', '-iTCP', '-sTCP:LISTEN', '-a', '-p', all.map(({ pid }) => pid).join()];
  const isWorking = all.some(({ state }) => state === 'R');
  return new Promise((resolve) => {
    process
      .getBuiltinModule('node:child_process')
      .execFile('/usr/sbin/lsof', args, { timeout: LSOF_LIMIT_MS }, (_error, stdout) => {
        const ports = [...stdout.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port));
        resolve({ ports, watchesFiles: false, isWorking });
      });
  });
}
