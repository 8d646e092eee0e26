import yargs from 'yargs';
import manifest from '../package.json' with { type: 'json' };
import { FLAGS, type Flag, type FlagName, type Given, UsageError } from './flags.js';

const USAGE = `Examples:
  shuck --input '6*7' python3
  echo '\\dt' | shuck psql -U postgres mydb
  shuck --answer 'overwrite=n' cp -i a.txt b.txt
  shuck --keys 'i,hello,Escape,:wq,Enter' vim note.txt
  shuck --mcp-stdio
  shuck --mcp-http --port 3000

Runs a program in a terminal, types its input when it is ready, and prints clean text.

  shuck [options] [--] COMMAND [ARGS...]`;

const EPILOGUE = `Each server flag has a variable, such as SHUCK_ALLOW_COMMANDS for --allow-commands.
Exit status: the program's, or 123 waiting for input, 124 timeout, 125 shuck's own error, 126 not allowed or not executable, 127 not found.`;

/** The flags that were given, or the text that --help or --version asks for. */
export async function parseFlags(words: string[]): Promise<Given | string> {
  const flags = Object.entries(FLAGS) as [FlagName, Flag][];
  const parser = yargs()
    .scriptName('shuck')
    .detectLocale(false)
    .parserConfiguration({
      'nargs-eats-options': true,
      'camel-case-expansion': false,
      'dot-notation': false,
      'boolean-negation': false,
    })
    .usage(USAGE)
    .epilogue(EPILOGUE)
    .version(manifest.version)
    .alias({ help: 'h', version: 'v' })
    .wrap(110)
    .strict()
    .fail((message) => {
      throw new UsageError(message);
    });
  for (const [name, { value, describe, modes }] of flags) {
    const group = modes.includes('command') ? 'Options:' : 'Server options:';
    parser.option(
      name,
      value
        ? { group, type: 'string', nargs: 1, describe: `${value}  ${describe}` }
        : { group, type: 'boolean', describe },
    );
  }
  let printed = '';
  const parsed = await parser.parseAsync(words, {}, (_error, _argv, output) => {
    printed = output;
  });
  const given = flags.filter(([name]) => parsed[name] !== undefined && parsed[name] !== false);
  return printed || Object.fromEntries(given.map(([name]) => [name, [parsed[name]].flat().map(String)]));
}
