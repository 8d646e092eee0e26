import { darwin } from './darwin/darwin.js';
import { linux } from './linux/linux.js';
import type { System } from './system-interface.js';

/** All that differs between the two systems is chosen here. `native.ts` refuses any third one. */
export const system: System = process.platform === 'darwin' ? darwin : linux;

export const appSettingsFolder = (): string => system.appSettingsFolder();

export const probeName = (): 'kernel' | 'portable' => (system.kernelProbe() ? 'kernel' : 'portable');
