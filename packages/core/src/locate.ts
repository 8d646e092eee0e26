import { accessSync, constants, type Stats, statSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { filesFor, hasFolder, isAppAlias } from './os/platform/platform.js';
import { ownFolder } from './paths.js';
import { refusal } from './refusals.js';

export type Located = { type: 'program' | 'not-executable'; path: string } | { type: 'missing' };

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function mayExecute(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function* candidatesIn(folders: string[], command: string, cwd: string): Iterable<string> {
  for (const folder of folders) yield* filesFor(command, folder, cwd);
}

/** Finds a command as `execvp` would. */
export function locate(command: string, searchPath: string, cwd: string): Located {
  const isPath = hasFolder(command);
  const folders = isPath ? [''] : searchPath.split(delimiter);
  let located: Located = { type: 'missing' };
  for (const path of candidatesIn(folders, command, cwd)) {
    const stats = statOf(path);
    if (stats ? stats.isFile() && mayExecute(path) : isAppAlias(path)) return { type: 'program', path };
    if (stats && (isPath || stats.isFile())) located = { type: 'not-executable', path };
  }
  return located;
}

const canEnter = (folder: string): boolean => Boolean(statOf(folder)?.isDirectory()) && mayExecute(folder);

export function workingFolder(cwd = '.'): string {
  const own = ownFolder();
  const folder = resolve(own, cwd);
  if (canEnter(folder)) return folder;
  if (!isAbsolute(cwd) && !canEnter(own)) throw refusal('ownFolderGone', { folder: own });
  const cure = cwd.startsWith('~')
    ? 'Write the home folder out: no shell expands "~"'
    : 'Give one that exists';
  throw refusal('badFolder', { folder, cure });
}
