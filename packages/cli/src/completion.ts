/** --completion prints yargs's script, which then runs the command again at each Tab. */
import { outerKindOf } from '@shuck/core/internal';
import { readFlags } from './arguments.js';
import { FLAGS, type Flag, flagNamed, UsageError } from './flags.js';
import { descriptionOf, loadYargs } from './help.js';
import { stdout } from './own-streams.js';

export async function printScript(): Promise<number> {
  // yargs has a script for fish too, but that one would take away the completion of files.
  if (process.env.SHELL?.includes('fish'))
    throw new UsageError('--completion is for bash and zsh. Name one of them in SHELL');
  (await loadYargs()).completion('--completion').showCompletionScript();
  return 0;
}

/** It may not after the command, nor where a flag's value belongs. */
function mayFlagFollow(words: string[]): boolean {
  try {
    return 'version' in readFlags([...words, '--version']).given;
  } catch {
    return false;
  }
}

const choicesOf = (flag: Flag | undefined): readonly string[] | undefined =>
  flag?.declarations.map((one) => ('kind' in one ? outerKindOf(one).choices : undefined)).find(Boolean);

/** Prints what the last word may become. The shell keeps what fits, and offers files where there is nothing. */
export async function complete(pieces: string[]): Promise<number> {
  // bash makes three words of `A=b`.
  const words = pieces
    .join('\0')
    .replace(/\0([=:]+)\0/g, '$1')
    .split('\0');
  const [previous = '', current = ''] = [words.at(-2), words.at(-1)];
  const isFlag = current.startsWith('-') && mayFlagFollow(words.slice(0, -1));
  const isChoice =
    previous.startsWith('--') && choicesOf(flagNamed(previous.slice(2))) && mayFlagFollow(words.slice(0, -2));
  if (!isFlag && !isChoice) return 0;
  const yargs = await loadYargs();
  for (const [name, flag] of Object.entries(FLAGS))
    yargs.option(name, { describe: descriptionOf(flag), choices: choicesOf(flag) });
  // Given the whole line, yargs would leave out the flags that it has, though many can be repeated.
  const offers = await yargs.getCompletion(isFlag ? ['--'] : [previous, '']);
  stdout.write(`${offers.join('\n')}\n`);
  return 0;
}
