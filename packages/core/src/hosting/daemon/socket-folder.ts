/** The user's private folder, in which the host and each stdio server have their sockets. */
import { readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { quote, ShuckError } from '../../errors.js';
import { accessTo, PRIVACY_CURE } from '../../os/platform/private-folders.js';
import { MAX_SOCKET_PATH } from '../../os/socket-path.js';
import { homePath, makeFolder } from '../../paths.js';

const LONGEST_SOCKET = '/server-4194304.sock';
const SERVER_SOCKET = /^server-\d+\.sock$/;

const refusal = (home: string, problem: string): ShuckError =>
  new ShuckError('SPAWN_FAILED', `shuck cannot keep terminals in ${quote(home)}: ${problem}`);

function checkPrivate(home: string, stats: Stats, mayBeEntered: boolean): void {
  const { isOwn, othersWrite, othersEnter } = accessTo(home, stats);
  const elsewhere = 'Set SHUCK_HOME to a folder of your own';
  if (!stats.isDirectory()) throw refusal(home, `it is not a folder. ${elsewhere}`);
  if (!isOwn) throw refusal(home, `another user owns it. ${elsewhere}`);
  if (othersWrite) throw refusal(home, `other users can write to it. ${PRIVACY_CURE}`);
  if (othersEnter && !mayBeEntered) throw refusal(home, `other users can enter it. ${PRIVACY_CURE}`);
}

/** The folder of the sockets, if it exists or `make` asks for it. Throws if it is not safe to use. */
export function socketFolder(make: true): string;
export function socketFolder(make: boolean): string | undefined;
export function socketFolder(make: boolean): string | undefined {
  const home = homePath();
  // It is a folder of shuck's own, since SHUCK_HOME may be one that others are allowed to look into.
  const folder = join(home, 'run');
  const most = MAX_SOCKET_PATH - LONGEST_SOCKET.length - '/run'.length;
  if (Buffer.byteLength(home) > most) {
    if (!make) return undefined;
    throw refusal(home, `the path is too long for a socket. Set SHUCK_HOME to one of at most ${most} bytes`);
  }
  try {
    if (make) makeFolder(folder);
  } catch (error) {
    throw refusal(
      home,
      `it cannot be made (${(error as NodeJS.ErrnoException).code}). Set SHUCK_HOME to a folder of your own`,
    );
  }
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats) return undefined;
  checkPrivate(home, statSync(home), true);
  checkPrivate(folder, stats, false);
  return folder;
}

export const hostSocket = (folder: string): string => join(folder, 'host.sock');
export const ownServerSocket = (folder: string): string => join(folder, `server-${process.pid}.sock`);
export const serverSockets = (folder: string): string[] =>
  readdirSync(folder)
    .filter((name) => SERVER_SOCKET.test(name))
    .map((name) => join(folder, name));
