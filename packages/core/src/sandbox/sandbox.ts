/** The sandbox is a stage of the launch: it puts bubblewrap before the session leader, and changes nothing else. */

import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { quote, ShuckError } from '../errors.js';
import type { Sandbox } from '../launch/launch.js';
import { findPerl } from '../launch/script.js';
import { SHELL_FILES } from '../launch/shells.js';
import type { Launch } from '../os/device.js';
import { locate, workingFolder } from '../os/locate.js';
import { system } from '../os/system.js';
import { homePath, scratchPath } from '../paths.js';
import { CREDENTIALS } from '../programs/credentials.js';
import { refusal } from '../refusals.js';
import type { Limits } from '../types.js';

const PRIVATE_FOLDERS = ['/tmp', '/run'];
const TRIAL_LIMIT_MS = 10_000;

const isInside = (path: string, folder: string): boolean =>
  `${path}/`.startsWith(folder.replace(/\/?$/, '/'));
const unusable = (message: string): ShuckError =>
  new ShuckError('SPAWN_FAILED', `The sandbox cannot be used: ${message}`);
const expanded = (path: string): string => resolve(path.replace(/^~(?=\/|$)/, homedir()));

/** Where a path really is. Nothing if it is not there, or is out of this user's reach in any case. */
function real(path: string): string[] {
  try {
    return [realpathSync(path)];
  } catch {
    return [];
  }
}

function writablePaths({ sandboxWrite = [] }: Limits): string[] {
  const named = sandboxWrite.map((path) => {
    const [found] = real(expanded(path));
    if (!found)
      throw new ShuckError(
        'INVALID_OPTION',
        `${quote(path)} is to be writable in the sandbox, but does not exist`,
      );
    return found;
  });
  const cwd = realpathSync(workingFolder());
  const all = [
    ...new Set(isInside(real(homedir())[0] ?? homedir(), cwd) || cwd === '/' ? named : [cwd, ...named]),
  ];
  // A program could swap a path inside a writable folder for a link, which the next launch would follow.
  return all.filter((path) => !all.some((other) => other !== path && isInside(path, other))).sort();
}

function hiddenPaths({ sandboxHide = [], secretsDir, recordDir }: Limits): string[] {
  // What does not exist yet cannot be covered, and would show once it is made.
  for (const folder of [homePath(), scratchPath(), recordDir]) {
    try {
      if (folder) mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch {
      // Then shuck cannot put anything there either.
    }
  }
  return [
    ...CREDENTIALS,
    ...sandboxHide,
    homePath(),
    '~/.shuck',
    scratchPath(),
    secretsDir ?? [],
    recordDir ?? [],
  ]
    .flat()
    .map(expanded);
}

/** The folders between a writable one and `path`. A program could rename them, and `path` would show under the new name. */
function foldersAbove(path: string, writable: string[]): string[] {
  const parent = dirname(path);
  const canMove = writable.some((folder) => parent !== folder && isInside(parent, folder));
  return canMove ? [...foldersAbove(parent, writable), parent] : [];
}

function covering(hidden: string[], writable: string[]): string[] {
  const present = [...new Set(hidden.flatMap(real))];
  const outermost = present.filter(
    (path) => !present.some((other) => other !== path && isInside(path, other)),
  );
  const isOnShow = (path: string): boolean =>
    !writable.includes('/') || !PRIVATE_FOLDERS.some((folder) => isInside(path, folder));
  // A mount point cannot be renamed.
  const pinned = new Set(outermost.filter(isOnShow).flatMap((path) => foldersAbove(path, writable)));
  return [
    ...[...pinned].flatMap((path) => ['--bind', path, path]),
    ...outermost.flatMap((path) =>
      statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
    ),
  ];
}

function findPrograms(): { bwrap: string; perl: string } {
  if (!system.hasNamespaces)
    throw unusable(
      'it needs Linux. On macOS, run shuck in a Linux virtual machine, or leave the sandbox off',
    );
  // The system's own comes first, since PATH may lead through a folder that programs can write.
  const located = locate('bwrap', `/usr/bin:${process.env.PATH ?? ''}`, '/');
  if (located.type !== 'program')
    throw unusable('bubblewrap is not installed. Install it, as with: apt-get install bubblewrap');
  const perl = findPerl();
  if (!perl) throw unusable('it needs /usr/bin/perl. Install it, as with: apt-get install perl-base');
  return { bwrap: located.path, perl };
}

function tryOut([bwrap = '', ...args]: string[], perl: string): void {
  const { status, stderr, error } = process
    .getBuiltinModule('node:child_process')
    .spawnSync(bwrap, [...args, perl, '-e', '1'], {
      env: {},
      encoding: 'utf8',
      timeout: TRIAL_LIMIT_MS,
    });
  if (status === 0) return;
  throw unusable(
    `bubblewrap failed with ${quote((stderr || error?.message || '').trim())}. The kernel has to allow user namespaces. Under Docker, ` +
      'add --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined',
  );
}

/** Throws unless programs can really be confined here. */
export function openSandbox(limits: Limits): Sandbox {
  const { bwrap, perl } = findPrograms();
  const writable = writablePaths(limits);
  const hidden = hiddenPaths(limits);
  // A link on the way to a hidden path may be turned elsewhere later.
  const firstTargets = hidden.flatMap(real);
  const { sandboxNet = false } = limits;
  const binding = (path: string): string[] => ['--bind', path, path];
  // A writable folder goes on top of the private ones, unless it holds them.
  const holdsOwn = (path: string): boolean => path === '/';
  const base = [
    ...['--unshare-all', ...(sandboxNet ? ['--share-net'] : []), '--cap-drop', 'ALL'],
    ...[writable.some(holdsOwn) ? '--bind' : '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...PRIVATE_FOLDERS.flatMap(real).flatMap((path) => ['--tmpfs', path]),
    ...(sandboxNet ? real('/etc/resolv.conf') : []).flatMap((path) => ['--ro-bind', path, path]),
    ...writable.filter((path) => !holdsOwn(path)).flatMap(binding),
  ];

  function wrapper(cwd: string): string[] {
    const shellFiles = join(scratchPath(), SHELL_FILES);
    const shown = existsSync(shellFiles) ? ['--ro-bind', shellFiles, shellFiles] : [];
    return [bwrap, ...base, ...covering([...hidden, ...firstTargets], writable), ...shown, '--chdir', cwd];
  }

  function confine(launch: Launch): Launch {
    const [cwd = launch.cwd] = real(launch.cwd);
    const isPrivate =
      PRIVATE_FOLDERS.some((path) => cwd !== path && isInside(cwd, path)) &&
      !writable.some((path) => isInside(cwd, path));
    if (isPrivate || hidden.flatMap(real).some((path) => isInside(cwd, path)))
      throw refusal('hiddenFolder', { folder: cwd, instead: writable[0] ?? '/tmp' });
    return { ...launch, env: { ...launch.env, TMPDIR: '/tmp' }, sessionLeader: [...wrapper(cwd), perl] };
  }

  tryOut(wrapper('/'), perl);
  return { id: JSON.stringify([writable, hidden.toSorted(), sandboxNet]), writable, wrapper, confine };
}
