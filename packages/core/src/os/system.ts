import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { darwin } from './darwin/darwin.js';
import { linux } from './linux/linux.js';
import { IS_WINDOWS } from './platform/platform.js';
import type { System } from './system-interface.js';

/** All that differs between the two systems is chosen here. Windows has windows/ in their place, and `native.ts` refuses any other. */
export const system: System = process.platform === 'darwin' ? darwin : linux;

/** Windows gives an app from its store a folder of its own, which hides the usual one. */
export function appSettingsFolder(app: string): string {
  if (!IS_WINDOWS) return join(system.appSettingsFolder(), app);
  const { APPDATA = '', LOCALAPPDATA = '' } = process.env;
  const packages = join(LOCALAPPDATA, 'Packages');
  const own = (existsSync(packages) ? readdirSync(packages) : [])
    .filter((name) => name.startsWith(`${app}_`))
    .map((name) => join(packages, name, 'LocalCache/Roaming', app));
  return own.find(existsSync) ?? join(APPDATA, app);
}

export function probeName(): 'kernel' | 'portable' | 'console' {
  if (IS_WINDOWS) return 'console';
  return system.kernelProbe() ? 'kernel' : 'portable';
}
