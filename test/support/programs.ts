import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'vitest';

/** Where a program's package is not named after it: Debian's, then Homebrew's. */
const PACKAGES = {
  psql: ['postgresql', 'postgresql@17'],
  initdb: ['postgresql', 'postgresql@17'],
  'redis-server': ['redis-server', 'redis'],
  sshd: ['openssh-server', 'openssh'],
  nginx: ['nginx-light', 'nginx'],
  whiptail: ['whiptail', 'newt'],
  ipython3: ['ipython3', 'ipython'],
  irb: ['ruby', 'ruby'],
  bwrap: ['bubblewrap', 'bubblewrap'],
  busybox: ['busybox-static', 'busybox'],
  ps: ['procps', 'procps'],
  top: ['procps', 'procps'],
  watch: ['procps', 'watch'],
};

const POSTGRES = '/usr/lib/postgresql';
const FOLDERS = [
  ...process.env.PATH.split(delimiter),
  '/usr/sbin',
  ...(existsSync(POSTGRES) ? readdirSync(POSTGRES).map((version) => join(POSTGRES, version, 'bin')) : []),
];

export const pathOf = (program) => FOLDERS.map((folder) => join(folder, program)).find(existsSync);

export const hasKernelProbe = process.platform === 'linux' && process.env.SHUCK_PROBE !== 'portable';

const LINUX_ONLY = ['busybox', 'bwrap', 'gdb', 'posh', 'qemu-system-arm', 'runc'];

const told = new Set();

/** `test`, for tests that need these programs. Without one they fail in CI, and elsewhere say how to get it. */
export function needing(...programs) {
  if (process.platform !== 'linux' && programs.some((program) => LINUX_ONLY.includes(program)))
    return test.skip;
  const missing = programs.find((program) => !pathOf(program));
  if (!missing) return test;
  const [debian, homebrew] = PACKAGES[missing] ?? [missing, missing];
  const cure = `${missing} is missing. Get it with "apt-get install ${debian}" or "brew install ${homebrew}"`;
  const instead = (name) =>
    test(name, ({ skip }) => {
      if (process.env.CI) throw new Error(cure);
      if (!told.has(missing)) process.stderr.write(`Skipping tests: ${cure}\n`);
      told.add(missing);
      skip(cure);
    });
  return Object.assign(instead, { each: () => instead });
}
