import type { Limits } from '@shuck/core';
import { eraseVariable, SECRET_PREFIX, secretsIn } from '@shuck/core/internal';
import { pairOf, type Settings } from './settings.js';

/** Reads a variable, and leaves nothing of it for a program to find in this process. */
export function takeVariable(name: string): string | undefined {
  const value = process.env[name];
  eraseVariable(name);
  return value;
}

function takeSecrets(): Record<string, string> {
  const secrets = secretsIn(process.env);
  for (const name of Object.keys(secrets)) eraseVariable(SECRET_PREFIX + name);
  return secrets;
}

function readersFrom(settings: Settings): Limits['secretsFor'] {
  const entries = settings
    .all('secrets-for')
    .flatMap((value) => value.split(/[;\n]/))
    .filter((entry) => entry.trim());
  const readers: Record<string, string[]> = {};
  for (const [name, list] of entries.map((entry) =>
    pairOf(entry, '--secrets-for takes NAME=A,B, as in --secrets-for DB=psql'),
  ))
    readers[name.trim()] = [
      ...(readers[name.trim()] ?? []),
      ...list
        .split(',')
        .map((reader) => reader.trim())
        .filter(Boolean),
    ];
  return entries.length > 0 ? readers : undefined;
}

/** What a command and a server are both told about the programs that they run. */
export function sharedLimits(settings: Settings): Limits {
  return {
    allowCommands: settings.list('allow-commands'),
    idleTimeoutMs: settings.milliseconds('idle-timeout', 1),
    policy: settings.text('policy'),
    recordDir: settings.text('record'),
    remoteHooks: !settings.isOn('no-remote-hooks'),
    secrets: takeSecrets(),
    secretsDir: settings.text('secrets-dir'),
    secretsFor: readersFrom(settings),
    sandbox: settings.isOn('sandbox'),
    sandboxWrite: settings.list('sandbox-write'),
    sandboxHide: settings.list('sandbox-hide'),
    sandboxNet: settings.isOn('sandbox-net'),
  };
}
