/** Which commands enter a layer. `ssh box` does, since it will read the lines that follow, and `ssh box false` does not. */
import { lazy } from '../lazy.js';
import { hasAny, type Split, splitOptions } from './command-options.js';
import { baseName, profileOf, UNIX_SHELLS } from './profile.js';
import type { SimpleCommand } from './shell-line.js';
import {
  asksForShell,
  byName,
  CONTAINER,
  CONTAINER_CLIENTS,
  lookUp,
  SHELL,
  SSH,
  SU,
  TMUX,
  TMUX_COMMAND,
  unwrap,
  WRAPPERS,
  type Wrapper,
} from './wrappers.js';

/** A command that is meant to show a prompt of its own. */
export interface Entry {
  name: string;
  /** It leads to another machine, or into a container. */
  isRemote?: boolean;
  /** It has no terminal on its far side, so its reader may show no prompt. */
  mayNotPrompt?: boolean;
  /** It starts a shell that takes shuck's hooks, with no script. */
  namesShell?: boolean;
  isMultiplexer?: boolean;
  /** It takes the place of the shell that runs it. */
  replaces?: boolean;
  /** Another command follows on its line, so the line's status is not its own. */
  isFollowed?: boolean;
  /** A variable hides whether ssh has a command, so only ssh's own failure says that a layer is missing. */
  isUnsure?: boolean;
  /** The one that its line goes on to. */
  next?: Entry;
}

export type Parse = (line: string) => SimpleCommand[];
type Reader = (name: string, args: string[], parse: Parse) => Entry | undefined;

/** Longer lines are scripts or data, and are not worth the parser's time. */
const MAX_LINE = 16 * 1024;
/** It also bounds how deep wrappers can nest. */
const MAX_WORDS = 200;
/** Commands that read nothing and print nothing, so that the first prompt after them is the shell's. */
const ONLY_PREPARES = /^(?:cd|export|umask|set|)$/;

