/** A rule or an approval holds for the files themselves, so a copy is shown with their paths in full. */
import { stat } from 'node:fs/promises';
import { basename, normalize, posix } from 'node:path';
import { shellWords } from '../../text.js';
import type { Copy } from '../call/call.js';

export const namesFolder = (path: string): boolean => /(?:^|\/)\.{0,2}$/.test(path);

/** The far folder is known only where the shell has hooks. */
export async function lineOf({ type, from, to }: Copy, farFolder = ''): Promise<string> {
  const isFolder = namesFolder(to) || (type === 'get' && (await stat(to).catch(() => {}))?.isDirectory());
  const far = (path: string): string =>
    /^~?\//.test(path) ? posix.normalize(path) : posix.join(farFolder, path);
  const [source, target] = type === 'put' ? [normalize, far] : [far, normalize];
  return shellWords([type, source(from), target(isFolder ? `${to}/${basename(from)}` : to)]);
}
