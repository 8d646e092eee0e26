import type { RunOptions } from '@shuck/core';
import { type Notice, notice, parseKey, RUN_OPTIONS } from '@shuck/core/internal';
import { type Given, UsageError } from './flags.js';
import { pipedInput } from './piped-input.js';
import { readOptions } from './values.js';

/** Commas part the keys, up to a `text:` or a `paste:`, which takes the rest as it is. */
function keysFrom(list: string): string[] {
  const [, named = list, text] = /^(.*?)(?:(?:^|,)\s*((?:text|paste):.*))?$/is.exec(list) ?? [];
  return [...(list === ',' ? [list] : named.split(',').filter(Boolean)), ...(text ? [text] : [])];
}

/** Each --input is a line of its own. */
const joinInputs = (inputs: string[]): string =>
  inputs
    .map((text, at) => (at < inputs.length - 1 || (at > 0 && !text) ? text.replace(/\n?$/, '\n') : text))
    .join('');

const onlyLooks = ({ session, view }: Given): boolean =>
  Boolean(session?.at(-1)?.includes(',')) || /all/i.test(view?.at(-1) ?? '');

/** A blank after a comma suggests that the comma was meant as text. */
export function aboutCommas({ keys = [] }: Given): Notice | undefined {
  const isSplit = keys.flatMap(keysFrom).some((key) => /^ \p{L}/u.test(key) && parseKey(key).isText);
  return isSplit ? notice('commasPartKeys') : undefined;
}

async function inputOf(given: Given): Promise<RunOptions['input']> {
  if (given.input) return joinInputs(given.input);
  if (given['output-file'] || given['ask-user'] || given.put || given.get || onlyLooks(given))
    return undefined;
  // A terminal that stays open is ready at once, so a pipe that nobody writes to would only hold the call up.
  return pipedInput({ giveUpIfSilent: Boolean(given.name ?? given.session) });
}

export async function callOptions(given: Given): Promise<RunOptions> {
  const [view, otherView] = (['image', 'transcript', 'view'] as const).filter((name) => given[name]);
  if (otherView) throw new UsageError(`--${view} does not go with --${otherView}`);
  if (given.update) throw new UsageError('--update goes with --replay');
  const options = readOptions(RUN_OPTIONS, given, { SHUCK_TIMEOUT: process.env.SHUCK_TIMEOUT });
  return {
    ...options,
    view: view === 'view' ? options.view : view,
    keys: options.keys?.flatMap(keysFrom),
    input: await inputOf(given),
  };
}
