/** macOS, which has no /proc, so that only the portable probe works there. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import { lazyLibc } from '../libc.js';
import type { System } from '../system-interface.js';
import { darwinProcesses, type Libproc } from './processes.js';
import { agentSocket, servicesOf, userOfConnection } from './tools.js';
import { DarwinTty } from './tty.js';

const libc = lazyLibc<Libproc>('/usr/lib/libSystem.B.dylib', {
  proc_pidinfo: 'int proc_pidinfo(int, int, uint64_t, void *, int)',
  proc_listpids: 'int proc_listpids(uint32_t, uint32_t, void *, int)',
  sysctl: 'int sysctl(void *, unsigned int, void *, void *, void *, size_t)',
});

export const darwin: System = {
  libc,
  processes: darwinProcesses(libc),
  tty: (fd) => new DarwinTty(fd, libc()),
  // A read that fills its buffer leaves the Ctrl+D behind, where it reads as end-of-file. So a line is not
  // pushed, and a long one goes in pieces of a prime size, which no larger buffer divides.
  traits: { pushesLines: false, pieceBytes: 997, listsPortsQuickly: false },
  kernelProbe: () => undefined,
  servicesOf,
  userOfConnection,
  agentSocket,
  appSettingsFolder: () => join(homedir(), 'Library/Application Support'),
  usesMusl: () => false,
  reportsFailedExec: false,
  revokesTerminalAtExit: true,
  nudgesEventLoops: false,
  namesForegroundWhenEmpty: false,
  sessionRequests: [0x20007461, 0x80047476],
  utf8Locale: 'en_US.UTF-8',
  bashReadsEnv: false,
  hasNamespaces: false,
};
