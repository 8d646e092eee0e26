import { SECRET_PREFIX } from '../options/settings.js';
import { IS_WINDOWS, usualVariable } from '../os/platform/platform.js';
import { system } from '../os/system.js';
import { HISTORY_OPTIONS, startsAtPrompt } from '../programs/history-options.js';
import { baseName } from '../programs/profile.js';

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
  const name = baseName(command);
  return startsAtPrompt(name, args) ? [...args, ...(HISTORY_OPTIONS.get(name)?.adds ?? [])] : args;
}

/** Windows has no `cat`. git and gh take that word for no pager, and these others an empty one. */
const WINDOWS_PAGERS = { GIT_PAGER: 'cat', GH_PAGER: 'cat', AWS_PAGER: '', BAT_PAGER: '', PSQL_PAGER: ' ' };

/** Names have no letter case there, so a later one takes the place of an earlier one in any spelling. */
function forWindows(
  own: Record<string, string>,
  added: Readonly<Record<string, string>>,
): Record<string, string> {
  const history = Object.entries(WITHOUT_HISTORY).map(([name, file]) => [
    name,
    file.replace('/dev/null', 'NUL'),
  ]);
  const pairs = [
    ...Object.entries({ ...own, ...WINDOWS_PAGERS, ...FOR_A_READER }),
    ...history,
    ...Object.entries(added),
  ];
  const byName = new Map(
    pairs.map(([name = '', value]) => [name.toUpperCase(), [name.replace(/^path$/i, 'PATH'), value]]),
  );
  return Object.fromEntries(byName.values());
}

/** The program's environment: the server's own, made fit for a reader who is no person, then the caller's. */
export function environmentFor(
  own: NodeJS.ProcessEnv,
  added: Readonly<Record<string, string>>,
  cwd: string,
): Record<string, string> {
  const env: Record<string, string> = { PATH: '/usr/local/bin:/usr/bin:/bin' };
  for (const [name, value] of Object.entries(own)) {
    const usual = usualVariable(name);
    if (value !== undefined && !NOT_INHERITED.has(usual) && !usual.startsWith(SECRET_PREFIX))
      env[name] = value;
  }
  if (IS_WINDOWS) return forWindows(env, added);
  for (const pager of PAGERS) env[pager] = added.PAGER ?? 'cat';
  const locale = ['LC_ALL', 'LC_CTYPE'].find((name) => env[name]) ?? 'LANG';
  if (['', 'C', 'POSIX'].includes(env[locale] ?? '')) {
    env[locale] = system.utf8Locale;
  }
  return Object.assign(env, FOR_A_READER, WITHOUT_HISTORY, { PWD: cwd }, added);
}
