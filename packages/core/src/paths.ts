import { lstatSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** This process's working folder, even if that has been deleted. Node then knows it only if it has asked before. */
export function ownFolder(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD || '/(unknown)';
  }
}

/** Where the user's host has its socket. It is not made by this. */
export const homePath = (): string => resolve(process.env.SHUCK_HOME?.trim() || join(homedir(), '.shuck'));

/** Where output files and shell start-up files go. It is not made by this. */
export const scratchPath = (): string => join(tmpdir(), `shuck-${process.getuid?.()}`);

/** Makes the folder, and throws if anyone else owns it or may enter it. */
export function scratchFolder(): string {
  const folder = scratchPath();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || stats.mode & 0o077)
    throw new Error(`${folder} is not private`);
  return folder;
}
