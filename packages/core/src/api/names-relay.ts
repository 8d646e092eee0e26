import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Call } from '../engine/call/call.js';
import { isWhole } from '../engine/input/given-input.js';
import { runsInContainer } from '../programs/entry.js';
import { runsNoArgument } from '../programs/hidden-entry.js';
import { profileOf } from '../programs/profile.js';
import { commandsInLine } from '../programs/programs-in-line.js';

const MAX_READ = 256 * 1024;
const MAX_SCRIPTS = 8;

/** An unknown program may run any of its arguments. */
function hasRelay(words: string[]): boolean {
  const candidates = runsNoArgument(words[0]) ? words.slice(0, 1) : words;
  return candidates.some((word, at) => {
    const { isRemoteRelay, isContainerClient } = profileOf(word);
    return isRemoteRelay && (!isContainerClient || runsInContainer(words.slice(at)));
  });
}

/** The file that a command runs, if it names one. */
function scriptOf([program = '', ...args]: string[]): string[] {
  if (profileOf(program).isShell) return args.filter((arg) => !arg.startsWith('-')).slice(0, 1);
  return program.includes('/') ? [program] : [];
}

function textOf(path: string): string {
  try {
    const stats = statSync(path);
    const text = stats.isFile() && stats.size <= MAX_READ ? readFileSync(path, 'utf8') : '';
    return text.includes('\0') ? '' : text.replace(/^\s*#.*/gm, '');
  } catch {
    return '';
  }
}

/** Whether a launch, a line of its input or a script that they name may lead behind a relay. Of a stream, nothing is known yet. */
export function namesRelay(
  { command, args, cwd = '' }: { command: string; args: readonly string[]; cwd?: string },
  { input, keys }: Call,
): boolean {
  const text =
    isWhole(input) && !profileOf(command).isPlainFilter
      ? Buffer.from(input.slice(0, MAX_READ)).toString()
      : '';
  const commands = [[command, ...args].join(' '), text, ...keys.map(({ bytes }) => bytes)].flatMap(
    commandsInLine,
  );
  const scripts = [...new Set(commands.flatMap(scriptOf))].slice(0, MAX_SCRIPTS);
  return (
    commands.some(hasRelay) ||
    scripts.some((path) => commandsInLine(textOf(resolve(cwd, path))).some(hasRelay))
  );
}
