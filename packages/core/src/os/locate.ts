import { accessSync, constants, type Stats, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { quote, ShuckError } from '../errors.js';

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

/** Finds a command as `execvp` would. */
export function locate(command: string, searchPath: string, cwd: string): Located {
  const isPath = command.includes('/');
  let located: Located = { type: 'missing' };
  for (const folder of isPath ? [''] : searchPath.split(delimiter)) {
    const path = resolve(cwd, folder, command);
    const stats = statOf(path);
    if (stats?.isFile() && mayExecute(path)) return { type: 'program', path };
    if (stats && (isPath || stats.isFile())) located = { type: 'not-executable', path };
  }
  return located;
}

export function workingFolder(cwd: string | undefined): string {
  const folder = resolve(cwd ?? '.');
  if (cwd === undefined || (statOf(folder)?.isDirectory() && mayExecute(folder))) return folder;
  const cure = cwd.startsWith('~')
    ? 'Write the home folder out: no shell expands "~"'
    : 'Give one that exists';
  throw new ShuckError('INVALID_OPTION', `cwd ${quote(folder)} is not a folder that can be entered. ${cure}`);
}
