import { locate } from '../locate.js';
import { IS_WINDOWS } from '../os/platform/platform.js';

/** Windows would otherwise refuse even the user's own scripts, and npm is one there. */
export const POWERSHELL_OPTIONS: readonly string[] = ['-NoProfile', '-ExecutionPolicy', 'RemoteSigned'];

/** Version 7 where it is installed, and else the 5.1 that Windows comes with. */
export const powerShellName = (path = ''): string =>
  locate('pwsh', path, '/').type === 'program' ? 'pwsh' : 'powershell';

/** The program and the arguments that run a call's `shell`. */
export const runningLine = (line: string): [command: string, args: string[]] =>
  IS_WINDOWS
    ? [powerShellName(process.env.PATH), [...POWERSHELL_OPTIONS, '-Command', line]]
    : ['bash', ['-c', line]];
