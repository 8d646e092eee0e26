import type { Limits } from '@shuck/core';
import {
  createInternalRunner,
  type InternalRunner,
  LIMITS,
  loadEnviron,
  loadSandbox,
  SECRET_PREFIX,
  type Setup,
  secretsIn,
  UserHost,
} from '@shuck/core/internal';
import { type Given, type Mode, settingsFor } from './flags.js';
import { readOptions } from './values.js';

const OWN_KEYS = ['SHUCK_TOKEN', 'SHUCK_REDIS_URL'];

/** Once they have been read, nothing is left of them for a program to find in this process. */
export async function eraseSecrets(): Promise<void> {
  for (const name of Object.keys(process.env))
    if (name.startsWith(SECRET_PREFIX) || OWN_KEYS.includes(name)) (await loadEnviron()).eraseVariable(name);
}

/** The limits that hold for the command, or for a server. */
export const limitsFor = (mode: Mode, given: Given): Limits => ({
  ...readOptions(settingsFor(mode, LIMITS), given),
  secrets: secretsIn(process.env),
});

/** The command's own runner. */
export async function runnerFor(given: Given, setup?: Setup): Promise<InternalRunner> {
  const limits = limitsFor('command', given);
  const { openSandbox } = limits.sandbox ? await loadSandbox() : {};
  await eraseSecrets();
  return createInternalRunner(limits, {
    ...setup,
    kind: 'command',
    openSandbox,
    route: (local) => new UserHost(local),
  });
}
