/**
 * The lines that bring the hooks to a shell that shuck did not start: a probe, which any shell can take, and then that
 * shell's own line.
 */
import ansiRegex from 'ansi-regex';
import { type Dialect, fishCommand, HOOKS, NO_HISTORY, pwshSend } from './shell-scripts.js';

/** What a shell answers to the probe. */
export interface ShellFacts {
  /** Absent for a shell that there are no hooks for. */
  dialect?: Dialect;
  /** That of its last command. */
  status: number;
  pid: number;
  parentId: number;
  userId: number;
  user: string;
  host: string;
}

/** bash has the running line as the last entry of its history, unless it has left it out by itself. */
const forget = (nonce: string): string =>
  `[ -z "\${BASH-}" ]||history -d $(history 1|{ IFS=" " read n l;case $l in (*${nonce}*) echo $n;esac;}) 2>/dev/null`;

const SAVE_LAST_WORD = `__shuck_last=\${_-}`;

/** It ends by restoring `$_` and `$?`. On the left of `&&`, a failure fires no trap, and does not end a shell under `set -e`. */
const posixLine = (parts: (string | false)[], status: number): string =>
  `eval '${parts.filter(Boolean).join('; ')}' || :; : "$__shuck_last"; (exit ${status}) && : "$__shuck_last"`;

/** A shell of one of these can read no line that is written for another. fish counts as POSIX. */
export type Family = 'posix' | 'csh' | 'pwsh';

/** bash gives its version, and a `w` if PROMPT_COMMAND can be written. ash is told from dash by its `echo`. */
const KIND = `\${BASH_VERSION:+b$BASH_VERSION$(PROMPT_COMMAND=;echo w)}\${ZSH_VERSION:+z}\${KSH_VERSION:+k}$(echo -e)`;

/** The probe must fit the 510 characters that OpenWrt's shell takes, so it has only the end of the nonce. */
const tagOf = (nonce: string): string => nonce.slice(-5);

export function probeLine(nonce: string, family: Family = 'posix'): string {
  const tag = tagOf(nonce);
  const print = `printf "\\033]777;${tag};%s\\007"`;
  if (family === 'csh') return `${print} "0;$$;0;tcsh$?tcsh;\`id -u\`;\`id -un\`;\`uname -n\`"`;
  if (family === 'pwsh')
    return pwshSend(`777;${tag};0;$PID;0;pwsh;;$([Environment]::UserName);$([Environment]::MachineName)`);
  const facts = `$?;$$;$PPID;${KIND} $0;$(id -u);$(id -un);$(uname -n)`;
  // The output may be redirected, and the input is not. But ksh93 does not write to its input.
  const answer = `${print} "$__shuck_s">&0||${print} "$__shuck_s"`;
  const posix = `${SAVE_LAST_WORD} __shuck_s="${facts}";${answer};${forget(tag)};false `;
  const fish = `${print} "0;$fish_pid;0;fish;"(id -u)\\;(id -un)\\;(uname -n)`;
  // fish has no PPID, and drops a word with an unset variable in it. So it skips the first part, and alone runs the second.
  return `eval '${posix}'$PPID 2>/dev/null && eval '${fish}' || :`;
}

/** What csh says to the POSIX probe, of which it runs nothing. */
export const isCshComplaint = (output: string): boolean => output.includes('PPID: Undefined variable.');

const DIALECTS: [kind: RegExp, Dialect | undefined][] = [
  // It expands nothing in its prompt, and has no other hook.
  [/posh$/, undefined],
  [/^b(?:5\.[1-9]|[6-9]|\d\d)\S*w(?:-e)? /, 'bash'],
  [/^b/, 'early-bash'],
  [/^z/, 'zsh'],
  [/^fish/, 'fish'],
  [/^tcsh1/, 'tcsh'],
  [/^pwsh/, 'pwsh'],
  [/^k|yash$/, 'ksh'],
  [/^-e /, 'dash'],
  [/^ /, 'ash'],
];

