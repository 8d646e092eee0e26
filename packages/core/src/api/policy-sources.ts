import { join, resolve } from 'node:path';
import { type Call, typesSomething } from '../engine/call/call.js';
import { interrupts } from '../engine/keyboard/keys.js';
import { homePath, ownFolder } from '../paths.js';
import { type Policy, type PolicySource, readPolicies } from '../policy/policy-file.js';

/** The one in SHUCK_HOME, for a caller that it binds, and the one that is `given`. */
export const policySources = (isBound: boolean, given?: string): PolicySource[] => [
  ...(isBound ? [{ file: join(homePath(), 'policy.json'), isOptional: true }] : []),
  ...(given ? [{ file: resolve(ownFolder(), given) }] : []),
];

/** Throws if one cannot be read, unless the call only lists, reads, interrupts or closes. */
export function policiesFor(starts: boolean, call: Call, sources: PolicySource[]): Policy[] {
  const types = typesSomething({ ...call, keys: call.keys.filter((key) => !interrupts(key)) });
  return starts || types || call.copy ? readPolicies(sources) : [];
}
