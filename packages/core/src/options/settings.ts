import { MAX_TIMER_MS } from '../clock.js';
import { ShuckError } from '../errors.js';
import type { Limits } from '../types.js';
import { isRecord, isText, type Kind, kind, onOrOff, seconds, texts, whole, word } from './kinds.js';
import { checkFields, flag, type Table, type TableOf } from './option.js';

export const SECRET_PREFIX = 'SHUCK_SECRET_';

const MAX_SECS = 1_000_000;
const names: Kind<string[]> = { ...texts, shape: 'commaList' };
const trimmed: Kind<string> = { ...word, shape: 'trimmed' };
const secrets = kind<Record<string, string>>(
  undefined,
  'an object of strings',
  (value) => isRecord(value) && Object.values(value).every(isText),
);
const readers = kind<Record<string, string[]>>(
  'groups',
  'an object of arrays of names',
  (value) => isRecord(value) && !Object.values(value).some(texts.check),
);
const SERVERS = { only: 'servers' } as const;
const HTTP = { only: 'http' } as const;

export const LIMITS = {
  allowCommands: flag('--allow-commands A,B', names, 'The only programs that may run.', {
    defaultInWords: 'all',
  }),
  idleTimeoutMs: flag('--idle-timeout SECS', whole(1, MAX_TIMER_MS), 'When an idle open terminal is ended.', {
    outerKind: seconds(1, MAX_SECS),
    default: 30 * 60 * 1000,
  }),
  policy: flag('--policy FILE', trimmed, 'Rules beside those of `policy.json` in `SHUCK_HOME`.'),
  recordDir: flag('--record DIR', trimmed, 'Where recordings are kept.'),
  secrets: { kind: secrets, about: 'Named secrets and their values.', variable: 'SHUCK_SECRET_NAME' },
  secretsDir: flag('--secrets-dir DIR', trimmed, 'Each file there is a named secret.'),
  secretsFor: flag('--secrets-for NAME=A,B', readers, 'The only programs that may read that secret.', {
    defaultInWords: 'all',
    details: 'Repeat it, or separate several with `;`.',
    example: 'DB=psql',
  }),
  remoteHooks: flag('--no-remote-hooks', onOrOff, 'Types no hooks at shells behind ssh or in containers.', {
    defaultInWords: 'off',
    details: 'In the library, `false` does that.',
  }),
  sandbox: flag('--sandbox', onOrOff, 'Confines each program with bubblewrap.', { default: false }),
  sandboxWrite: flag('--sandbox-write A,B', names, 'More paths that it may write.'),
  sandboxHide: flag('--sandbox-hide A,B', names, 'More paths that it cannot see.'),
  sandboxNet: flag('--sandbox-net', onOrOff, 'Lets it use the network.', { default: false }),
  hideSessionIds: {
    kind: onOrOff,
    about: 'Keeps unnamed terminals out of lists and refusals.',
    defaultInWords: 'off; over HTTP, on',
  },
  allowEnv: flag('--allow-env A,B', names, 'The only variables that a call may set.', {
    ...SERVERS,
    defaultInWords: 'all; under an allowlist, none',
    details: 'An empty list means none.',
  }),
  maxTimeoutMs: flag('--timeout SECS', whole(1), "For a server, the cap on every call's timeout.", {
    ...SERVERS,
    outerKind: seconds(1, MAX_SECS),
    default: 60 * 60 * 1000,
    details:
      'An inherited `SHUCK_TIMEOUT` sets it too, even one meant for the command. The library has no default.',
  }),
  maxSessions: flag('--max-sessions N', whole(0), 'How many terminals may be open.', {
    ...SERVERS,
    default: 64,
  }),
  maxRunning: flag('--max-running N', whole(1), 'How many calls that start a program may run at once.', {
    ...SERVERS,
    default: 64,
  }),
  maxQueued: flag('--max-queued N', whole(0), 'How many calls may wait their turn. More are refused.', {
    ...SERVERS,
    default: 256,
  }),
} satisfies TableOf<Limits>;

/** What a server takes beside the limits. */
export const SERVER_SETTINGS = {
  graceMs: flag('--grace SECS', seconds(0, MAX_SECS), 'How long calls may go on after SIGTERM.', {
    ...SERVERS,
    defaultInWords: 'HTTP 5 s, stdio 0',
    details: "The library's `close` takes it.",
  }),
  logArgs: flag('--log-args', onOrOff, "Logs each call's arguments.", { ...SERVERS, default: false }),
  port: flag('--port N', whole(0, 65_535), 'The port. `--web` takes a free one by default.', {
    ...HTTP,
    default: 3000,
    variable: 'PORT',
  }),
  host: flag('--host ADDRESS', trimmed, 'The address. Any but loopback needs `SHUCK_TOKEN`.', {
    ...HTTP,
    default: '127.0.0.1',
  }),
  token: { ...HTTP, kind: word, about: 'The bearer token.', variable: 'SHUCK_TOKEN' },
  publicHosts: flag('--public-host A,B', names, 'The names by which clients reach the server.', {
    ...HTTP,
    details: '`RAILWAY_PUBLIC_DOMAIN` is added.',
  }),
  oauth: flag('--oauth', onOrOff, 'Lets connectors sign in, with `SHUCK_TOKEN` as the password.', {
    ...HTTP,
    default: false,
  }),
  redisUrl: flag('--redis-url URL', trimmed, 'The Redis through which replicas share terminals.', HTTP),
} satisfies Table;

export function checkLimits(limits: Limits): void {
  checkFields(limits, LIMITS);
  const { sandbox, sandboxWrite = [], sandboxHide = [], sandboxNet } = limits;
  if (!sandbox && (sandboxNet || sandboxWrite.length + sandboxHide.length > 0))
    throw new ShuckError(
      'INVALID_OPTION',
      'A setting of the sandbox is given, but the sandbox is off, so nothing would be confined. Turn it on',
    );
}
