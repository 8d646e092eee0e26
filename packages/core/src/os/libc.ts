import { loadKoffi } from './platform/dll.js';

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
};

/** The C library at `path`, with the calls that only its system has. It is loaded on first use. */
export function lazyLibc<Own>(path: string, own: Record<keyof Own, string>): () => Libc & Own {
  let loaded: (Libc & Own) | undefined;
  function load(): Libc & Own {
    const library = loadKoffi().load(path);
    const declarations = Object.entries<string>({ ...DECLARATIONS, ...own });
    return Object.fromEntries(declarations.map(([name, text]) => [name, library.func(text)])) as Libc & Own;
  }
  return () => {
    loaded ??= load();
    return loaded;
  };
}
