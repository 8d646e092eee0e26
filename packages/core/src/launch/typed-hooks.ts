/**
 * The lines that bring the hooks to a shell that shuck did not start: a probe, which any shell can take, and then that
 * shell's own line.
 */
import { type Dialect, fishCommand, HOOKS, NO_HISTORY } from './shell-scripts.js';

/** What a shell answers to the probe. */
export interface ShellFacts {
  /** Absent for a shell that there are no hooks for. */
  dialect?: Dialect;
  /** That of its last command. */
  status: number;
  pid: number;
  userId: number;
  user: string;
  host: string;
}

/** bash has the running line as the last entry of its history, unless it has left it out by itself. */
const forget = (nonce: string): string =>
  `[ -z "\${BASH-}" ] || history -d $(history 1|{ IFS=" " read n l; case $l in (*${nonce}*) echo $n; esac; }) 2>/dev/null`;

const SAVE_LAST_WORD = `__shuck_last=\${_-}`;

/** It ends by restoring `$_` and `$?`. On the left of `&&`, a failure fires no trap, and does not end a shell under `set -e`. */
const posixLine = (parts: (string | false)[], status: number): string =>
  `eval '${parts.filter(Boolean).join('; ')}' || :; : "$__shuck_last"; (exit ${status}) && : "$__shuck_last"`;

const ACCOUNT = '"$(id -u)" "$(id -un)" "$(uname -n)"';

/** bash gives its version, and a `w` if PROMPT_COMMAND can be written. ash is told from dash by its `echo`. */
const KIND = `\${BASH_VERSION:+bash$BASH_VERSION$(PROMPT_COMMAND=;echo w)}\${ZSH_VERSION:+zsh}\${KSH_VERSION:+ksh}$(echo -e)`;

/** fish has no PPID, and drops a word with an unset variable in it. So it skips the first part, and alone runs the second. */
export function probeLine(nonce: string): string {
  const print = `printf "\\033]777;probe=${nonce};%s;%s;%s;%s\\007"`;
  const posix = `__shuck_s=$? ${SAVE_LAST_WORD}; ${print} "$__shuck_s;$$;${KIND}" ${ACCOUNT} >&0; ${forget(nonce)}; false `;
  const fish = `${print} "0;$fish_pid;fish" ${ACCOUNT.replace(/"\$|"/g, '')}`;
  return `eval '${posix}'$PPID 2>/dev/null && eval '${fish}' || :`;
}

const DIALECTS: [kind: RegExp, Dialect][] = [
  [/^bash(?:5\.[1-9]|[6-9]|\d\d).*w(?:-e)?$/, 'bash'],
  [/^bash/, 'early-bash'],
  [/^zsh/, 'zsh'],
  [/^fish/, 'fish'],
  [/^-e$/, 'dash'],
  [/^$/, 'ash'],
];

/** The answer to `probeLine`, if `output` holds it. */
export function readProbe(output: string, nonce: string): ShellFacts | undefined {
  const [, answer] = new RegExp(`\x1b\\]777;probe=${nonce};([^\x07\x1b]*)\x07`).exec(output) ?? [];
  if (answer === undefined) return undefined;
  const [status, pid, kind = '', id = '', user, host = ''] = answer.replace(/\p{Cc}/gu, '').split(';');
  const numbers = { status: Number(status) & 255, pid: Number(pid), userId: Number.parseInt(id, 10) };
  return { ...numbers, dialect: DIALECTS.find(([form]) => form.test(kind))?.[1], user: user || id, host };
}

export function hookLine(nonce: string, dialect: Dialect, status: number, keepsHistory: boolean): string {
  if (dialect === 'fish') return `${keepsHistory ? '' : 'set -g fish_history ""; '}${fishCommand(nonce)}`;
  const ignored = `HISTORY_IGNORE="(\${HISTORY_IGNORE:+$HISTORY_IGNORE|}*${nonce}*)"`;
  const history = keepsHistory ? dialect === 'zsh' && ignored : NO_HISTORY;
  const parts = [`__shuck_id=${nonce} __shuck_n=0`, history, HOOKS[dialect]];
  return posixLine([...parts, dialect.endsWith('bash') && forget(nonce)], status);
}

/** Gives the terminal the modes of a fresh one. A line editor would put back whatever it had found. */
export const resetLine = (nonce: string, status: number): string =>
  posixLine([SAVE_LAST_WORD, 'stty icanon echo icrnl onlcr opost isig iexten', forget(nonce)], status);
