/** Every fact about particular programs stands in this file. */

const PROGRAMS = {
  /** Watch the terminal whether or not they want input. */
  eventLoop:
    'node deno bun ssh mosh-client telnet nc ncat socat docker podman kubectl sudo script tmux screen gdb',
  /** Run their command on a terminal of their own, on this machine. */
  localRelay: 'sudo sudo-rs doas su runuser script',
  /** Pass the terminal on to a place that cannot be probed. */
  remoteRelay: 'ssh mosh-client telnet docker podman kubectl nerdctl',
  shell: 'sh bash dash zsh ksh mksh ash fish tcsh csh',
  /** What looks like a command prompt in these is one, since they run no script that could ask in that form. */
  repl: 'psql mysql mariadb sqlite duckdb redis-cli valkey-cli mongosh gdb lldb sftp ftp lftp parted tclsh gnuplot irb ghci',
  /** Ask questions that take only yes or no, and do not say so. */
  asksYesOrNo: 'rm cp mv ln find xargs',
  /** Their line editors take every tab for a request to complete, even a quoted one. */
  alwaysCompletes: 'irb busybox ash',
  /** Throw away a last line that has no newline. */
  needsEndedLines: 'ed red',
  /** Never read the terminal, whatever its last line says. */
  neverReads: 'sleep',
  /** Read to the end of their input, and never ask anything. */
  plainFilter:
    'cat tac tee sed grep egrep rg tr cut paste rev nl fold fmt expand sort uniq wc tail column base64 iconv jq',
  /** Interpreters, and clients with a shell escape. */
  runsOtherPrograms:
    'sh bash dash zsh ksh fish busybox env xargs find awk gawk sed make sudo su nice nohup timeout watch script ' +
    'tar rsync git python ipython pip node npm npx pnpm yarn deno bun perl ruby irb php lua tclsh expect R java ' +
    'psql mysql mariadb sqlite mongosh ssh scp sftp docker podman kubectl gdb lldb vi vim nano ed emacs less ' +
    'more man tmux screen apt apt-get',
};

/** A version at the end of the name, as in `python3.12`, makes no difference. */
export function isKnownAs(kind: keyof typeof PROGRAMS, name: string): boolean {
  const names = PROGRAMS[kind].split(' ');
  return names.includes(name) || names.includes(name.replace(/[\d.]+$/, ''));
}

