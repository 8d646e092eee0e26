import { quote } from '../errors.js';
import { lazy } from '../lazy.js';
import type { Ruling } from './judge.js';

export type Judge = typeof import('./judge.js');

export const loadJudge: () => Promise<Judge> = lazy(() => import('./judge.js'));

/** Why the ruling is what it is, as a clause. */
export function reasonOf({ decision, command, by, rule = '' }: Ruling): string {
  if (by === 'default') return `no rule matches ${quote(command)}, and the default is ${decision}`;
  if (by === 'rule') return `${quote(command)} matches the ${decision} rule ${quote(rule)}`;
  if (by === 'argument')
    return `${quote(command)} is given to a program that may run it, and matches the rule ${quote(rule)}`;
  return by === 'unreadable'
    ? `${quote(command)} cannot be read as a shell's line, so it could match any rule`
    : `a part of ${quote(command)} is not known before it runs, so it could match the rule ${quote(rule)}`;
}
