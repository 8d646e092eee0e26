import { lazy } from '../lazy.js';
import type { Size } from '../types.js';
import type { Device, DeviceEvents, Launch } from './device.js';
import { IS_WINDOWS } from './platform/platform.js';
import { Pty } from './pty.js';

export type DeviceClass = new (launch: Launch, size: Size, events: DeviceEvents) => Device;

/** What runs a program on this system. */
export const loadDevice: () => Promise<DeviceClass> = lazy<DeviceClass>(async () =>
  IS_WINDOWS ? (await import('./windows/console-device.js')).ConsoleDevice : Pty,
);
