import { quote } from '../errors.js';
import { lazy } from '../lazy.js';
import type { Ruling } from './judge.js';

export type Judge = typeof import('./judge.js');

/** Absent until `loadJudge` has ended, for those who decide without waiting. */
export let judge: Judge | undefined;

export const loadJudge: () => Promise<Judge> = lazy(async () => {
  judge = await import('./judge.js');
  return judge;
});

const MOST_NAMED = 5;

/** `rulings` have the strictest first. */
export function strictestOf([first, ...rest]: Ruling[]): Ruling | undefined {
  const others = new Set(rest.filter(({ decision }) => decision !== 'allow').map(({ command }) => command));
  // A wrapper's text holds that of its command.
  return (
    first && {
      ...first,
      others: [...others].filter((one) => !one.includes(first.command) && !first.command.includes(one)),
    }
  );
}

/** Why the ruling is what it is, as a clause. */
export function reasonOf(ruling: Ruling): string {
  const { others = [] } = ruling;
  const more = others.length > MOST_NAMED ? ` and ${others.length - MOST_NAMED} more` : '';
  const also = `, and the policy also stops ${others.slice(0, MOST_NAMED).map(quote).join(', ')}${more}`;
  return ownReasonOf(ruling) + (others.length > 0 ? also : '');
}

function ownReasonOf({ decision, command, by, rule = '' }: Ruling): string {
  if (by === 'default') return `no rule matches ${quote(command)}, and the default is ${decision}`;
  if (by === 'rule') return `${quote(command)} matches the ${decision} rule ${quote(rule)}`;
  if (by === 'argument')
    return `${quote(command)} is given to a program that may run it, and matches the rule ${quote(rule)}`;
  return by === 'unreadable'
    ? `${quote(command)} cannot be read as a shell's line, so it could match any rule`
    : `a part of ${quote(command)} is not known before it runs, so it could match the rule ${quote(rule)}`;
}
