/** What ordinary programs need in place of things that the sandbox takes away. */
import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { tryRead } from '../../descriptors.js';
import { replaceFile, scratchFolder } from '../../paths.js';
import { CACHES, SSH_SETTINGS } from '../../programs/sandboxed.js';
import { isInAny, real, realAbove } from './places.js';

/** Moves each cache that cannot be written into the private /tmp. Other caches stay, since programs read what is in them. */
export function privateCaches(
  env: Record<string, string>,
  cwd: string,
  writable: string[],
): Record<string, string> {
  const moved = Object.entries(CACHES).flatMap(([name, usual]) => {
    const path = resolve(cwd, env[name] || env[name.toUpperCase()] || join(env.HOME ?? homedir(), usual));
    return isInAny(real(path)[0] ?? realAbove(path), [...writable, '/tmp'])
      ? []
      : [[name, join('/tmp', usual)]];
  });
  return Object.fromEntries(moved);
}

/** In a user namespace root's files seem to be nobody's, so ssh gets copies. It would refuse what they include, too. */
export function sshSettings(): string[] {
  const names = process.getuid?.() === 0 ? [] : (tryRead(() => readdirSync(SSH_SETTINGS)) ?? []);
  return names.flatMap((name) => {
    const [path] = real(join(SSH_SETTINGS, name));
    const text = path && name.endsWith('.conf') && tryRead(() => readFileSync(path, 'utf8'));
    if (typeof text !== 'string') return [];
    const copy = join(scratchFolder(), 'ssh', name);
    replaceFile(copy, text.replace(/^\s*include\b.*/gim, ''));
    return ['--ro-bind', copy, path ?? ''];
  });
}
