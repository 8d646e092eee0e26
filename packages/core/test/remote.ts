import { oncePerFile, sshd } from '../../../test/support/services.js';
import { needing, opened } from './helpers.js';

export const remotely = needing('sshd');

/** Gives the way to ssh's arguments for one server, which lasts for the file. */
export const sshServer = () =>
  oncePerFile(async (atEnd) => ['-o', 'StrictHostKeyChecking=no', ...(await sshd('', atEnd))]);

export const openedBehind = async (server, line, options) =>
  opened('ssh', ['-t', ...(await server()), line], options);
