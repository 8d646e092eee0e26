/**
 * A socket is a file in the user's private folder. On Windows it is a pipe, and that file holds the pipe's random name.
 * Any user can list pipes, but only this one may write to it. The file goes with its process, so that it never leads to
 * a pipe that another user has made since.
 */
import { once } from 'node:events';
import { closeSync, constants, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { connect, type Server, type Socket } from 'node:net';
import { tryRead } from '../../descriptors.js';
import { IS_WINDOWS } from '../../os/platform/platform.js';

/** libuv's flag for FILE_FLAG_DELETE_ON_CLOSE, which Node does not name. */
const O_TEMPORARY = 0x40;

/** Whoever calls this must be the only process that could be listening on `path`. */
export async function listenAt(server: Server, path: string): Promise<void> {
  const address = IS_WINDOWS ? String.raw`\\.\pipe\shuck-${crypto.randomUUID()}` : path;
  rmSync(path, { force: true });
  await once(server.listen(address), 'listening');
  if (!IS_WINDOWS) return;
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT | O_TEMPORARY);
  writeSync(file, address);
  server.once('close', () => closeSync(file));
}

export const connectTo = (path: string): Socket =>
  connect((IS_WINDOWS && tryRead(() => readFileSync(path, 'utf8'))) || path);
