/** bubblewrap's arguments for one launch. A later mount lies on top of an earlier one, so their order decides. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Notice } from '../../notices.js';
import type { Placeholder } from '../../os/device.js';
import { scratchPath } from '../../paths.js';
import { SYSTEM_CREDENTIALS } from '../../programs/credentials.js';
import { hookFolderName } from '../hook-files.js';
import { covering, rebuilding } from './hiding.js';
import { isInAny, isInside, outermost, PRIVATE_FOLDERS, pinning, real, realAbove } from './places.js';
import { protectedIn } from './protecting.js';
import { mountsIn, otherPathsOf } from './second-mounts.js';
import { sshSettings } from './stand-ins.js';

/** What one sandbox allows. */
export interface Rules {
  /** None is inside another. */
  writable: string[];
  /** The folders whose settings are protected, and the settings that the owner has opened all the same. */
  projects: string[];
  opened: string[];
  hidden: string[];
  hasNetwork: boolean;
}

/** `look-up`: the login shell is asked for a command, and writes nothing. `terminal`: the program stays open. */
export type Use = 'look-up' | 'call' | 'terminal';

export interface Mounts {
  args: string[];
  placeholders: Placeholder[];
  notice?: Notice;
}

const each = (option: string, paths: string[]): string[] => paths.flatMap((path) => [option, path, path]);

/** Each hidden path where it is or would be, where it leads, and wherever else that is mounted. */
function everyPathOf(hidden: string[], writable: string[]): string[] {
  const mounts = mountsIn(readFileSync('/proc/self/mountinfo', 'utf8'));
  const own = [...new Set(hidden.flatMap((path) => [realAbove(path), ...real(path)]))];
  const others = [
    ...own.flatMap((path) => otherPathsOf(path, mounts, true)),
    ...PRIVATE_FOLDERS.flatMap(real).flatMap((path) => otherPathsOf(path, mounts, false)),
  ];
  return [...own, ...others.filter((path) => !writable.some((folder) => isInside(folder, path)))];
}

export function mountsFor({ writable, projects, opened, hidden, hasNetwork }: Rules, use: Use): Mounts {
  const bind = use === 'look-up' ? '--ro-bind' : '--bind';
  const changeable = use === 'look-up' ? [] : writable;
  const everywhere = everyPathOf([...hidden, ...SYSTEM_CREDENTIALS], writable);
  const present = outermost(everywhere.flatMap(real));
  // Mounting /etc afresh would keep newly installed programs from working.
  const lasting = everywhere.filter((path) => !SYSTEM_CREDENTIALS.some((one) => path.endsWith(one)));
  const { mounts, last, notice } = rebuilding(use === 'terminal' ? lasting : [], writable);
  const placeholders = protectedIn(projects, changeable, opened);
  const readOnly = placeholders.map(({ path }) => path);
  const reopened = opened.filter((path) => isInAny(path, readOnly) && real(path)[0] === path);
  const args = [
    ...[writable.includes('/') ? bind : '--ro-bind', '/', '/', ...mounts, '--dev', '/dev', '--proc', '/proc'],
    ...PRIVATE_FOLDERS.flatMap(real).flatMap((path) => ['--tmpfs', path]),
    ...each('--ro-bind', hasNetwork ? real('/etc/resolv.conf') : []),
    // A writable folder goes on top of the private ones, unless it holds them.
    ...each(
      bind,
      writable.filter((path) => path !== '/'),
    ),
    ...pinning([...present, ...readOnly], changeable),
    ...each('--ro-bind-try', readOnly),
    ...each('--bind', reopened),
    ...sshSettings(),
    ...covering(present),
    ...each('--ro-bind', [join(scratchPath(), hookFolderName())].filter(existsSync)),
    ...last,
  ];
  return { args, placeholders, notice };
}
