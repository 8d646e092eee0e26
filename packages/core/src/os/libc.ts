import { createRequire } from 'node:module';

export const IS_DARWIN: boolean = process.platform === 'darwin';

/** The calls that Node lacks, and two that it has only with an exception for every empty queue. */
interface Libc {
  read(fd: number, buffer: Uint8Array, length: number): number;
  write(fd: number, buffer: Uint8Array, length: number): number;
  poll(fds: Uint8Array, count: number, timeout: number): number;
  ioctl(fd: number, request: number, type: 'void *', argument: Int32Array): number;
  fcntl(fd: number, command: number, type: 'int', argument: number): number;
  tcgetattr(fd: number, termios: Uint8Array): number;
  tcsetattr(fd: number, when: number, termios: Uint8Array): number;
  tcflush(fd: number, queue: number): number;
  tcgetpgrp(fd: number): number;
  getpgid(pid: number): number;
  getsid(pid: number): number;
  /** macOS only. */
  proc_pidinfo?(pid: number, flavour: number, argument: number, buffer: Uint8Array, size: number): number;
}

let loaded: Libc | undefined;

function load(): Libc {
  const koffi: typeof import('koffi') = createRequire(import.meta.url)('koffi');
  const library = koffi.load(IS_DARWIN ? '/usr/lib/libSystem.B.dylib' : 'libc.so.6');
  return {
    read: library.func('long read(int, void *, size_t)'),
    write: library.func('long write(int, void *, size_t)'),
    poll: library.func('int poll(void *, unsigned long, int)'),
    // Declared variadic, because on Apple silicon such arguments travel on the stack.
    ioctl: library.func('int ioctl(int, unsigned long, ...)'),
    fcntl: library.func('int fcntl(int, int, ...)'),
    tcgetattr: library.func('int tcgetattr(int, void *)'),
    tcsetattr: library.func('int tcsetattr(int, int, void *)'),
    tcflush: library.func('int tcflush(int, int)'),
    tcgetpgrp: library.func('int tcgetpgrp(int)'),
    getpgid: library.func('int getpgid(int)'),
    getsid: library.func('int getsid(int)'),
    proc_pidinfo: IS_DARWIN ? library.func('int proc_pidinfo(int, int, uint64_t, void *, int)') : undefined,
  };
}

export function libc(): Libc {
  loaded ??= load();
  return loaded;
}
