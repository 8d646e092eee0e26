/** Linux, where /proc shows what each process is doing. */
import type { System } from '../system-interface.js';
import { askKernel, kernelTells } from './kernel-probe.js';
import { libc } from './libc.js';
import { readProc } from './proc.js';
import { linuxProcesses } from './processes.js';
import { servicesOf } from './services.js';
import { LinuxTty } from './tty.js';

export const linux: System = {
  libc,
  processes: linuxProcesses,
  tty: (fd) => new LinuxTty(fd, libc()),
  traits: { pushesLines: true, pieceBytes: 512, listsPortsQuickly: true },
  kernelProbe: () => (kernelTells() ? askKernel : undefined),
  servicesOf,
  usesMusl: () => readProc('/proc/self/maps')?.includes('/ld-musl-') ?? false,
  revokesTerminalAtExit: false,
  nudgesEventLoops: true,
  namesForegroundWhenEmpty: true,
  sessionRequests: [0x540e, 0x5410],
  maxSocketPath: 107,
  utf8Locale: 'C.UTF-8',
  bashReadsEnv: true,
  hasNamespaces: true,
};
