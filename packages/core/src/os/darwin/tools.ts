/** What only one of macOS's own tools can tell. */
import type { Services } from '../device.js';
import { HIDDEN_STATE, type ProcessInfo } from '../processes.js';
import type { Endpoint } from '../system-interface.js';

const LIMIT_MS = 3000;
const LSOF = '/usr/sbin/lsof';

/** Empty if it printed nothing in time. lsof fails whenever it finds nothing, so the status says little. */
function outputOf(tool: string, args: string[]): Promise<string> {
  return new Promise((resolve) => {
    process
      .getBuiltinModule('node:child_process')
      .execFile(tool, args, { timeout: LIMIT_MS, killSignal: 'SIGKILL' }, (_error, stdout) =>
        resolve(stdout),
      );
  });
}

/** macOS does not show who watches files. */
export async function servicesOf(all: ProcessInfo[]): Promise<Services> {
  const pids = all.map(({ pid }) => pid).join();
  const listed = await outputOf(LSOF, ['-nP', '-Fn', '-iTCP', '-sTCP:LISTEN', '-a', '-p', pids]);
  return {
    ports: [...listed.matchAll(/^n.*:(\d+)$/gm)].map(([, port]) => Number(port)),
    watchesFiles: false,
    isWorking: all.some(({ state }) => state === 'R' || state === HIDDEN_STATE),
  };
}

/** lsof shows only the user's own processes, unless that is root. */
export async function userOfConnection(
  from: Endpoint,
  to: Endpoint,
  lsof = LSOF,
): Promise<number | undefined> {
  const nameOf = ({ address, port }: Endpoint): string =>
    `${address === '::1' ? '[::1]' : address.replace('::ffff:', '')}:${port}`;
  const listed = await outputOf(lsof, ['-nP', '-Fun', `-iTCP:${from.port}`]);
  const owner = listed.split(/^p/m).find((fields) => fields.includes(`\nn${nameOf(from)}->${nameOf(to)}\n`));
  const [, user] = /^u(\d+)$/m.exec(owner ?? '') ?? [];
  return user ? Number(user) : undefined;
}

export const agentSocket = async (): Promise<string | undefined> =>
  (await outputOf('/bin/launchctl', ['getenv', 'SSH_AUTH_SOCK'])).trim() || undefined;
