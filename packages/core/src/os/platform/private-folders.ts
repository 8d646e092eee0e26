/** Folders that only their user can enter. */
import { lstatSync, mkdirSync, type Stats } from 'node:fs';
import { IS_WINDOWS } from './platform.js';
import * as windows from './windows-access.js';

export function makePrivateFolder(path: string): void {
  // Where Windows has refused, Node's own try gives the cause.
  if (!IS_WINDOWS || !windows.makePrivateFolder(path)) mkdirSync(path, 0o700);
}

export function accessTo(path: string, { uid, mode }: Stats): windows.Access {
  if (IS_WINDOWS) return windows.accessTo(path);
  return {
    isOwn: uid === process.getuid?.() && lstatSync(path).uid === uid,
    othersWrite: (mode & 0o022) !== 0,
    othersEnter: (mode & 0o077) !== 0,
  };
}

export const PRIVACY_CURE: string = IS_WINDOWS
  ? 'Set SHUCK_HOME to a new folder, which shuck then makes private'
  : 'Run chmod 700 on it';

/** Node says of every file on Windows that all may write it. */
export const permissionsIn = ({ mode }: Stats): number => mode & (IS_WINDOWS ? 0o644 : 0o777);
