/** The mounts that keep paths out of sight. */
import { existsSync, lstatSync, readdirSync, readlinkSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryRead } from '../../descriptors.js';
import { quote } from '../../errors.js';
import { type Notice, notice } from '../../notices.js';
import { isInAny, PRIVATE_FOLDERS } from './places.js';

/** Each entry costs a mount, and each mount more than the last. */
const MAX_ENTRIES = 600;

export const covering = (present: string[]): string[] =>
  present.flatMap((path) =>
    statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
  );

const nearestFolder = (path: string): string =>
  existsSync(dirname(path)) ? dirname(path) : nearestFolder(dirname(path));

const entriesOf = (folder: string): string[] | undefined =>
  tryRead(() => readdirSync(folder).map((name) => join(folder, name)));

/** Binding a link would show its target. */
const showing = (path: string): string[] =>
  tryRead(() =>
    lstatSync(path).isSymbolicLink()
      ? ['--symlink', readlinkSync(path), path]
      : ['--ro-bind-try', path, path],
  ) ?? [];

/**
 * A cover goes away when its file is replaced, and a file that is made later has none. So each folder that holds a
 * hidden path is mounted afresh, with only its other entries in it. A writable folder has to stay as it is.
 */
export function rebuilding(
  hidden: string[],
  writable: string[],
): { mounts: string[]; last: string[]; notice?: Notice } {
  const folders = [...new Set(hidden.map(nearestFolder))]
    .filter((folder) => folder !== '/' && !isInAny(folder, [...writable, ...PRIVATE_FOLDERS, ...hidden]))
    .sort();
  const listed = folders.flatMap((folder) => {
    const entries = entriesOf(folder)?.filter((path) => !hidden.includes(path));
    return entries ? { folder, entries } : [];
  });
  let room = MAX_ENTRIES;
  const fitting = listed.filter(({ entries }) => {
    const fits = entries.length <= room;
    room -= fits ? entries.length : 0;
    return fits;
  });
  const tooLarge = listed.filter((one) => !fitting.includes(one)).map(({ folder }) => quote(folder));
  return {
    mounts: fitting.flatMap(({ folder, entries }) => ['--tmpfs', folder, ...entries.flatMap(showing)]),
    last: fitting.flatMap(({ folder }) => ['--remount-ro', folder]),
    ...(tooLarge.length > 0 && { notice: notice('sandboxHidesOnlyNow', tooLarge) }),
  };
}
