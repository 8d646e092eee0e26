import { type Libc, lazyLibc } from '../libc.js';

interface LinuxCalls {
  getxattr(path: string, name: string, value: Uint8Array, size: number): number;
}

export const libc: () => Libc & LinuxCalls = lazyLibc<LinuxCalls>('libc.so.6', {
  getxattr: 'long getxattr(const char *, const char *, void *, size_t)',
});
