import { darwin } from './darwin/darwin.js';
import { linux } from './linux/linux.js';
import type { System } from './system-interface.js';

/** This is the only place that asks which system shuck runs on. `native.ts` refuses any third one. */
export const system: System = process.platform === 'darwin' ? darwin : linux;

export const appSettingsFolder = (): string => system.appSettingsFolder();

export const probeName = (): 'kernel' | 'portable' => (system.kernelProbe() ? 'kernel' : 'portable');