/** The parser would take its body for commands that run now. */
const FISH_FUNCTION = /^\s*function\s[^{]*[;\s]end$/;

/** Whether a shell with these arguments reads its commands from the terminal. */
export function readsCommands(args: readonly string[]): boolean {
  const split = splitOptions(args, SHELL);
  return split.operands.length === 0 && !hasAny(split, '-c -n --command');
}

/** Whether a container's client with these arguments stands for a program there. */
export const runsInContainer = (args: readonly string[]): boolean =>
  args.some((arg) => /^(?:exec|run|debug|attach|rsh|shell|start|console|sol)$/.test(arg));

const shell: Reader = (name, args, parse) => {
  const split = splitOptions(args, SHELL);
  if (split.options.has('-c')) return entryInLine(split.operands[0] ?? '', parse);
  return readsCommands(args) ? { name, namesShell: profileOf(name).takesHooks } : undefined;
};

/** Runs the command that follows its options and `skipped` operands. With none, `alone` says if it starts a shell. */
const wrapper =
  (syntax: Wrapper, alone?: (split: Split) => boolean): Reader =>
  (name, args, parse) => {
    const { split, words } = unwrap(args, syntax);
    if (words.length === 0) return alone?.(split) ? { name } : undefined;
    return name === 'command' && hasAny(split, '-v -V') ? undefined : entryInWords(words, parse);
  };

const su: Reader = (name, args, parse) => {
  const { options } = splitOptions(args, SU, Infinity);
  if (args.includes('--')) return entryInWords(args.slice(args.indexOf('--') + 1), parse);
  const line = options.get('-c') ?? options.get('--command');
  if (line !== undefined) return entryInLine(line, parse);
  return { name, namesShell: profileOf(options.get('-s') ?? options.get('--shell')).takesHooks };
};

const behind = (name: string, inner: Entry | undefined, hasTerminal: boolean): Entry | undefined =>
  inner && { ...inner, name, isRemote: true, mayNotPrompt: !hasTerminal, replaces: false, next: undefined };

const ssh: Reader = (name, args, parse) => {
  const split = splitOptions(args, SSH, 1);
  const [host, ...command] = split.operands;
  if (host === undefined || hasAny(split, '-f -G -N -n -O -Q -V -W')) return undefined;
  if (command.length === 0) return behind(name, { name }, !split.options.has('-T'));
  const inner = entryInLine(command.join(' '), parse);
  if (!inner && host.startsWith('$')) return behind(name, { name, isUnsure: true }, false);
  return behind(name, inner, split.options.has('-t'));
};

const container: Reader = (name, args, parse) => {
  const [verb, ...rest] = splitOptions(args, CONTAINER).operands;
  if (verb === 'container' || verb === 'compose') return container(`${name} ${verb}`, rest, parse);
  // kubectl and its kin take options after the pod's name too, up to a double dash.
  const split = splitOptions(rest, CONTAINER, rest.includes('--') ? Infinity : 0);
  if (!/^(?:exec|run|debug|attach|rsh|shell)$/.test(verb ?? '') || hasAny(split, '-d --detach'))
    return undefined;
  const command = split.operands.slice(1);
  const readsInput = hasAny(split, '-i --interactive --stdin');
  if (command.length === 0 && verb === 'run' && !readsInput) return undefined;
  const inner = command.length > 0 ? entryInWords(command, parse) : { name };
  return behind(name, inner, hasAny(split, '-t --tty') || !(readsInput || split.options.has('-T')));
};

/** It prompts unless it has one of the `batch` options, or more than `operands` operands. */
const client =
  (valued: string, batch: string, operands: number): Reader =>
  (name, args) => {
    const split = splitOptions(
      args,
      { valued, valuedLong: /^--(?:host|port|user|username|dbname)$/ },
      Infinity,
    );
    return hasAny(split, batch) || split.operands.length > operands ? undefined : { name };
  };

/** Given a file after the host, sftp fetches that and ends. */
const remoteClient =
  (valued: string): Reader =>
  (name, args) => {
    const split = splitOptions(args, { valued }, Infinity);
    const isBatch =
      split.options.has('-b') || split.operands.length > 2 || /:.*[^/]$/.test(split.operands[0] ?? '');
    return isBatch ? undefined : behind(name, { name }, true);
  };

/** Its long options have one dash. */
const sqlite: Reader = (name, args, parse) =>
  client('', '-c -s', 1)(
    name,
    args.filter((arg, at) => !/^-\w\w/.test(arg) && !/^-(?:cmd|init|separator)$/.test(args[at - 1] ?? '')),
    parse,
  );

const tmux: Reader = (name, args) => {
  const global = splitOptions(args, TMUX);
  const [verb = 'new', ...rest] = global.operands;
  const starts = /^new(?:-session)?$/.test(verb) && !splitOptions(rest, TMUX_COMMAND).options.has('-d');
  const attaches = 'attach-session'.startsWith(verb);
  return (starts || attaches) && !hasAny(global, '-c -V') ? { name, isMultiplexer: true } : undefined;
};

const screen: Reader = (name, args) =>
  args.some((arg) => /^-(?:[dD]?m|ls|list|wipe|X|Q|v)/.test(arg)) ? undefined : { name, isMultiplexer: true };

const TABLE: [names: string, reader: Reader][] = [
  [`${UNIX_SHELLS} fish nu pwsh powershell elvish`, shell],
  ...Object.entries<Wrapper>(WRAPPERS).map(([names, syntax]): [string, Reader] => [names, wrapper(syntax)]),
  ['sudo doas', wrapper(WRAPPERS['sudo doas'], asksForShell)],
  ['chroot', wrapper(WRAPPERS.chroot, () => true)],
  ['nsenter', wrapper(WRAPPERS.nsenter, () => true)],
  [
    'exec',
    (name, args, parse) => {
      const entry = wrapper(WRAPPERS.exec)(name, args, parse);
      return entry && { ...entry, replaces: true };
    },
  ],
  ['eval', (_name, args, parse) => entryInLine(args.join(' '), parse)],
  ['su runuser', su],
  ['ssh', ssh],
  ['sftp', remoteClient('BbcDFiJloPRSsX')],
  ['mosh telnet ftp', remoteClient('elpP')],
  ['picocom microcom tio cu', (name) => behind(name, { name }, true)],
  [CONTAINER_CLIENTS, container],
  ['tmux', tmux],
  ['screen', screen],
  ['psql', client('cdfFhLopPRTUv', '-c -f -l -V -? --command --file --list', 2)],
  ['mysql mariadb', client('DehpPSu', '-e -V --execute', 2)],
  ['sqlite duckdb', sqlite],
  ['redis-cli valkey-cli', client('adhinprsu', '--scan --pipe --stat --eval --bigkeys', 0)],
  ['mongosh', client('pu', '-f --eval --file', 1)],
  ['python ipython node irb lua ghci', client('WXr', '-c -e -m -p -v -V --eval --print --test', 0)],
];

const READERS = byName(TABLE);
const NAMES = new RegExp(
  String.raw`(?:^|[^\w.-])(?:${[...READERS.keys()].join('|')})[\d.]*(?:\.exe)?(?![\w./-])`,
);

function entryInWords([program = '', ...args]: readonly string[], parse: Parse): Entry | undefined {
  if (/^\$\{?SHELL\b/.test(program)) return readsCommands(args) ? { name: 'the shell' } : undefined;
  const name = baseName(program);
  const reader = lookUp(READERS, name);
  return args.some((arg) => /^--?(?:help|version)$/.test(arg))
    ? undefined
    : reader?.(name, args.slice(0, MAX_WORDS), parse);
}

export function entryInLine(line: string, parse: Parse): Entry | undefined {
  if (FISH_FUNCTION.test(line)) return undefined;
  const commands = parse(line).slice(0, MAX_WORDS);
  const firstAtWork = commands.findIndex(({ words: [program = ''] }) => !ONLY_PREPARES.test(program));
  return commands.reduceRight<Entry | undefined>((next, { words, readsTerminal }, at) => {
    const entry = readsTerminal ? entryInWords(words, parse) : undefined;
    if (!entry) return next;
    const isFollowed = entry.isFollowed || at < commands.length - 1;
    return { ...entry, next, isFollowed, ...(at > firstAtWork && { namesShell: false }) };
  }, undefined);
}

export const loadParser: () => Promise<Parse> = lazy(
  async () => (await import('./shell-line.js')).commandsIn,
);

/** What a shell's line enters. Most lines name no such program, and get nothing without the parser. */
export function entryOfLine(line: string): Promise<Entry | undefined> | undefined {
  if (line.length > MAX_LINE || !NAMES.test(line)) return undefined;
  // A line that is too much for the parser is followed from its first prompt on, as a script is.
  return loadParser()
    .then((parse) => entryInLine(line, parse))
    .catch(() => undefined);
}

/** What a launch enters. It is asked at every start, so a line among its arguments is only split at its blanks. */
export const entryOfLaunch = (words: readonly string[]): Entry | undefined =>
  entryInWords(words, (line) =>
    /^[\w ./=@:-]{1,500}$/.test(line) ? [{ words: line.trim().split(/ +/), readsTerminal: true }] : [],
  );
