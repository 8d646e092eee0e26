import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tryRead } from '../descriptors.js';
import { quote, ShuckError } from '../errors.js';
import { SECRET_PREFIX } from '../options/settings.js';
import { usualVariable } from '../os/platform/platform.js';
import type { Limits } from '../types.js';

const MAX_SECRET_BYTES = 64 * 1024;

/** A named secret, and the part of the question that it answers. */
export interface SecretAnswer {
  part: string;
  name: string;
  value: string;
  /** The only programs that may be given it. */
  readers?: readonly string[];
}

export type SecretSources = Pick<Limits, 'secrets' | 'secretsDir' | 'secretsFor'>;

/** `db-password`, as a file is called, and `DB_PASSWORD`, as a variable is, are one name. */
const keyOf = (name: string): string =>
  name
    .trim()
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, '_');

export function secretsIn(env: NodeJS.ProcessEnv): Record<string, string> {
  const own = Object.entries(env).filter(
    ([name]) => usualVariable(name).startsWith(SECRET_PREFIX) && name !== SECRET_PREFIX,
  );
  return Object.fromEntries(own.map(([name, value = '']) => [name.slice(SECRET_PREFIX.length), value]));
}

function filesIn(folder: string): [name: string, read: () => string][] {
  const read = (path: string): string => {
    if (statSync(path).size > MAX_SECRET_BYTES)
      throw new ShuckError('INVALID_OPTION', `The secret in ${quote(path)} is over 64 KiB`);
    return new TextDecoder().decode(readFileSync(path));
  };
  try {
    return readdirSync(folder)
      .filter(
        (name) => !name.startsWith('.') && statSync(join(folder, name), { throwIfNoEntry: false })?.isFile(),
      )
      .map((name) => [name, () => read(join(folder, name))]);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new ShuckError(
      'INVALID_OPTION',
      `The folder of secrets ${quote(folder)} cannot be read (${code})`,
      { cause },
    );
  }
}

/** The folder is read each time, so that a secret can be changed while a server runs. */
function available({
  secrets,
  secretsDir,
}: SecretSources): Map<string, { name: string; read: () => string }> {
  const given = Object.entries({ ...secretsIn(process.env), ...secrets });
  const all = [
    ...(secretsDir ? filesIn(secretsDir) : []),
    ...given.map(([name, value]) => [name, () => value] as const),
  ];
  return new Map(all.map(([name, read]) => [keyOf(name), { name, read }]));
}

export const secretNames = (sources: SecretSources): string[] =>
  [...available(sources).values()].map(({ name }) => name).sort();

export const secretValues = (sources: SecretSources): string[] =>
  [...available(sources).values()].flatMap(({ read }) => tryRead(read) ?? []);

/** A name that is misspelt there would leave the real secret open to every reader. */
export function checkSecretSources(sources: SecretSources): void {
  const known = available(sources);
  const unknown = Object.keys(sources.secretsFor ?? {}).find((name) => !known.has(keyOf(name)));
  if (unknown !== undefined)
    throw new ShuckError(
      'INVALID_OPTION',
      `Readers are given for ${quote(unknown)}, but there is no such secret`,
    );
}

export function resolveSecrets(
  wanted: Readonly<Record<string, string>>,
  sources: SecretSources,
): SecretAnswer[] {
  const known = available(sources);
  return Object.entries(wanted).map(([part, name]) => {
    const value = known
      .get(keyOf(name))
      ?.read()
      .replace(/\r?\n$/, '');
    if (value === undefined) {
      const names =
        secretNames(sources).join(', ') || `none. The operator sets them, as ${SECRET_PREFIX}NAME`;
      throw new ShuckError(
        'INVALID_OPTION',
        `There is no secret named ${quote(name)}. These exist: ${names}`,
      );
    }
    if (!/^[^\r\n]+$/.test(value))
      throw new ShuckError(
        'INVALID_OPTION',
        `The secret ${quote(name)} is not one line of text, so it cannot be typed`,
      );
    const [, readers] =
      Object.entries(sources.secretsFor ?? {}).find(([other]) => keyOf(other) === keyOf(name)) ?? [];
    return { part, name, value, readers };
  });
}
