import type { Limits } from '@shuck/core';
import { eraseVariable, LIMITS, SECRET_PREFIX, secretsIn } from '@shuck/core/internal';
import { type Given, type Mode, settingsFor } from './flags.js';
import { readOptions } from './values.js';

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

/** The limits that hold for the command, or for a server. */
export const limitsFor = (mode: Mode, given: Given): Limits => ({
  ...readOptions(settingsFor(mode, LIMITS), given),
  secrets: takeSecrets(),
});
