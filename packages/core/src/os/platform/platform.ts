/** Where Windows differs from the others in what even the shortest call needs. Its terminals are in ../windows. */
import { lstatSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';

export const IS_WINDOWS: boolean = process.platform === 'win32';

/** What a call's `shell` is written in. */
export const SHELL_LANGUAGE: 'PowerShell' | 'bash' = IS_WINDOWS ? 'PowerShell' : 'bash';

/** How many times as long a start may take. On Windows it has a console, a leader and a virus scanner to wait for. */
export const START_COST: number = IS_WINDOWS ? 5 : 1;

/** Those that Windows can start, and a PowerShell script. PATHEXT also has some that would open in a window. */
const EXTENSIONS = ['.com', '.exe', '.bat', '.cmd', '.ps1'];

/** One spelling for all that name the same program. */
export const usualSpelling = (command: string): string =>
  IS_WINDOWS ? command.replace(/(?<=^|[\\/])[^\\/\s]*$/, (name) => name.toLowerCase()) : command;

export const usualVariable = (name: string): string => (IS_WINDOWS ? name.toUpperCase() : name);

/** The files that a command may stand for in a folder of PATH, the likeliest first. */
export function filesFor(command: string, folder: string, cwd: string): string[] {
  if (!IS_WINDOWS) return [resolve(cwd, folder, command)];
  // PATH often ends in a semicolon there, which does not mean the working folder.
  if (!folder && !hasFolder(command)) return [];
  const path = resolve(cwd, folder.replaceAll('"', ''), command).replace(/[^\\]*$/, (name) =>
    name.toLowerCase(),
  );
  return EXTENSIONS.includes(extname(path)) ? [path] : EXTENSIONS.map((extension) => path + extension);
}

/** A program from the Microsoft Store is on PATH as a link that can be started, and cannot be followed. */
export const isAppAlias = (path: string): boolean =>
  IS_WINDOWS && /\\WindowsApps\\/i.test(path) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export const hasFolder = (command: string): boolean => basename(command) !== command;
