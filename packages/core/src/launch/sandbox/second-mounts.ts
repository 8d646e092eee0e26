/** A file system may be mounted in more places than one, as WSLg does with the root. A hidden path shows in each. */
import { join, relative } from 'node:path';
import { isInside } from './places.js';

interface Mount {
  device: string;
  /** The folder of the file system that is mounted. */
  root: string;
  at: string;
}

const unescaped = (field = ''): string =>
  field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));

/** From the text of /proc/self/mountinfo. */
export function mountsIn(table: string): Mount[] {
  return table
    .trim()
    .split('\n')
    .map((line) => {
      const [, , device = '', root, at] = line.split(' ');
      return { device, root: unescaped(root), at: unescaped(at) };
    });
}

const mountOf = (path: string, mounts: Mount[]): Mount | undefined =>
  mounts
    .filter(({ at }) => isInside(path, at))
    .sort((one, other) => one.at.length - other.at.length)
    .at(-1);

/** The other paths of the same file or folder, and with `withParts` those of anything in it. */
export function otherPathsOf(path: string, mounts: Mount[], withParts: boolean): string[] {
  const own = mountOf(path, mounts);
  if (!own) return [];
  const inSystem = join(own.root, relative(own.at, path));
  return mounts.flatMap((mount) => {
    if (mount === own || mount.device !== own.device) return [];
    const holdsIt = isInside(inSystem, mount.root);
    if (!holdsIt && !(withParts && isInside(mount.root, inSystem))) return [];
    const other = holdsIt ? join(mount.at, relative(mount.root, inSystem)) : mount.at;
    return mountOf(other, mounts) === mount ? other : [];
  });
}
