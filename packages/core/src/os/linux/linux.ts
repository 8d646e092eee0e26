/** Linux, where /proc shows what each process is doing. */
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { System } from '../system-interface.js';
import { askKernel, kernelTells } from './kernel-probe.js';
import { libc } from './libc.js';
import { userOfConnection } from './ports.js';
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
  userOfConnection,
  appSettingsFolder: () => process.env.XDG_CONFIG_HOME || join(homedir(), '.config'),
  usesMusl: () => readProc('/proc/self/maps')?.includes('/ld-musl-') ?? false,
  reportsFailedExec: true,
  revokesTerminalAtExit: false,
  nudgesEventLoops: true,
  namesForegroundWhenEmpty: true,
  sessionRequests: [0x540e, 0x5410],
  utf8Locale: 'C.UTF-8',
  bashReadsEnv: true,
  hasNamespaces: true,
};