/** Prompts for the rest of a statement, or for the end of a transaction that leaving would roll back. */
export const CONTINUATION_PROMPTS: readonly RegExp[] = [
  /^\s*\.{3,}:?$/, // python, node, ipython
  /^\s*\S{0,4}\.\.\.>$/, // sqlite3
  /^\s+(?:-|'|"|`|\/\*)>$/, // mysql
  /^[\w.-]+(?:[-('"$*][*!?]?|=[*!])[#>]$/, // psql
  /\(TX\)>$/, // redis-cli
  /^(?:(?:[bd]?quote|heredocd?|for|while|if|then|else|case|pipe|cmdand|cmdor|cmdsubst|function|cursh) ?)+>$/, // zsh
  /^(?:foreach|while|if|else|switch)\?$/, // tcsh
  /^irb\(.*\):\d+(?::\d+)?[*"'/\]]$|^irb\(.*\):\d+:[1-9]\d*>$/, // irb
  /^php (?:[{('"]|\/\* >)$|^<<< >$/, // php
];

/** Command prompts with no telling last character. */
export const ODD_PROMPTS: readonly RegExp[] = [
  /^In \[\d+\]:$/, // ipython
  /^➜ {2}\S+(?: git:\(\S+\)(?: ✗)?)?$/, // oh-my-zsh
  /^\d+\](?:\]|\[\d+\])?$|^\d+\[\d+\]$/, // sbcl's debugger
  /^(?:\d+ )?\?-$/, // Prolog
];

/** Prompts at which end-of-file is known to do nothing but leave, wherever they are shown. */
export const KNOWN_PROMPTS: readonly RegExp[] = [
  ...ODD_PROMPTS,
  /^>>>$|^i?pdb>$|^\((?:Pdb|Cmd|gdb|lldb|parted)\)$/,
  /^(?:sqlite|mysql|s?ftp|php |julia|ghci|jshell|scala|gnuplot|nix-repl|debug|lftp .*|MariaDB .*|MySQL .*)>$/,
  /^[\w.-]+=[#>]$/, // psql
  /^[\w.:-]+:\d+(?:\[\d+\])?>$/, // redis-cli
  /^irb\(.*>$|^scheme@\(.*>$|^iex(?:\(.*\))?>$|^PS .*>$|^DB<\d+>$/,
  /^(?:\(\S+\) )?\[?[\w.-]+@[\w.-]+.*[$#%>]$|^-?(?:ba)?sh-[\d.]+[$#]$/, // shells
];

/** These prompts look the same inside a transaction. */
export const HIDES_TRANSACTIONS: RegExp = /^(?:sqlite|mysql|MariaDB .*|MySQL .*)>$/;

/** The greetings of REPLs whose prompt is a bare sign. */
export const KNOWN_GREETING: RegExp =
  /^(?:Welcome to Node\.js|Lua(?:JIT)? \d|R version \d|Deno \d|Welcome to Racket)/m;

export const PYTHON_PROMPT: RegExp = /^>>>$|^In \[\d+\]:$/;

/** A line that starts like this is a shell command. Many of the second kind are also words, or names. */
export const COMMON_COMMANDS: Record<'alone' | 'withArguments', ReadonlySet<string>> = {
  alone: new Set(
    'ls ll pwd cd whoami exit logout clear env printenv uname hostname uptime df du ps htop mkdir rmdir chmod chown sudo npm npx pnpm yarn kubectl systemctl'.split(
      ' ',
    ),
  ),
  withArguments: new Set(
    (
      'echo printf cat cp mv rm ln touch grep rg sed awk tar curl wget ssh scp rsync git export source unset kill ' +
      'sleep head tail wc apt apt-get pip pip3 python python3 node bash sh zsh docker cargo psql vim nano which'
    ).split(' '),
  ),
};

/** zsh and fish pad an unfinished line with blanks until it wraps, and fish marks it first. */
export const linePadding = (cols: number): RegExp =>
  new RegExp(String.raw`(?:⏎ +\n?| {${Math.min(Math.max(cols - 1, 8), 40)},})$`);

/** These continue a statement only straight after another prompt: shells, lua, R, newer node. */
export const BARE_CONTINUATION: RegExp = /^(?:>|>>|\+|\|)$/;

/** An empty line ends a block here. At other continuation prompts it would only add to the statement. */
export const BLOCK_PROMPT: RegExp = /^\s*\.{3,}:?$/;

/** Asked on end-of-file, and nothing is lost by leaving: ipython. */
export const HARMLESS_EXIT_QUESTION: RegExp = /^Do you really want to exit \(\[y\]\/n\)\?$/;

/** What a REPL writes on its prompt's line in place of the Ctrl+D that it was sent. */
export const EXIT_ECHO: RegExp = /^\s*(?:exit|logout|quit|\\q|\^D)?\s*$/;

/** What a REPL says as it leaves. All else that follows end-of-file is kept. */
export const EXIT_MESSAGE: RegExp =
  /^\W*(?:(?:good)?bye\b.{0,30}|exit(?:ing)?|logout|quit|\\q|leaving \w+|now exiting \w+|Connection to \S+ closed|)\W*$/i;

/** The first line of a question in @clack/prompts, and in Inquirer and its kin. */
export const CLACK_TITLE: RegExp = /^[◆▲] {2}(.+)/;
export const INQUIRER_TITLE: RegExp = /^\? (.+)/;

/** Node prints its warnings a moment late, often onto the line of a wizard's first question. */
export const NODE_WARNING: RegExp = / ?\(node:\d+\) /;

/** Where programs keep what opens other doors. The sandbox hides these. */
export const CREDENTIALS: readonly string[] = [
  ...(
    '.ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .npmrc .yarnrc.yml .pypirc .pgpass .pg_service.conf ' +
    '.my.cnf .mylogin.cnf .vault-token .password-store .terraform.d .terraformrc .cargo/credentials .cargo/credentials.toml ' +
    '.gem/credentials .m2/settings.xml .gradle/gradle.properties .railway .config/gcloud .config/gh .config/git/credentials ' +
    '.config/rclone .config/op .config/google-chrome .config/chromium .mozilla .local/share/keyrings .claude .claude.json .codex ' +
    '.bash_history .zsh_history .psql_history .mysql_history'
  )
    .split(' ')
    .map((path) => `~/${path}`),
  ...['/etc/shadow', '/etc/shadow-', '/etc/gshadow', '/etc/gshadow-', '/etc/ssl/private'],
  ...['rsa', 'ecdsa', 'ed25519'].map((kind) => `/etc/ssh/ssh_host_${kind}_key`),
];
