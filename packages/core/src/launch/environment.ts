import { basename } from 'node:path';
import { SECRET_PREFIX } from '../options/settings.js';
import { system } from '../os/system.js';
import { HISTORY_OPTIONS } from '../programs/history-options.js';

const PAGERS = [
  'PAGER',
  'GIT_PAGER',
  'MANPAGER',
  'PSQL_PAGER',
  'SYSTEMD_PAGER',
  'AWS_PAGER',
  'GH_PAGER',
  'BAT_PAGER',
];

/** The server's own keys, and what describes the terminal that shuck itself was started from. */
const NOT_INHERITED = new Set([
  'SHUCK_TOKEN',
  'SHUCK_REDIS_URL',
  'COLUMNS',
  'LINES',
  'TERMCAP',
  'TERM_PROGRAM',
  'TERM_PROGRAM_VERSION',
  'TERM_SESSION_ID',
  'TMUX',
  'TMUX_PANE',
  'STY',
  'WINDOW',
  'WINDOWID',
  'GPG_TTY',
  // Colours never reach the caller, and some menus show their active item by nothing else.
  'NO_COLOR',
]);

const FOR_A_READER: Record<string, string> = {
  TERM: 'xterm-256color',
  // Python 3.13's own line editor indents by itself, which breaks typed blocks.
  PYTHON_BASIC_REPL: '1',
  // zsh would mark output that ends without a newline.
  PROMPT_EOL_MARK: '',
  // ncurses would wait a second to see whether Escape starts a sequence.
  ESCDELAY: '25',
  // Apple's bash would open with a notice about zsh.
  BASH_SILENCE_DEPRECATION_WARNING: '1',
};

/** Typed lines may hold secrets, and are no part of the user's own history. */
const WITHOUT_HISTORY: Record<string, string> = {
  HISTFILE: '',
  fish_history: '',
  NODE_REPL_HISTORY: '',
  DENO_REPL_HISTORY: '',
  SQLITE_HISTORY: '',
  GDBHISTFILE: '',
  LESSHISTFILE: '-',
  PSQL_HISTORY: '/dev/null',
  MYSQL_HISTFILE: '/dev/null',
  MARIADB_HISTFILE: '/dev/null',
  REDISCLI_HISTFILE: '/dev/null',
  VALKEYCLI_HISTFILE: '/dev/null',
  // Their line editors would change the permissions of /dev/null, and take an empty name for the usual file.
  PYTHON_HISTORY: '/nonexistent/history',
  DUCKDB_HISTORY: '/nonexistent/history',
  PHP_HISTFILE: '/nonexistent/history',
};

/** The arguments, with an option in place of such a variable for a shell that has none. */
export function withoutHistory(command: string, args: readonly string[]): readonly string[] {
  const option = HISTORY_OPTIONS.get(basename(command));
  return option && args.every((arg) => option.interactive.test(arg)) ? [...args, ...option.adds] : args;
}

/** The program's environment: the server's own, made fit for a reader who is no person, then the caller's. */
export function environmentFor(
  own: NodeJS.ProcessEnv,
  added: Readonly<Record<string, string>>,
  cwd: string,
): Record<string, string> {
  const env: Record<string, string> = { PATH: '/usr/local/bin:/usr/bin:/bin' };
  for (const [name, value] of Object.entries(own)) {
    if (value !== undefined && !NOT_INHERITED.has(name) && !name.startsWith(SECRET_PREFIX)) env[name] = value;
  }
  for (const pager of PAGERS) env[pager] = added.PAGER ?? 'cat';
  const locale = ['LC_ALL', 'LC_CTYPE'].find((name) => env[name]) ?? 'LANG';
  if (['', 'C', 'POSIX'].includes(env[locale] ?? '')) {
    env[locale] = system.utf8Locale;
  }
  return Object.assign(env, FOR_A_READER, WITHOUT_HISTORY, { PWD: cwd }, added);
}
