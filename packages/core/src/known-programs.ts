/** Every fact about particular programs stands in this file. */

const PROGRAMS = {
  /** Watch the terminal whether or not they want input. */
  eventLoop:
    'node deno bun ssh mosh-client telnet nc ncat socat docker podman kubectl sudo script tmux screen gdb',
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
  /^irb\(.*\):\d+(?::\d+)?[*"'/\]]$/, // irb
];

/** A command prompt with no telling last character: oh-my-zsh's default. */
export const ARROW_PROMPT: RegExp = /^➜ {2}\S+(?: git:\(\S+\)(?: ✗)?)?$/;

/** zsh and fish pad an unfinished line with blanks until it wraps, and fish marks it first. */
export const LINE_PADDING: RegExp = /(?:⏎ +\n?| {40,})$/;

/** These continue a statement only straight after another prompt: shells, lua, R, newer node. */
export const BARE_CONTINUATION: RegExp = /^(?:>|>>|\+|\|)$/;

/** An empty line ends a block here. At other continuation prompts it would only add to the statement. */
export const BLOCK_PROMPT: RegExp = /^\s*\.{3,}:?$/;

/** Asked on end-of-file, and nothing is lost by leaving: ipython. */
export const HARMLESS_EXIT_QUESTION: RegExp = /^Do you really want to exit \(\[y\]\/n\)\?$/;

/** What a REPL writes on its prompt's line in place of the Ctrl+D that it was sent. */
export const EXIT_ECHO: RegExp = /^\s*(?:exit|logout|quit|\\q|\^D)?\s*$/;

/** What is dropped when a REPL leaves and its parent goes on, so that the parent's output is kept. */
export const FAREWELL: RegExp =
  /^\W*(?:(?:good)?bye\b.{0,30}|exit(?:ing)?|logout|quit|\\q|leaving \w+|Connection to \S+ closed|)\W*$/i;

/** The first line of a question in @clack/prompts, and in Inquirer and its kin. */
export const CLACK_TITLE: RegExp = /^[◆▲] {2}(.+)/;
export const INQUIRER_TITLE: RegExp = /^\? (.+)/;

/** Node prints its warnings a moment late, often onto the line of a wizard's first question. */
export const NODE_WARNING: RegExp = / ?\(node:\d+\) /;
