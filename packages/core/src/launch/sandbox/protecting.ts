/** Some files in a project are run by programs outside the sandbox, so a confined program must not write them. */
import { lstatSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { tryRead } from '../../descriptors.js';
import type { Placeholder } from '../../os/device.js';
import { GIT_SETTINGS, PROJECT_SETTINGS } from '../../programs/sandboxed.js';
import { isInAny, real } from './places.js';

/** git refuses a folder or an empty file under this name, and takes a dot for the repository itself. */
const TEXT_OF: Record<string, string> = { commondir: '.\n' };

export const isSetting = (path: string): boolean =>
  basename(dirname(path)) === '.git'
    ? GIT_SETTINGS.includes(basename(path))
    : [...PROJECT_SETTINGS, '.git'].includes(basename(path));

const statsOf = (path: string): Stats | undefined => tryRead(() => lstatSync(path));

/** A `.git` that is a file names a repository elsewhere. Where there is none, `git init` has to work. */
function settingsIn(top: string): string[] {
  if (basename(top) === '.git') return GIT_SETTINGS.map((name) => join(top, name));
  const [git] = real(join(top, '.git'));
  const isFolder = git !== undefined && statsOf(git)?.isDirectory();
  const ofGit = isFolder ? GIT_SETTINGS.map((name) => join(git, name)) : (git ?? []);
  return PROJECT_SETTINGS.map((name) => join(top, name)).concat(ofGit);
}

/** The paths to mount read-only, each with what stands in for it if it is absent. A link cannot be mounted on, so its target is. */
export function protectedIn(tops: string[], writable: string[], opened: string[]): Placeholder[] {
  return tops
    .filter((top) => real(top)[0] === top && statsOf(top)?.isDirectory())
    .flatMap(settingsIn)
    .flatMap((path) => (statsOf(path)?.isSymbolicLink() ? real(path) : path))
    .filter((path) => isInAny(path, writable) && !isInAny(path, opened))
    .map((path) => ({ path, text: TEXT_OF[basename(path)] }));
}
