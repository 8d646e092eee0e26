/** What a command hands on to be run: the command behind sudo, the line of `sh -c`, the statement of `psql -c`. */
import { hasAny, type OptionSyntax, splitOptions } from './command-options.js';
import { baseName, UNIX_SHELLS } from './profile.js';
import { type ShellCommand, UNKNOWN, type Wrapped } from './shell-commands.js';
import type { SqlDialect } from './sql-splitter.js';
import { WINDOWS_READERS } from './windows-commands.js';
import {
  asksForShell,
  byName,
  CONTAINER,
  CONTAINER_CLIENTS,
  lookUp,
  OTHER_WRAPPERS,
  SHELL,
  SSH,
  SU,
  TMUX,
  TMUX_COMMAND,
  unwrap,
  WRAPPERS,
  type Wrapper,
} from './wrappers.js';

type Reader = (args: string[], input: string | undefined) => Wrapped[];

const command = (words: string[], input?: string): Wrapped[] => (words.length > 0 ? [{ words, input }] : []);
const line = (text: string | undefined, input?: string): Wrapped[] => (text ? [{ line: text, input }] : []);

const wrapper =
  (syntax: Wrapper): Reader =>
  (args, input) => {
    const { split, words } = unwrap(args, syntax);
    if (words.length === 0) return asksForShell(split) ? line(input) : [];
    return command(words, input);
  };

const env: Reader = (args, input) => {
  const { options, operands } = splitOptions(args, WRAPPERS.env);
  const start = options.get('-S') ?? options.get('--split-string');
  return start === undefined
    ? wrapper(WRAPPERS.env)(args, input)
    : line([start, ...operands].join(' '), input);
};

const shell: Reader = (args, input) => {
  const split = splitOptions(
    args.map((arg) => arg.replace(/^\+(?=[a-zA-Z]+$)/, '-')),
    SHELL,
  );
  if (hasAny(split, '-c --command')) return line(split.options.get('--command') || split.operands[0], input);
  return /^(?:\/dev\/stdin)?$/.test(split.operands[0] ?? '') || split.options.has('-s') ? line(input) : [];
};

/** Its line is the value of -c. Without one, its command follows a double dash, or so many operands. */
const lineOption =
  (syntax: OptionSyntax, skipped = Infinity): Reader =>
  (args, input) => {
    const { options, operands } = splitOptions(args, syntax, skipped);
    const given = options.get('-c') ?? options.get('--command');
    if (given !== undefined) return line(given, input);
    const words = args.includes('--') ? args.slice(args.indexOf('--') + 1) : operands.slice(skipped);
    return words.length > 0 ? command(words, input) : line(input);
  };

const ssh: Reader = (args, input) => {
  const [, ...words] = splitOptions(args, SSH, 1).operands;
  const isPlain = words.length > 0 && words.every((word) => /^[\w./=-]+$/.test(word));
  if (isPlain) return command(words, input);
  return words.length > 0 ? line(words.join(' '), input) : line(input);
};

const container: Reader = (args, input) => {
  const [verb = '', ...rest] = splitOptions(args, CONTAINER).operands;
  if (verb === 'container' || verb === 'compose') return container(rest, input);
  if (!/^(?:exec|run|debug|rsh)$/.test(verb)) return [];
  return command(splitOptions(rest, CONTAINER, rest.includes('--') ? Infinity : 0).operands.slice(1), input);
};

const xargs: Reader = (args) => {
  const { options, operands } = splitOptions(args, {
    valued: 'adEILnPs',
    valuedLong: /^--(?:arg-file|delimiter|max-args|max-procs|max-chars)$/,
  });
  const mark = options.get('-I') ?? options.get('--replace') ?? options.get('-i');
  if (operands.length === 0) return [];
  return command(
    mark === undefined
      ? [...operands, UNKNOWN]
      : operands.map((word) => word.replaceAll(mark || '{}', UNKNOWN)),
  );
};

/** The paths that it finds start with its operand, so they are no options. */
const find: Reader = (args) => {
  const commands: string[][] = [];
  let words: string[] | undefined;
  for (const arg of args) {
    if (arg === ';' || arg === '+') words = undefined;
    else if (words) words.push(arg.replaceAll('{}', `./${UNKNOWN}`));
    else if (/^-(?:exec|ok)(?:dir)?$/.test(arg)) {
      words = [];
      commands.push(words);
    }
  }
  return commands.flatMap((one) => command(one));
};

const tmux: Reader = (args) => {
  const [verb = '', ...rest] = splitOptions(args, TMUX).operands;
  const words = splitOptions(rest, TMUX_COMMAND).operands.filter((word) => !/^(?:Enter|C-m)$/.test(word));
  return /^(?:new|split|send|run|respawn)/.test(verb) ? line(words.join(' ')) : [];
};

/** Text from a file or another program is not seen. */
const ONLY_UNKNOWN = new RegExp(`^${UNKNOWN}+$`);

