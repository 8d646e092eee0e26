/** The sandbox is a stage of the launch: it puts bubblewrap before the session leader, with the mounts of mounts.ts. */

import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname } from 'node:path';
import { quote, ShuckError } from '../../errors.js';
import { locate, workingFolder } from '../../locate.js';
import type { Notice } from '../../notices.js';
import type { Launch } from '../../os/device.js';
import { IS_WINDOWS } from '../../os/platform/platform.js';
import { system } from '../../os/system.js';
import { homePath, makeFolder, scratchPath } from '../../paths.js';
import { CREDENTIALS, SYSTEM_CREDENTIALS } from '../../programs/credentials.js';
import { refusal } from '../../refusals.js';
import type { Limits } from '../../types.js';
import type { Sandbox } from '../launch.js';
import { findPerl } from '../session-leader.js';
import { mountsFor, type Rules } from './mounts.js';
import { expanded, isInAny, isInside, outermost, PRIVATE_FOLDERS, real, realAbove } from './places.js';
import { isSetting } from './protecting.js';
import { privateCaches } from './stand-ins.js';

const TRIAL_LIMIT_MS = 10_000;

const unusable = (message: string): ShuckError =>
  new ShuckError('SPAWN_FAILED', `The sandbox cannot be used: ${message}`);

/** The working folder, unless that is HOME or above it, and the paths that are named. */
function grantedPaths({ sandboxWrite = [] }: Limits): { cwd: string[]; named: string[] } {
  const cwd = realpathSync(workingFolder());
  const named = sandboxWrite.map(expanded).map((path) => {
    const [found] = real(path);
    if (found || isSetting(path)) return found ?? realAbove(path);
    throw new ShuckError(
      'INVALID_OPTION',
      `${quote(path)} is to be writable in the sandbox, but does not exist`,
    );
  });
  return { cwd: isInside(real(homedir())[0] ?? homedir(), cwd) || cwd === '/' ? [] : [cwd], named };
}

function hiddenPaths({ sandboxHide = [], secretsDir, recordDir }: Limits): string[] {
  // What does not exist yet cannot be covered, and would show once it is made.
  for (const folder of [homePath(), scratchPath(), recordDir]) {
    try {
      if (folder) makeFolder(folder);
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

function findPrograms(): { bwrap: string; perl: string } {
  if (IS_WINDOWS)
    throw unusable('it needs Linux. On Windows, run shuck inside WSL, or leave the sandbox off');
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
    `bubblewrap failed with ${quote((stderr || error?.message || '').trim())}. The kernel has to allow user namespaces. ` +
      'On Ubuntu 24.04 and later, give bwrap an AppArmor profile with the rule "userns,", or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. ' +
      'Under Docker, add --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined',
  );
}

/** A linked work tree needs its repository to be writable, and that must not open the hooks. */
const isRepository = (path: string): boolean => basename(path) === '.git' && real(`${path}/.`).length > 0;

function rulesOf(limits: Limits): Rules {
  const { cwd, named } = grantedPaths(limits);
  const granted = [...new Set([...cwd, ...named])];
  const opened = named
    .filter((path) => !isRepository(path) && (isSetting(path) || isSetting(dirname(path))))
    .sort();
  const hidden = hiddenPaths(limits);
  return {
    // A program could swap a path inside a writable folder for a link, which the next launch would follow.
    writable: outermost(granted.flatMap(real)).sort(),
    projects: granted.filter((path) => !opened.includes(path)).sort(),
    opened,
    // A link on the way to a hidden path may be turned elsewhere later.
    hidden: [...new Set([...hidden, ...hidden.flatMap(real)])].sort(),
    hasNetwork: limits.sandboxNet ?? false,
  };
}

/** Throws unless programs can really be confined here. */
export function openSandbox(limits: Limits): Sandbox {
  const { bwrap, perl } = findPrograms();
  const rules = rulesOf(limits);
  const { writable, hasNetwork } = rules;
  const base = [bwrap, '--unshare-all', ...(hasNetwork ? ['--share-net'] : []), '--cap-drop', 'ALL'];
  const wrapper = (cwd: string): string[] => [...base, ...mountsFor(rules, 'look-up').args, '--chdir', cwd];

  function confine(launch: Launch, staysOpen: boolean): { launch: Launch; notice?: Notice } {
    const [cwd = launch.cwd] = real(launch.cwd);
    const isPrivate =
      PRIVATE_FOLDERS.some((path) => cwd !== path && isInside(cwd, path)) && !isInAny(cwd, writable);
    if (isPrivate || isInAny(cwd, [...rules.hidden, ...SYSTEM_CREDENTIALS]))
      throw refusal('hiddenFolder', { folder: cwd, instead: writable[0] ?? '/tmp' });
    const { args, placeholders, notice } = mountsFor(rules, staysOpen ? 'terminal' : 'call');
    const env = { ...launch.env, ...privateCaches(launch.env, cwd, writable), TMPDIR: '/tmp' };
    const sessionLeader = [...base, ...args, '--chdir', cwd, perl];
    return { launch: { ...launch, env, sessionLeader, placeholders, hasOwnNetwork: !hasNetwork }, notice };
  }

  tryOut(wrapper('/'), perl);
  // Where a link leads may differ between two callers with the same settings.
  const settings = JSON.stringify({ ...rules, hidden: hiddenPaths(limits).sort() });
  const id = process.getBuiltinModule('node:crypto').hash('sha256', settings).slice(0, 20);
  return { id, writable, wrapper, confine };
}
