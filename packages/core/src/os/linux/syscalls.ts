export type Syscall =
  | 'read'
  | 'sendfile'
  | 'select'
  | 'pselect'
  | 'poll'
  | 'ppoll'
  | 'epoll'
  | 'epoll2'
  | 'socket'
  | 'futex'
  | 'opaque';

// From the kernel's tables: arch/x86/entry/syscalls/syscall_64.tbl and include/uapi/asm-generic/unistd.h.
// `read` covers readv and splice; `socket` is accept and recv; `opaque` is restart_syscall and io_uring_enter.
const NUMBERS: Record<string, Record<Syscall, number[]>> = {
  x64: {
    read: [0, 19, 275],
    sendfile: [40],
    select: [23],
    pselect: [270],
    poll: [7],
    ppoll: [271],
    epoll: [232, 281],
    epoll2: [441],
    socket: [43, 45, 47, 288],
    futex: [202],
    opaque: [219, 426],
  },
  arm64: {
    read: [63, 65, 76],
    sendfile: [71],
    select: [],
    pselect: [72],
    poll: [],
    ppoll: [73],
    epoll: [22],
    epoll2: [441],
    socket: [202, 207, 212, 242],
    futex: [98],
    opaque: [128, 426],
  },
};

const BY_NUMBER = new Map(
  Object.entries(NUMBERS[process.arch] ?? {}).flatMap(([name, numbers]) =>
    numbers.map((number) => [number, name as Syscall] as const),
  ),
);

export const syscallNamed = (number: number): Syscall | undefined => BY_NUMBER.get(number);