/** A database's client takes statements by these options, as operands after so many others, and as its input. */
const client =
  (
    dialect: SqlDialect | undefined,
    option: RegExp | undefined,
    syntax?: OptionSyntax,
    skipped = Infinity,
  ): Reader =>
  (args, input) => {
    const given = args.flatMap((arg, at) => {
      const [, attached] = option?.exec(arg) ?? [];
      return attached === undefined ? [] : attached || (args[at + 1] ?? []);
    });
    const operands = syntax ? splitOptions(args, syntax, Infinity).operands.slice(skipped) : [];
    const inOperands = skipped === 0 ? [operands.join(' ')] : operands;
    return [...given, ...inOperands, input?.replace(ONLY_UNKNOWN, '') ?? ''].flatMap((statement) =>
      statement ? { statement, dialect } : [],
    );
  };

const WSL: OptionSyntax = { valued: 'du', valuedLong: /^--(?:distribution|user|cd|shell-type)$/ };

const RUNNER: OptionSyntax = {
  valued: 'CPpw',
  valuedLong: /^--(?:project|directory|with|with-requirements|python|package|extra|group|env-file|gemfile)$/,
};

const afterVerb =
  (verbs: RegExp): Reader =>
  (args, input) => {
    const [verb = '', ...rest] = splitOptions(args, RUNNER).operands;
    return verbs.test(verb) ? command(splitOptions(rest, RUNNER).operands, input) : [];
  };

const READERS = byName<Reader>([
  ...Object.entries<Wrapper>({ ...WRAPPERS, ...OTHER_WRAPPERS }).map(([names, syntax]): [string, Reader] => [
    names,
    wrapper(syntax),
  ]),
  ['env', env],
  ['command', (args, input) => (/^-[vV]/.test(args[0] ?? '') ? [] : wrapper({})(args, input))],
  [UNIX_SHELLS, shell],
  ['fish', (args, input) => shell(args, input).map((one) => ({ ...one, language: 'fish' }))],
  ...WINDOWS_READERS,
  ['wsl', (args, input) => line(splitOptions(args, WSL).operands.join(' ') || input)],
  ['and or not nocorrect', (args, input) => command(args, input)],
  ['repeat', (args, input) => command(args.slice(1), input)],
  ['eval', (args, input) => line(args.join(' '), input)],
  ['trap', (args) => line(splitOptions(args, {}).operands.slice(0, -1)[0])],
  ['alias', (args) => args.flatMap((arg) => line(/=(.*)/s.exec(arg)?.[1]))],
  [
    'watch',
    (args) => line(splitOptions(args, { valued: 'n', valuedLong: /^--interval$/ }).operands.join(' ')),
  ],
  ['su runuser script', lineOption(SU)],
  ['flock', lineOption({ valued: 'cEw', valuedLong: /^--(?:command|timeout)$/ }, 1)],
  ['ssh', ssh],
  [CONTAINER_CLIENTS, container],
  ['xargs', xargs],
  ['find', find],
  ['tmux', tmux],
  ['uv poetry pipenv bundle', afterVerb(/^(?:run|exec)$/)],
  ['npm pnpm yarn', afterVerb(/^(?:exec|x|dlx)$/)],
  ['psql', client('postgres', /^(?:-[1AaEeqtwxX]*c|--command=?)(.*)/s)],
  ['mysql mariadb', client('mysql', /^(?:-[BNsvt]*e|--execute=?)(.*)/s)],
  ['mongosh', client(undefined, /^--eval=?(.*)/s)],
  ['sqlite', client('sqlite', /^--?cmd()$/, {}, 1)],
  ['duckdb', client('postgres', /^--?(?:cmd|c|s)()$/, {}, 1)],
  [
    'redis-cli valkey-cli',
    client(
      undefined,
      undefined,
      { valued: 'adhinprsu', valuedLong: /^--(?:user|pass|cacert|cert|key|sni)$/ },
      0,
    ),
  ],
]);

const RUN_NO_ARGUMENT = byName([
  // They search, show or move text and files.
  [
    'grep egrep fgrep rg ag ack ls cat bat less more head tail wc sort uniq cut tr sed awk jq yq diff tee file stat',
    true,
  ],
  [
    'cp mv rm ln mkdir rmdir touch chmod chown tar zip unzip du df tree scp rsync curl wget vi vim nvim nano code',
    true,
  ],
  // They only name a command.
  [
    'echo printf man info help tldr whatis apropos which whereis type hash ps pgrep pidof last journalctl logger',
    true,
  ],
  [': [ test cd export set unset read local declare history git gh glab pytest', true],
  [
    'write-output write-host select-string findstr get-content get-help get-command get-childitem set-location',
    true,
  ],
  ['apt apt-get apt-cache dpkg dnf yum rpm apk pacman zypper brew snap pip gem', true],
]);

/** Nothing for a program of which it is not known whether it runs its arguments. */
export function wrappedBy({ words: [program = '', ...args], input }: ShellCommand): Wrapped[] | undefined {
  const name = baseName(program).toLowerCase();
  return lookUp(READERS, name)?.(args, input) ?? (lookUp(RUN_NO_ARGUMENT, name) ? [] : undefined);
}

/** The shell's line in a statement such as psql's `\! ls`, sqlite3's `.shell ls` or gdb's `shell ls`. */
export const shellEscapeIn = (statement: string): string | undefined =>
  /^\s*(?:\\!|:?!|(?:\.?shell|\.?system)\s)(.+)/s.exec(statement)?.[1];
