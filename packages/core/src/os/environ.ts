import { IS_WINDOWS } from './platform/platform.js';
import { system } from './system.js';

/** Takes a variable out of this process, and out of what /proc/PID/environ and `ps` show of how it was started. */
export function eraseVariable(name: string): void {
  const value = process.env[name];
  if (value === undefined) return;
  // Windows keeps only one copy.
  const address = !IS_WINDOWS && system.libc().getenv(name);
  if (address) system.libc().memset(address, 0, Buffer.byteLength(value));
  delete process.env[name];
}
