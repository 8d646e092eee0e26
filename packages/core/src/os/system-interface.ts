import type { Services, Traits } from './device.js';
import type { Activity } from './evidence.js';
import type { Libc } from './libc.js';
import type { ProcessInfo, ProcessTable } from './processes.js';
import type { Tty } from './tty.js';

export interface KernelQuery {
  /** The terminal's, such as /dev/pts/3. */
  path: string;
  canonical: boolean;
  mayBeDormant: boolean;
}

export interface Endpoint {
  address: string;
  port: number;
}

/** All in which Linux and macOS differ. */
export interface System {
  libc(): Libc;
  processes: ProcessTable;
  /** The program's side of a terminal, on this descriptor. */
  tty(fd: number): Tty;
  traits: Omit<Traits, 'kernelTells'>;
  /** The way to ask the kernel what these processes are blocked on, if it says so. */
  kernelProbe(): ((members: ProcessInfo[], query: KernelQuery) => Activity) | undefined;
  servicesOf(all: ProcessInfo[]): Promise<Services>;
  /** The user of the socket that is connected from one place on loopback to another. */
  userOfConnection(from: Endpoint, to: Endpoint): Promise<number | undefined>;
  /** The socket of the user's ssh-agent, where the system runs one. */
  agentSocket?(): Promise<string | undefined>;
  /** Where desktop apps keep their settings. */
  appSettingsFolder(): string;
  usesMusl(): boolean;
  /** node-pty says why the system has refused to start a program. */
  reportsFailedExec: boolean;
  /** The terminal stops working, and drops its unread input, as soon as its program ends. */
  revokesTerminalAtExit: boolean;
  /** A nudge of the terminal also wakes a process that waits in epoll or kqueue. */
  nudgesEventLoops: boolean;
  /** A terminal that has no program yet already answers `tcgetpgrp`, unless the kernel is unfit. */
  namesForegroundWhenEmpty: boolean;
  /** The ioctl requests TIOCSCTTY and TIOCSPGRP. */
  sessionRequests: [takeTerminal: number, setForeground: number];
  utf8Locale: string;
  /** Its bash reads the file that ENV names, in POSIX mode. */
  bashReadsEnv: boolean;
  hasNamespaces: boolean;
}
