import { libc } from './libc.js';

/** Takes a variable out of this process, and out of what /proc/PID/environ and `ps` show of how it was started. */
export function eraseVariable(name: string): void {
  const value = process.env[name];
  if (value === undefined) return;
  const address = libc().getenv(name);
  if (address) libc().memset(address, 0, Buffer.byteLength(value));
  delete process.env[name];
}
