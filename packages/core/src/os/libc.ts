import { createRequire } from 'node:module';

export type System = 'linux' | 'darwin';

export const SYSTEM: System = process.platform === 'darwin' ? 'darwin' : 'linux';

/** The calls that Node lacks, and two that it has only with an exception for every empty queue. */
export interface Libc {
  read(fd: number, buffer: Uint8Array, length: number): number;
  write(fd: number, buffer: Uint8Array, length: number): number;
  poll(fds: Uint8Array, count: number, timeout: number): number;
  ioctl(fd: number, request: number, type: 'void *', argument: Int32Array): number;
  fcntl(fd: number, command: number, type: 'int', argument: number): number;
  flock(fd: number, operation: number): number;
  tcgetattr(fd: number, termios: Uint8Array): number;
  tcsetattr(fd: number, when: number, termios: Uint8Array): number;
  tcflush(fd: number, queue: number): number;
  tcgetpgrp(fd: number): number;
  getpgid(pid: number): number;
  getsid(pid: number): number;
  getenv(name: string): unknown;
  memset(address: unknown, byte: number, length: number): unknown;
  /** Linux only: on macOS it has more parameters. */
  getxattr(path: string, name: string, value: Uint8Array, size: number): number;
  /** macOS only. */
  proc_pidinfo(pid: number, flavour: number, argument: number, buffer: Uint8Array, size: number): number;
  proc_listpids(type: number, argument: number, pids: Int32Array, size: number): number;
}

const DECLARATIONS: Record<keyof Libc, string> = {
  read: 'long read(int, void *, size_t)',
  write: 'long write(int, void *, size_t)',
  poll: 'int poll(void *, unsigned long, int)',
  // Declared variadic, because on Apple silicon such arguments travel on the stack.
  ioctl: 'int ioctl(int, unsigned long, ...)',
  fcntl: 'int fcntl(int, int, ...)',
  flock: 'int flock(int, int)',
  tcgetattr: 'int tcgetattr(int, void *)',
  tcsetattr: 'int tcsetattr(int, int, void *)',
  tcflush: 'int tcflush(int, int)',
  tcgetpgrp: 'int tcgetpgrp(int)',
  getpgid: 'int getpgid(int)',
  getsid: 'int getsid(int)',
  getenv: 'void *getenv(const char *)',
  memset: 'void *memset(void *, int, size_t)',
  getxattr: 'long getxattr(const char *, const char *, void *, size_t)',
  proc_pidinfo: 'int proc_pidinfo(int, int, uint64_t, void *, int)',
  proc_listpids: 'int proc_listpids(uint32_t, uint32_t, void *, int)',
};

let loaded: Libc | undefined;

function load(): Libc {
  const koffi: typeof import('koffi') = createRequire(import.meta.url)('koffi');
  const library = koffi.load(SYSTEM === 'darwin' ? '/usr/lib/libSystem.B.dylib' : 'libc.so.6');
  const present = Object.entries(DECLARATIONS).filter(
    ([name]) => SYSTEM === 'darwin' || !name.startsWith('proc_'),
  );
  return Object.fromEntries(
    present.map(([name, declaration]) => [name, library.func(declaration)]),
  ) as unknown as Libc;
}

export function libc(): Libc {
  loaded ??= load();
  return loaded;
}
