/** How the common programs name their options, so that a rule holds for every spelling of one. */
import { type OptionSyntax, splitOptions } from './command-options.js';
import { baseName } from './profile.js';
import { byName, CONTAINER, CONTAINER_CLIENTS } from './wrappers.js';

interface Spelling extends OptionSyntax {
  /** Groups of names for one option, with a comma between two groups. */
  names?: string;
  /** Options, and starts of operands, that stand for other options. */
  implies?: Record<string, string>;
  /** Its long options have one dash. */
  hasWords?: boolean;
  /** It does the same to each of its operands. */
  takesFiles?: boolean;
}

const FORCE = 'f force';
const RECURSIVE: Spelling = { names: `R recursive, ${FORCE}`, takesFiles: true };

/** By the program, or by the program and its verb. */
const SPELLINGS = new Map(
  Object.entries<Spelling>({
    rm: { names: `r R recursive, ${FORCE}, d dir, i interactive, v verbose`, takesFiles: true },
    cp: { names: `r R recursive, ${FORCE}, a archive`, valued: 'St' },
    mv: { names: FORCE, valued: 'St' },
    ln: { names: `${FORCE}, s symbolic` },
    chmod: RECURSIVE,
    chown: RECURSIVE,
    chgrp: RECURSIVE,
    find: { hasWords: true },
    sed: { names: 'i in-place', valued: 'ef' },
    rsync: { names: 'a archive, r recursive, n dry-run, delete del', valued: 'e' },
    curl: {
      names: 'X request, k insecure, T upload-file, d data',
      valued: 'XdHoTu',
      valuedLong: /^--(?:request|data)$/,
    },
    crontab: { valued: 'u' },
    userdel: { names: `r remove, ${FORCE}` },
    psql: {
      names: 'h host, d dbname, U username',
      valued: 'cdfhpUv',
      valuedLong: /^--(?:host|dbname|username|port)$/,
    },
    'redis-cli': { valued: 'ahnpu' },
    terraform: { hasWords: true },
    tofu: { hasWords: true },
    kubectl: {
      names: 'n namespace, A all-namespaces, f filename',
      valued: 'cflno',
      valuedLong: /^--(?:namespace|context)$/,
    },
    'git push': {
      names: `${FORCE}, d delete, u set-upstream, n dry-run`,
      valued: 'o',
      implies: { '+': '--force', ':': '--delete' },
    },
    'git branch': {
      names: `${FORCE}, d delete, m move`,
      implies: { '-D': '--delete --force', '-M': '--move --force' },
    },
    'git clean': { names: `${FORCE}, n dry-run`, valued: 'e' },
    'git checkout': { names: FORCE, valued: 'bB', takesFiles: true },
    'git switch': { names: `${FORCE} discard-changes`, valued: 'cC' },
    'git tag': { names: `${FORCE}, d delete`, valued: 'm' },
    'git commit': { names: 'a all, n no-verify, m message', valued: 'mF', valuedLong: /^--message$/ },
    'git add': { names: `${FORCE}, A all` },
    'git rm': { names: FORCE },
    'docker rm': { names: `${FORCE}, v volumes` },
    'docker system': { names: `${FORCE}, a all` },
    'docker compose': { names: 'v volumes' },
    'docker-compose': { names: 'v volumes' },
    'npm install': { names: `${FORCE}, g global` },
  }),
);

const BEFORE_VERB = byName<OptionSyntax>([
  ['git', { valued: 'Cc', valuedLong: /^--(?:git-dir|work-tree|namespace)$/ }],
  [CONTAINER_CLIENTS, CONTAINER],
  ['npm pnpm yarn', { valued: 'CFw', valuedLong: /^--(?:prefix|workspace|filter|registry|cwd|dir)$/ }],
  ['terraform tofu systemctl helm', { valued: 'n', valuedLong: /^--(?:namespace|kube-context)$/ }],
  ['aws gcloud', { valuedLong: /^--(?:profile|region|endpoint-url|output|project|account)$/ }],
]);

/** `git -C app push` is `git push` too. Not every option is known, so the words are also read as though no long one took a value. */
export function withoutLeadingOptions([program = '', ...args]: string[]): string[][] {
  const syntax = BEFORE_VERB.get(baseName(program));
  return (syntax ? [syntax, { valued: syntax.valued }] : []).map((one) => {
    const [verb = '', ...rest] = splitOptions(args, one).operands;
    return [program, verb, ...(verb === 'compose' ? splitOptions(rest, one).operands : rest)];
  });
}

/** A command's words, whatever the order and the spelling of its options. */
export interface Meaning {
  /** The program's name comes first. */
  operands: string[];
  /** With their values. One that is known is under its long name. */
  options: Map<string, string>;
  /** Where it takes files, how many of the operands come before those. */
  beforeFiles?: number;
  /** The names that are known, and in which letter case therefore matters. */
  known: readonly string[];
}

const withDashes = (name: string): string => (name.length > 1 ? `--${name}` : `-${name}`);

/** Of a program that is not known, a long word with one dash is more likely one option than many. */
const MAY_BE_BUNDLE = /^-[a-z\d]{1,4}\*?$/i;

export function meaningOf([program = '', ...args]: string[]): Meaning {
  const name = baseName(program).toLowerCase();
  const ofVerb = SPELLINGS.get(`${name} ${args[0]?.toLowerCase().replace(/\*$/, '')}`);
  const spelling = ofVerb ?? SPELLINGS.get(name);
  const { names = '', implies = {}, hasWords = false, takesFiles, ...syntax } = spelling ?? {};
  const isWord = (arg: string): boolean =>
    /^-[a-z]/i.test(arg) && (spelling ? hasWords : !MAY_BE_BUNDLE.test(arg));
  const split = splitOptions(
    args.map((arg) => (isWord(arg) ? `-${arg}` : arg)),
    syntax,
    Infinity,
  );
  const groups = names.split(', ').map((group) => group.split(' ').map(withDashes));
  const known = [...groups.flat(), ...Object.keys(implies)];
  const longNameOf = (given: string): string => {
    const [bare, star] = given.endsWith('*') ? [given.slice(0, -1), '*'] : [given, ''];
    const isCutShort = (one: string): boolean => !star && bare.length > 3 && one.startsWith(bare);
    const group = groups.find((all) => all.includes(bare)) ?? groups.find((all) => all.some(isCutShort));
    return (group?.find((one) => one.startsWith('--')) ?? bare) + star;
  };
  const signs = split.operands
    .map((operand): [string, string] => [operand.charAt(0), ''])
    .filter(([sign]) => sign in implies);
  const options = [...split.options, ...signs].flatMap(([given, value]) =>
    (implies[given] ?? given).split(' ').map((one): [string, string] => [longNameOf(one), value]),
  );
  return {
    operands: [name, ...split.operands],
    options: new Map(options),
    known,
    ...(takesFiles && { beforeFiles: ofVerb ? 2 : 1 }),
  };
}
