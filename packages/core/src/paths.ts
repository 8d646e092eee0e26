import { existsSync, lstatSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { accessTo, makePrivateFolder } from './os/platform/private-folders.js';

/** This process's working folder, even if that has been deleted. Node then knows it only if it has asked before. */
export function ownFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD || '/(unknown)';
  }
}

/** Makes a private folder and those above it. Node's own way to do that never returns for a path in /proc. */
export function makeFolder(path: string): void {
  if (!existsSync(dirname(path))) makeFolder(dirname(path));
  try {
    makePrivateFolder(path);
  } catch (error) {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw error;
  }
}

/** Writes a private file so that another process reads all of it or none. */
export function replaceFile(path: string, text: string): void {
  makeFolder(dirname(path));
  writeFileSync(`${path}.${process.pid}`, text, { mode: 0o600 });
  renameSync(`${path}.${process.pid}`, path);
}

/** Where the user's host has its socket. It is not made by this. */
export const homePath = (): string => resolve(process.env.SHUCK_HOME?.trim() || join(homedir(), '.shuck'));

/** Where output files and shell start-up files go. It is not made by this. */
export const scratchPath = (): string => join(tmpdir(), `shuck-${process.getuid?.() ?? 'files'}`);

/** Makes the folder, and throws if anyone else owns it or may enter it. */
export function scratchFolder(): string {
  const folder = scratchPath();
  makeFolder(folder);
  const stats = lstatSync(folder);
  const { isOwn, othersEnter } = accessTo(folder, stats);
  if (!stats.isDirectory() || !isOwn || othersEnter) throw new Error(`${folder} is not private`);
  return folder;
}
