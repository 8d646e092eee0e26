import type { Call } from '../engine/call/call.js';
import { runsInContainer } from '../programs/entry.js';
import { profileOf } from '../programs/profile.js';

const MAX_READ = 256 * 1024;

function hasRelay(line: string): boolean {
  const words = line.split(/[\s;&|()`'"]+/);
  return words.some((word, at) => {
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
  return lines.some(hasRelay);
}
