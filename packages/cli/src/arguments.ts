import { flagNamed, type Given, type Mode, UsageError } from './flags.js';

export type Invocation =
  | { mode: 'print'; text: string }
  | { mode: 'command'; given: Given; command: string; args: string[] }
  | { mode: 'stdio' | 'http'; given: Given };

/** Everything from the command on is the program's, so no parser gets to see it. */
export function splitArguments(argv: readonly string[]): { own: string[]; rest: string[] } {
  const own: string[] = [];
  const rest = [...argv];
  while (rest[0]?.startsWith('-')) {
    const word = rest.shift() ?? '';
    if (word === '--') break;
    const [, name = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
    const flag = name.toLowerCase();
    // yargs would strip quotes from a value that is attached with "=".
    if (flagNamed(flag.slice(2))?.value)
      own.push(flag, ...(attached === undefined ? rest.splice(0, 1) : [attached]));
    else own.push(word.toLowerCase());
  }
  return { own, rest };
}

const MODE_NAMES: Record<Mode, string> = { command: 'a command', stdio: '--mcp-stdio', http: '--mcp-http' };

export async function readArguments(argv: readonly string[]): Promise<Invocation> {
  const { own, rest } = splitArguments(argv);
  const [command, ...args] = rest;
  // yargs takes longer to load than most programs take to run.
  const given = own.length > 0 ? await (await import('./parse-flags.js')).parseFlags(own) : {};
  if (typeof given === 'string') return { mode: 'print', text: given };
  const mode = (['http', 'stdio'] as const).find((server) => given[`mcp-${server}`]) ?? 'command';
  const stray = Object.keys(given).find((name) => !flagNamed(name)?.modes.includes(mode));
  if (stray) throw new UsageError(`--${stray} does not go with ${MODE_NAMES[mode]}`);
  if (mode !== 'command') {
    if (command !== undefined)
      throw new UsageError(`${MODE_NAMES[mode]} takes no command, but got ${JSON.stringify(command)}`);
    return { mode, given };
  }
  if (command === undefined)
    throw new UsageError('Name a program to run, as in: shuck --input "6*7" python3');
  return { mode, given, command, args };
}
