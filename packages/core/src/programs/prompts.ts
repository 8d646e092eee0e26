/** What the prompts, greetings and last words of particular programs look like. */
import { CMD_PROMPT, POWERSHELL_PROMPT } from './shell-prompts.js';

/** Prompts for the rest of a statement, or for the end of a transaction that leaving would roll back. */
export const CONTINUATION_PROMPTS: readonly RegExp[] = [
  /^\s*\.{3,}:?$/, // python, node, ipython
  /^\s*\S{0,4}\.\.\.>(?: ?\^C)*$/, // sqlite3, in which Ctrl+C does not drop the statement
  /^\s+(?:-|'|"|`|\/\*)>$/, // mysql
  /^(?:[\w.-]|\[hidden\])+(?:[-('"$*][*!?]?|=[*!])[#>]$/, // psql, whose database may be called as the password is
  /\(TX\)>$/, // redis-cli
  /^(?:(?:[bd]?quote|heredocd?|for|while|if|then|else|case|pipe|cmdand|cmdor|cmdsubst|function|cursh) ?)+>$/, // zsh
  /^(?:foreach|while|if|else|switch)\?$/, // tcsh
  /^irb\(.*\):\d+(?::\d+)?[*"'/\]]$|^irb\(.*\):\d+:[1-9]\d*>$/, // irb
  /^php (?:[{('"]|\/\* >)$|^<<< >$/, // php
];

/** Of those, the ones for a transaction. */
export const TRANSACTION_PROMPT: RegExp = /=[*!][#>]$|\(TX\)>$/;

/** Command prompts with no telling last character. */
export const ODD_PROMPTS: readonly RegExp[] = [
  /^In \[\d+\]:$/, // ipython
  /^not connected>$/, // redis-cli
  /^sqlite>(?: ?\^C)+$/, // sqlite3, which shows no new prompt after Ctrl+C
  /^➜ {2}\S+(?: git:\(\S+\)(?: ✗)?)?$/, // oh-my-zsh
  /^\d+\](?:\]|\[\d+\])?$|^\d+\[\d+\]$/, // sbcl's debugger
  /^(?:\d+ |\| )?\?-$/, // Prolog
];

/** Prompts at which end-of-file is known to do nothing but leave, wherever they are shown. */
export const KNOWN_PROMPTS: readonly RegExp[] = [
  CMD_PROMPT,
  POWERSHELL_PROMPT,
  ...ODD_PROMPTS,
  /^>>>$|^i?pdb>$|^\((?:Pdb|Cmd|gdb|lldb|parted)\)$/,
  /^(?:sqlite|mysql|s?ftp|php |julia|ghci|jshell|scala|gnuplot|nix-repl|debug|lftp .*|MariaDB .*|MySQL .*)>$/,
  /^(?:[\w.-]|\[hidden\])+=[#>]$/, // psql
  /^[\w.:-]+:\d+(?:\[\d+\])?>$/, // redis-cli
  /^irb\(.*>$|^scheme@\(.*>$|^iex(?:\(.*\))?>$|^PS .*>$|^DB<\d+>$/,
  /^(?:\(\S+\) )?\[?[\w.-]+@[\w.-]+.*[$#%>]$|^-?(?:ba)?sh-[\d.]+[$#]$/, // shells
];

/** The greetings of REPLs whose prompt is a bare sign. */
export const KNOWN_GREETING: RegExp =
  /^(?:Welcome to Node\.js|Lua(?:JIT)? \d|R version \d|Deno \d|Eshell V\d|Welcome to Racket)/m;

export const PYTHON_PROMPT: RegExp = /^>>>$|^In \[\d+\]:$/;

/** zsh and fish pad an unfinished line with blanks until it wraps, and fish marks it first. */
export const linePadding = (cols: number): RegExp =>
  new RegExp(String.raw`(?:⏎ +\n?| {${Math.min(Math.max(cols - 1, 8), 40)},})$`);

/** These continue a statement only straight after another prompt: shells, lua, R, newer node. */
export const BARE_CONTINUATION: RegExp = /^(?:>|>>|\+|\|)$/;

/** An empty line ends a block here. At other continuation prompts it would only add to the statement. */
export const BLOCK_PROMPT: RegExp = /^\s*\.{3,}:?$/;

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

/** Those of SQL clients, for where the program is behind a relay. */
export const SQL_PROMPT: RegExp =
  /^\S+[=(*!'"$-][#>]$|^(?:sqlite|mysql|MariaDB .*|MySQL .*)>$|^\s*(?:\.\.\.|-)>$/;

/** Each matches a client's prompt, or its name. */
export const SQLITE_SIGN: RegExp = /^sqlite(?:>|3?$)/;
export const MYSQL_SIGN: RegExp = /^(?:mysql|MariaDB .*|MySQL .*)>$|^(?:mysql|mariadb)$/;