/** The answer to `probeLine`, if `output` holds it. */
export function readProbe(output: string, nonce: string): ShellFacts | undefined {
  const [, answer] = new RegExp(`\x1b\\]777;${tagOf(nonce)};([^\x07\x1b]*)\x07`).exec(output) ?? [];
  if (answer === undefined) return undefined;
  const [status, pid, parent, kind = '', id = '', user, host = ''] = answer
    .replace(/\p{Cc}/gu, '')
    .split(';');
  const numbers = {
    status: Number(status) & 255,
    pid: Number(pid),
    parentId: Number(parent),
    userId: Number.parseInt(id, 10),
  };
  return { ...numbers, dialect: DIALECTS.find(([form]) => form.test(kind))?.[1], user: user || id, host };
}

export function hookLine(nonce: string, dialect: Dialect, status: number, keepsHistory: boolean): string {
  if (dialect === 'fish') return `${keepsHistory ? '' : 'set -g fish_history ""; '}${fishCommand(nonce)}`;
  if (dialect === 'tcsh')
    return `${keepsHistory ? '' : 'unset savehist; '}set __shuck_id=${nonce} __shuck_n=0; ${HOOKS.tcsh}`;
  if (dialect === 'pwsh') return `$global:__shuck_id='${nonce}'; $global:__shuck_n=0; ${HOOKS.pwsh}`;
  const ignored = `HISTORY_IGNORE="(\${HISTORY_IGNORE:+$HISTORY_IGNORE|}*${tagOf(nonce)}*)"`;
  const history = keepsHistory ? dialect === 'zsh' && ignored : NO_HISTORY;
  const parts = [`__shuck_id=${nonce} __shuck_n=0`, history, HOOKS[dialect]];
  return posixLine([...parts, dialect.endsWith('bash') && forget(nonce)], status);
}

export const takesPosixLines = (dialect: Dialect | undefined): boolean =>
  !['fish', 'tcsh', 'pwsh'].includes(dialect ?? '');

/** Has a shell print the alias or the function of each name, or a variable's value. Nothing for a shell that cannot. */
export function meaningsLine(
  nonce: string,
  dialect: Dialect,
  names: string[],
  status: number,
): string | undefined {
  if (!takesPosixLines(dialect) && dialect !== 'fish') return undefined;
  const isFish = dialect === 'fish';
  const defining = (name: string): string =>
    isFish ? `functions ${name}` : `alias ${name} || typeset -f ${name}`;
  const parts = names.map((name) => {
    const value = isFish ? `"${name}"` : `"\${${name.slice(1)}-}"`;
    const meaning = name.startsWith('$') ? `printf %s ${value}` : defining(name);
    return `printf "\\033]777;meaning=${nonce};${name.replace('$', '\\$')};"; ${meaning}; printf "\\007"`;
  });
  if (!isFish)
    return posixLine(
      [
        SAVE_LAST_WORD,
        `{ ${parts.join('; ')}; } ${dialect === 'ksh' ? '>/dev/tty' : '>&0'} 2>/dev/null`,
        forget(nonce),
      ],
      status,
    );
  return `begin; ${parts.join('; ')}; end 2>/dev/null; function __shuck_s; return ${status}; end; __shuck_s`;
}

export const readMeanings = (output: string, nonce: string): Map<string, string> =>
  new Map(
    [...output.matchAll(new RegExp(`\x1b\\]777;meaning=${nonce};([^;]*);([^\x07]*)\x07`, 'g'))].map(
      ([, name = '', meaning = '']) => [name, meaning.replace(ansiRegex(), '')],
    ),
  );

/** Gives the terminal the modes of a fresh one. A line editor would put back whatever it had found. */
export const resetLine = (nonce: string, status: number): string =>
  posixLine([SAVE_LAST_WORD, 'stty icanon echo icrnl onlcr opost isig iexten', forget(nonce)], status);
