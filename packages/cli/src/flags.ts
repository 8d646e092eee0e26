export type Mode = 'command' | 'stdio' | 'http';

export interface Flag {
  /** How --help shows its value. A flag without one is a switch. */
  value?: string;
  describe: string;
  modes: readonly Mode[];
}

const COMMAND: Mode[] = ['command'];
const SERVERS: Mode[] = ['stdio', 'http'];
const ALL: Mode[] = ['command', 'stdio', 'http'];

export const FLAGS = {
  json: { modes: COMMAND, describe: 'Print the result as JSON' },
  input: {
    modes: COMMAND,
    value: 'TEXT',
    describe: 'Typed a line per prompt; default: piped standard input',
  },
  answer: { modes: COMMAND, value: 'PART=REPLY', describe: 'Reply to the question that holds PART' },
  keys: { modes: COMMAND, value: 'KEY,KEY', describe: 'Sent after the input: Down,Enter or text:a, b' },
  cwd: { modes: COMMAND, value: 'DIR', describe: 'Working folder' },
  transcript: { modes: COMMAND, describe: 'Keep the greeting, prompts and typed lines' },
  explain: { modes: COMMAND, describe: 'Print each verdict, its rule and the move made' },
  trace: { modes: COMMAND, value: 'FILE', describe: 'Save the run, without secrets, for a bug report' },
  timeout: {
    modes: ALL,
    value: 'SECS',
    describe: "Time limit (30); for a server, the cap on every call's (3600)",
  },
  'allow-commands': { modes: ALL, value: 'A,B', describe: 'The only programs that may run' },
  'mcp-stdio': { modes: ['stdio'], describe: 'Serve MCP on standard input and output' },
  'mcp-http': { modes: ['http'], describe: 'Serve MCP on /mcp and /sse' },
  'allow-env': { modes: SERVERS, value: 'A,B', describe: 'The only variables that a call may set' },
  'max-sessions': { modes: SERVERS, value: 'N', describe: 'Open terminals (64)' },
  'max-running': { modes: SERVERS, value: 'N', describe: 'Calls that run at once (64)' },
  'max-queued': { modes: SERVERS, value: 'N', describe: 'Calls that may wait their turn (256)' },
  grace: {
    modes: SERVERS,
    value: 'SECS',
    describe: 'How long calls may finish after SIGTERM (HTTP 5, stdio 0)',
  },
  'log-args': { modes: SERVERS, describe: "Log each call's arguments" },
  port: { modes: ['http'], value: 'N', describe: 'Port (3000); also from PORT' },
  host: { modes: ['http'], value: 'ADDRESS', describe: 'Address (127.0.0.1); others need SHUCK_TOKEN' },
  'public-host': { modes: ['http'], value: 'A,B', describe: 'Names by which clients reach the server' },
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;

/** Each flag that was given, with its values in order. A switch has the one value `true`. */
export type Given = Partial<Record<FlagName, string[]>>;

export const flagNamed = (name: string): Flag | undefined =>
  Object.hasOwn(FLAGS, name) ? FLAGS[name as FlagName] : undefined;

/** A mistake in the flags or variables. */
export class UsageError extends Error {}
