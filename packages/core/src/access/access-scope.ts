import type { Limits } from '../types.js';
import { allowedPrograms } from './allowlist.js';

/** What was needed to start a terminal. */
export interface Origin {
  /** As an allowlist knows it. Absent for a function of the login shell. */
  program?: string;
  envNames: string[];
  sandbox?: string;
}

/** What a caller may start, which is also all that it may go on with. What is absent is not limited. */
export interface AccessScope {
  programs?: string[];
  envNames?: readonly string[];
  sandbox?: string;
}

export function scopeOf(limits: Limits, sandbox: string | undefined): AccessScope {
  const { allowCommands, allowEnv } = limits;
  return {
    programs: allowCommands && allowedPrograms(allowCommands),
    envNames: allowEnv ?? (allowCommands && []),
    sandbox,
  };
}

export function isWithin({ programs, envNames, sandbox }: AccessScope, origin: Origin): boolean {
  return (
    (!programs || programs.includes(origin.program ?? '')) &&
    (!envNames || origin.envNames.every((name) => envNames.includes(name))) &&
    (!sandbox || sandbox === origin.sandbox)
  );
}
