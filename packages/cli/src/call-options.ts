import type { RunOptions } from '@shuck/core';
import { MAX_OUTPUT_BYTES, parseKey } from '@shuck/core/internal';
import { type Given, UsageError } from './flags.js';
import { pipedInput } from './piped-input.js';
import { pairOf, Settings } from './settings.js';

/** Commas part the keys, up to a `text:` or a `paste:`, which takes the rest as it is. */
function keysFrom(list: string): string[] {
  const [, named = list, text] = /^(.*?)(?:(?:^|,)\s*((?:text|paste):.*))?$/is.exec(list) ?? [];
  return [...(list === ',' ? [list] : named.split(',').filter(Boolean)), ...(text ? [text] : [])];
}

/** Each --input is a line of its own. */
const joinInputs = (inputs: string[]): string =>
  inputs.reduce((all, next) => all.replace(/\n?$/, '\n') + next);

const pairs = (values: string[] | undefined, usage: string): Record<string, string> | undefined =>
  values && Object.fromEntries(values.map((value) => pairOf(value, usage)));

const onlyLooks = ({ session, view }: Given): boolean =>
  Boolean(session?.at(-1)?.includes(',')) || /all/i.test(view?.at(-1) ?? '');

/** A blank after a comma suggests that the comma was meant as text. */
export function aboutCommas({ keys = [] }: Given): string | undefined {
  const isSplit = keys.flatMap(keysFrom).some((key) => /^ \p{L}/u.test(key) && parseKey(key).isText);
  return isSplit
    ? "Commas part the keys, and were not typed. To type one, start the text with text:, as in --keys 'text:hello, world'."
    : undefined;
}

async function inputOf(given: Given): Promise<RunOptions['input']> {
  if (given.input) return joinInputs(given.input);
  if (given['output-file'] || given['ask-user'] || onlyLooks(given)) return undefined;
  // A terminal that stays open is ready at once, so a pipe that nobody writes to would only hold the call up.
  return pipedInput({ giveUpIfSilent: Boolean(given.name ?? given.session) });
}

export async function callOptions(given: Given): Promise<RunOptions> {
  const settings = new Settings(given, { SHUCK_TIMEOUT: process.env.SHUCK_TIMEOUT });
  const [view, otherView] = (['image', 'transcript', 'view'] as const).filter((name) => given[name]);
  if (otherView) throw new UsageError(`--${view} does not go with --${otherView}`);
  return {
    timeoutMs: settings.milliseconds('timeout', 1),
    cwd: given.cwd?.at(-1),
    env: pairs(given.env, '--env takes NAME=VALUE'),
    answers: pairs(given.answer, "--answer takes PART=REPLY, as in --answer 'overwrite=n'"),
    secrets: pairs(given.secret, '--secret takes PART=NAME, as in --secret password=DB'),
    keys: given.keys?.flatMap(keysFrom),
    waitFor: given['wait-for']?.at(-1),
    stopOn: given['stop-on'],
    rows: settings.whole('rows', 2, 1000),
    cols: settings.whole('cols', 2, 1000),
    shell: given.shell?.at(-1),
    until: given.until,
    stopOnFailure: settings.isOn('stop-on-failure'),
    maxOutputBytes: settings.whole('max-output', 1, MAX_OUTPUT_BYTES),
    view: (view === 'view' ? settings.text('view')?.toLowerCase() : view) as RunOptions['view'],
    grep: given.grep?.at(-1),
    fromLine: settings.whole('from-line', -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    outputFile: given['output-file']?.at(-1),
    name: given.name?.at(-1),
    sessionId: given.session?.at(-1),
    askUser: given['ask-user']?.at(-1),
    input: await inputOf(given),
  };
}
