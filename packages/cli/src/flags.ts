export type Mode =
  | 'command'
  | 'stdio'
  | 'http'
  | 'list'
  | 'close'
  | 'attach'
  | 'watch'
  | 'web'
  | 'skill'
  | 'approve'
  | 'history'
  | 'doctor'
  | 'install'
  | 'check-policy';

export interface Flag {
  /** How --help shows its value. A flag without one is a switch. */
  value?: string;
  describe: string;
  modes: readonly Mode[];
  /** Giving it chooses its mode. */
  chooses?: true;
}

const COMMAND: Mode[] = ['command'];
const SERVERS: Mode[] = ['stdio', 'http'];
const HTTP: Mode[] = ['http'];
const RUNNERS: Mode[] = ['command', 'stdio', 'http'];

const flag = (modes: readonly Mode[], value: string | undefined, describe: string): Flag => ({
  modes,
  value,
  describe,
});
const toggle = (modes: readonly Mode[], describe: string): Flag => ({ modes, describe });
const mode = (chosen: Mode, describe: string, value?: string): Flag => ({
  modes: [chosen],
  describe,
  value,
  chooses: true,
});

export const FLAGS = {
  input: flag(COMMAND, 'TEXT', 'Typed a line per prompt; default: piped standard input'),
  answer: flag(COMMAND, 'PART=REPLY', 'Reply to the question that holds PART'),
  secret: flag(COMMAND, 'PART=NAME', 'Type the named secret at the password prompt that holds PART'),
  keys: flag(COMMAND, 'KEY,KEY', 'Sent after the input: Down,Enter or text:a, b'),
  shell: flag(COMMAND, 'LINE', 'A line for bash, in place of COMMAND'),
  until: flag(COMMAND, 'WHAT', 'Go on until: exit, now, match:REGEX, gone:TEXT or quiet:SECS'),
  'stop-on-failure': toggle(COMMAND, 'In a shell, type nothing more after a line that fails'),
  view: flag(COMMAND, 'all|changes', "A terminal's text from its start, or a screen's changed rows"),
  'max-output': flag(COMMAND, 'BYTES', 'Print only the head and the tail, and name a file with all'),
  'wait-for': flag(COMMAND, 'TEXT', 'Return once the output holds this'),
  'stop-on': flag(COMMAND, 'TEXT', 'Type nothing more once the output holds this'),
  cwd: flag(COMMAND, 'DIR', 'Working folder'),
  env: flag(COMMAND, 'NAME=VALUE', "Add to the program's environment"),
  rows: flag(COMMAND, 'N', "The terminal's height (50)"),
  cols: flag(COMMAND, 'N', "The terminal's width (200)"),
  json: toggle(['command', 'list', 'history', 'doctor'], 'Print the result as JSON'),
  transcript: toggle(COMMAND, 'Keep the greeting, prompts and typed lines'),
  image: flag(COMMAND, 'FILE', 'Save the screen as a PNG'),
  grep: flag(['command', 'history'], 'REGEX', 'Print only the numbered lines that match, with context'),
  'from-line': flag(COMMAND, 'N', 'Print only the numbered lines from this one on; -N for the last'),
  'output-file': flag(COMMAND, 'FILE', "Read or search an earlier result's output"),
  explain: toggle(COMMAND, 'Print each verdict, its rule and the move made'),
  trace: flag(COMMAND, 'FILE', 'Save the run, without secrets, for a bug report'),
  name: flag(COMMAND, 'NAME', 'Keep the terminal open under this name'),
  session: flag(COMMAND, 'NAME', 'Go on with a named terminal, or wait on several: a,b,c'),
  'ask-user': flag(COMMAND, 'WHY', 'Ask a person to take that terminal'),
  list: mode('list', 'List the open terminals'),
  close: mode('close', 'Close a terminal', 'NAME'),
  attach: mode('attach', 'Connect your keyboard and screen to a terminal; Ctrl+] detaches', 'NAME'),
  watch: mode('watch', 'Only look at a terminal', 'NAME'),
  web: mode('web', 'Serve the page that shows your terminals'),
  approve: mode('approve', 'Say yes or no to each command that waits for your approval'),
  history: mode('history', 'Show the commands that have run; takes --grep and --json'),
  'check-policy': mode('check-policy', 'Say which rule would decide a line, and why', 'LINE'),
  doctor: mode('doctor', 'Try shuck on this machine, and say what fails; takes --json'),
  install: mode('install', 'Set up a client, such as claude-desktop or cursor', 'CLIENT'),
  skill: mode('skill', 'Print a SKILL.md for agents that have only a shell'),
  'mcp-stdio': mode('stdio', 'Serve MCP on standard input and output'),
  'mcp-http': mode('http', 'Serve MCP on /mcp and /sse, and the page on /'),
  timeout: flag(
    [...RUNNERS, 'close'],
    'SECS',
    "Time limit (30); for a server, the cap on every call's (3600)",
  ),
  'idle-timeout': flag(RUNNERS, 'SECS', 'End an open terminal that has been idle for this long (1800)'),
  'allow-commands': flag([...RUNNERS, 'list', 'close'], 'A,B', 'The only programs that may run'),
  policy: flag([...RUNNERS, 'check-policy'], 'FILE', 'More rules, beside policy.json in SHUCK_HOME'),
  record: flag([...RUNNERS, 'web'], 'DIR', 'Record each program there; for --web, replay from there'),
  'secrets-dir': flag(RUNNERS, 'DIR', 'Each file there is a named secret'),
  'secrets-for': flag(RUNNERS, 'NAME=A,B', 'The only programs that may read that secret'),
  'no-remote-hooks': toggle(RUNNERS, 'Type no hooks at shells behind ssh or in containers'),
  sandbox: toggle(RUNNERS, 'Confine each program with bubblewrap'),
  'sandbox-write': flag(RUNNERS, 'A,B', 'More paths that it may write'),
  'sandbox-hide': flag(RUNNERS, 'A,B', 'More paths that it cannot see'),
  'sandbox-net': toggle(RUNNERS, 'Let it use the network'),
  'allow-env': flag(SERVERS, 'A,B', 'The only variables that a call may set'),
  'max-sessions': flag(SERVERS, 'N', 'Open terminals (64)'),
  'max-running': flag(SERVERS, 'N', 'Calls that run at once (64)'),
  'max-queued': flag(SERVERS, 'N', 'Calls that may wait their turn (256)'),
  grace: flag(SERVERS, 'SECS', 'How long calls may finish after SIGTERM (HTTP 5, stdio 0)'),
  'log-args': toggle(SERVERS, "Log each call's arguments"),
  port: flag(['http', 'web'], 'N', 'Port (3000, or for --web a free one); a server also reads PORT'),
  host: flag(HTTP, 'ADDRESS', 'Address (127.0.0.1); others need SHUCK_TOKEN'),
  'public-host': flag(HTTP, 'A,B', 'Names by which clients reach the server'),
  oauth: toggle(HTTP, 'Let connectors sign in, with SHUCK_TOKEN as the password'),
  'redis-url': flag(HTTP, 'URL', 'Share terminals with other replicas through this Redis'),
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;

/** Each flag that was given, with its values in order. A switch has the one value `true`. */
export type Given = Partial<Record<FlagName, string[]>>;

export const flagNamed = (name: string): Flag | undefined =>
  Object.hasOwn(FLAGS, name) ? FLAGS[name as FlagName] : undefined;

/** Nothing for a word that means neither on nor off. */
export function readSwitch(word: string): boolean | undefined {
  if (/^(?:true|1|yes|on)$/i.test(word.trim())) return true;
  return /^(?:false|0|no|off|)$/i.test(word.trim()) ? false : undefined;
}

/** A mistake in the flags or variables. */
export class UsageError extends Error {}
