import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';

/** Each program gets empty ones of its own. */
export const PRIVATE_FOLDERS: readonly string[] = ['/tmp', '/run'];

export const isInside = (path: string, folder: string): boolean =>
  `${path}/`.startsWith(folder.replace(/\/?$/, '/'));

export const isInAny = (path: string, folders: readonly string[]): boolean =>
  folders.some((folder) => isInside(path, folder));

export const outermost = (paths: string[]): string[] =>
  [...new Set(paths)].filter((path) => !paths.some((other) => other !== path && isInside(path, other)));

export const expanded = (path: string): string => resolve(path.replace(/^~(?=\/|$)/, homedir()));

/** Where a path really is. Nothing if it is not there, or is out of this user's reach in any case. */
export function real(path: string): string[] {
  try {
    // Most are absent, and an error costs ten times as much as asking first.
    return existsSync(path) ? [realpathSync.native(path)] : [];
  } catch {
    return [];
  }
}

/** Where a path would be made, with every link above it followed. */
export function realAbove(path: string): string {
  const folder = dirname(path);
  return path === folder ? path : join(real(folder)[0] ?? realAbove(folder), basename(path));
}

/** The folders between a writable one and `path`. A program could rename them, and `path` would be open under the new name. */
function foldersAbove(path: string, writable: string[]): string[] {
  const parent = dirname(path);
  const canMove = writable.some((folder) => parent !== folder && isInside(parent, folder));
  return canMove ? [...foldersAbove(parent, writable), parent] : [];
}

/** Mounts that keep these paths where they are, since a mount point cannot be renamed. */
export function pinning(paths: string[], writable: string[]): string[] {
  const isOnShow = (path: string): boolean => !writable.includes('/') || !isInAny(path, PRIVATE_FOLDERS);
  const folders = new Set(paths.filter(isOnShow).flatMap((path) => foldersAbove(path, writable)));
  return [...folders].flatMap((path) => ['--bind', path, path]);
}
