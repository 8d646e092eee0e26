import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Check, check, checkFields, flag, integer, isRecord, isText, texts, word } from '../checks.js';
import { MAX_TIMER_MS } from '../clock.js';
import { quote, ShuckError } from '../errors.js';
import { type Located, locate } from '../os/locate.js';
import { profileOf } from '../programs/profile.js';
import type { Limits } from '../types.js';

const count = (least: number): Check => integer(least, Number.MAX_SAFE_INTEGER);

const RULES: Record<keyof Limits, Check> = {
  allowCommands: texts,
  allowEnv: texts,
  maxTimeoutMs: integer(1, Number.MAX_SAFE_INTEGER),
  maxRunning: count(1),
  maxQueued: count(0),
  maxSessions: count(0),
  idleTimeoutMs: integer(1, MAX_TIMER_MS),
  hideSessionIds: flag,
  secrets: check('an object of strings', (value) => isRecord(value) && Object.values(value).every(isText)),
  secretsDir: word,
  secretsFor: check(
    'an object of arrays of names',
    (value) => isRecord(value) && !Object.values(value).some(texts),
  ),
  recordDir: word,
  sandbox: flag,
  sandboxWrite: texts,
  sandboxHide: texts,
  sandboxNet: flag,
};

export function checkLimits(limits: Limits): void {
  checkFields(limits, RULES);
  const { sandbox, sandboxWrite = [], sandboxHide = [], sandboxNet } = limits;
  if (!sandbox && (sandboxNet || sandboxWrite.length + sandboxHide.length > 0))
    throw new ShuckError(
      'INVALID_OPTION',
      'A setting of the sandbox is given, but the sandbox is off, so nothing would be confined. Turn it on',
    );
}

/** Links in the folders are followed and the last is not: psql and dropdb can be links to one script. */
export function identity(located: Located): string | undefined {
  if (located.type === 'missing') return undefined;
  return join(realpathSync.native(dirname(located.path)), basename(located.path));
}

/** By the server's own PATH and folder, which no caller can change. */
function locateAllowed(name: string): Located {
  return locate(name, process.env.PATH ?? '', process.cwd());
}

export const allowedPrograms = (names: readonly string[]): string[] =>
  names.flatMap((name) => identity(locateAllowed(name)) ?? []);

export function checkProgram(command: string, located: Located, { allowCommands }: Limits): void {
  if (!allowCommands) return;
  const wanted = identity(located);
  const allowed = wanted
    ? allowCommands.some(
        (name) => basename(name) === basename(wanted) && identity(locateAllowed(name)) === wanted,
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
  const list = allowEnv?.join(', ') || 'none';
  throw new ShuckError('NOT_ALLOWED', `env is not allowed to set ${quote(refused)}. Allowed names: ${list}`);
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
