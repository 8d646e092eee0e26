/** What a command hands on to be run: the command behind sudo, the line of `sh -c`, the statement of `psql -c`. */
import { hasAny, type OptionSyntax, splitOptions } from './command-options.js';
import { baseName } from './profile.js';
import { type ShellCommand, UNKNOWN } from './shell-commands.js';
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

export type Wrapped = ShellCommand | { line: string; isFish?: boolean } | { statement: string };

type Reader = (args: string[], input: string | undefined) => Wrapped[];

const command = (words: string[], input?: string): Wrapped[] => (words.length > 0 ? [{ words, input }] : []);
const line = (text: string | undefined): Wrapped[] => (text ? [{ line: text }] : []);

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
  return start === undefined ? wrapper(WRAPPERS.env)(args, input) : line([start, ...operands].join(' '));
};

const shell: Reader = (args, input) => {
  const split = splitOptions(
    args.map((arg) => arg.replace(/^\+(?=[a-zA-Z]+$)/, '-')),
    SHELL,
  );
  if (hasAny(split, '-c --command')) return line(split.options.get('--command') || split.operands[0]);
  return /^(?:\/dev\/stdin)?$/.test(split.operands[0] ?? '') || split.options.has('-s') ? line(input) : [];
};

/** Its line is the value of -c. Without one, its command follows a double dash, or so many operands. */
const lineOption =
  (syntax: OptionSyntax, skipped = Infinity): Reader =>
  (args, input) => {
    const { options, operands } = splitOptions(args, syntax, skipped);
    const given = options.get('-c') ?? options.get('--command');
    if (given !== undefined) return line(given);
    const words = args.includes('--') ? args.slice(args.indexOf('--') + 1) : operands.slice(skipped);
    return words.length > 0 ? command(words, input) : line(input);
  };

const ssh: Reader = (args, input) => {
  const [, ...words] = splitOptions(args, SSH, 1).operands;
  const isPlain = words.length > 0 && words.every((word) => /^[\w./=-]+$/.test(word));
  return isPlain ? command(words, input) : line(words.join(' ') || input);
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

/** A database's client takes statements by these options, as operands after so many others, and as its input. */
const client =
  (option: RegExp | undefined, syntax?: OptionSyntax, skipped = Infinity): Reader =>
  (args, input) => {
    const given = args.flatMap((arg, at) => {
      const [, attached] = option?.exec(arg) ?? [];
      return attached === undefined ? [] : attached || (args[at + 1] ?? []);
    });
    const operands = syntax ? splitOptions(args, syntax, Infinity).operands.slice(skipped) : [];
    const inOperands = skipped === 0 ? [operands.join(' ')] : operands;
    return [...given, ...inOperands, input === UNKNOWN ? '' : (input ?? '')].flatMap((statement) =>
      statement ? { statement } : [],
    );
  };

const RUNNER: OptionSyntax = {
  valued: 'CPpw',
  valuedLong: /^--(?:project|directory|with|with-requirements|python|package|extra|group|env-file|gemfile)$/,
};

const afterVerb: Reader = (args, input) => {
  const [verb = '', ...rest] = splitOptions(args, RUNNER).operands;
  return /^(?:run|exec)$/.test(verb) ? command(splitOptions(rest, RUNNER).operands, input) : [];
};

const READERS = byName<Reader>([
  ...Object.entries<Wrapper>({ ...WRAPPERS, ...OTHER_WRAPPERS }).map(([names, syntax]): [string, Reader] => [
    names,
    wrapper(syntax),
  ]),
  ['env', env],
  ['command', (args, input) => (/^-[vV]/.test(args[0] ?? '') ? [] : wrapper({})(args, input))],
  ['sh bash dash zsh ksh mksh ash tcsh csh yash', shell],
  ['fish', (args, input) => shell(args, input).map((one) => ({ ...one, isFish: true }))],
  ['and or not nocorrect', (args, input) => command(args, input)],
  ['repeat', (args, input) => command(args.slice(1), input)],
  ['eval', (args) => line(args.join(' '))],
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
  ['uv poetry pipenv bundle', afterVerb],
  ['psql', client(/^(?:-[1AaEeqtwxX]*c|--command=?)(.*)/s)],
  ['mysql mariadb', client(/^(?:-[BNsvt]*e|--execute=?)(.*)/s)],
  ['mongosh', client(/^--eval=?(.*)/s)],
  ['sqlite duckdb', client(/^--?cmd()$/, {}, 1)],
  [
    'redis-cli valkey-cli',
    client(undefined, { valued: 'adhinprsu', valuedLong: /^--(?:user|pass|cacert|cert|key|sni)$/ }, 0),
  ],
]);

export function wrappedBy({ words: [program = '', ...args], input }: ShellCommand): Wrapped[] {
  const name = baseName(program).toLowerCase();
  return lookUp(READERS, name)?.(args, input) ?? [];
}

const BEFORE_VERB = byName<OptionSyntax>([
  ['git', { valued: 'Cc', valuedLong: /^--(?:git-dir|work-tree|namespace)$/ }],
  [CONTAINER_CLIENTS, CONTAINER],
  ['npm pnpm yarn', { valued: 'CFw', valuedLong: /^--(?:prefix|workspace|filter|registry|cwd|dir)$/ }],
  ['terraform tofu systemctl helm', { valuedLong: /^--(?:namespace|kube-context)$/ }],
]);

/** `git -C app push` is `git push` too. Not every option is known, so the words are also read as though none took a value. */
export function withoutLeadingOptions([program = '', ...args]: string[]): string[][] {
  const syntax = BEFORE_VERB.get(baseName(program));
  return (syntax ? [syntax, { valued: syntax.valued }] : []).map((one) => [
    program,
    ...splitOptions(args, one).operands,
  ]);
}

/** The shell's line in a statement such as psql's `\! ls`, sqlite3's `.shell ls` or gdb's `shell ls`. */
export const shellEscapeIn = (statement: string): string | undefined =>
  /^\s*(?:\\!|:?!|(?:\.?shell|\.?system)\s)(.+)/s.exec(statement)?.[1];
