/**
 * What an operator lets a caller do. The allowlist says which programs may start, access-scope.ts which open terminals
 * a caller may go on with, and named-secrets.ts which passwords it may have typed.
 */

import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { quote, ShuckError } from '../errors.js';
import { type Located, locate } from '../locate.js';
import { usualSpelling } from '../os/platform/platform.js';
import { ownFolder } from '../paths.js';
import { baseName, profileOf } from '../programs/profile.js';
import { refusal } from '../refusals.js';
import type { Limits } from '../types.js';

/** Links in the folders are followed and the last is not: psql and dropdb can be links to one script. */
export function identity(located: Located): string | undefined {
  if (located.type === 'missing') return undefined;
  return join(realpathSync.native(dirname(located.path)), basename(located.path));
}

/** By the server's own PATH and folder, which no caller can change. */
function locateAllowed(name: string): Located {
  return locate(name, process.env.PATH ?? '', ownFolder());
}

export const allowedPrograms = (names: readonly string[]): string[] =>
  names.flatMap((name) => identity(locateAllowed(name)) ?? []);

export function checkProgram(command: string, located: Located, { allowCommands }: Limits): void {
  if (!allowCommands) return;
  const wanted = identity(located);
  const allowed = wanted
    ? allowCommands.some(
        (name) =>
          baseName(usualSpelling(name)) === baseName(wanted) && identity(locateAllowed(name)) === wanted,
      )
    : allowCommands.includes(command.split(/\s/)[0] ?? '');
  if (allowed) return;
  const list = allowCommands.join(', ') || 'none';
  throw new ShuckError(
    'NOT_ALLOWED',
    `The command ${quote(command)} is not allowed. Allowed commands: ${list}`,
  );
}

export function checkEnv(names: string[], { allowCommands, allowEnv }: Limits): void {
  if (!allowCommands && !allowEnv) return;
  const refused = names.find((name) => !allowEnv?.includes(name));
  if (refused === undefined) return;
  throw refusal('envNotAllowed', { name: refused, allowed: allowEnv?.join(', ') || 'none' });
}

export function allowlistWarnings({ allowCommands = [], sandbox }: Limits): string[] {
  const missing = allowCommands.filter((name) => locateAllowed(name).type !== 'program');
  const escaping = allowCommands.filter((name) => !sandbox && profileOf(name).runsOtherPrograms);
  return [
    missing.length > 0 && `Allowed but not installed: ${missing.join(', ')}`,
    escaping.length > 0 &&
      `The allowlist is no sandbox: ${escaping.join(', ')} can run any other program as this user`,
  ].filter((warning) => warning !== false);
}
