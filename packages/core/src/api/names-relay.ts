import type { Call } from '../engine/call/call.js';
import { runsInContainer } from '../programs/entry.js';
import { runsNoArgument } from '../programs/hidden-entry.js';
import { profileOf } from '../programs/profile.js';
import { commandsInLine } from '../programs/programs-in-line.js';

const MAX_READ = 256 * 1024;

/** An unknown program may run any of its arguments. */
function hasRelay(words: string[]): boolean {
  const candidates = runsNoArgument(words[0]) ? words.slice(0, 1) : words;
  return candidates.some((word, at) => {
    const { isRemoteRelay, isContainerClient } = profileOf(word);
    return isRemoteRelay && (!isContainerClient || runsInContainer(words.slice(at)));
  });
}

/** Whether a launch or a line of its input may lead behind a relay. Of a stream, nothing is known yet. */
export function namesRelay(
  { command, args }: { command: string; args: readonly string[] },
  { input, keys }: Call,
): boolean {
  const isWhole = typeof input === 'string' || input instanceof Uint8Array;
  const text =
    isWhole && !profileOf(command).isPlainFilter ? Buffer.from(input.slice(0, MAX_READ)).toString() : '';
  const lines = [[command, ...args].join(' '), ...text.split('\n'), ...keys.map(({ bytes }) => bytes)];
  return lines.flatMap(commandsInLine).some(hasRelay);
}
