import {
  accessSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { causeOf } from '@shuck/core/internal';
import { appSettingsFolder, shellWords } from '@shuck/core/sharing';
import { UsageError } from '../flags.js';
import { OWN_SCRIPT } from '../own-program.js';
import { stderr, stdout } from '../own-streams.js';
import { withShuck } from './server-entry.js';

/** A client either has a file of servers, or a command that adds one. */
type Client = { title: string } & ({ file(): string } | { adder(server: string[]): string[] });

const CLIENTS: Record<string, Client> = {
  'claude-desktop': {
    title: 'Claude Desktop',
    file: () => join(appSettingsFolder('Claude'), 'claude_desktop_config.json'),
  },
  cursor: { title: 'Cursor', file: () => join(homedir(), '.cursor/mcp.json') },
  'claude-code': {
    title: 'Claude Code',
    adder: (server) => ['claude', 'mcp', 'add', '--scope', 'user', 'shuck', '--', ...server],
  },
  codex: { title: 'Codex', adder: (server) => ['codex', 'mcp', 'add', 'shuck', '--', ...server] },
  gemini: {
    title: 'Gemini CLI',
    adder: (server) => [
      ...['gemini', 'mcp', 'add', '--scope', 'user', '--env', 'SSH_AUTH_SOCK=$SSH_AUTH_SOCK', 'shuck'],
      ...server,
    ],
  },
  vscode: {
    title: 'VS Code',
    adder: ([command, ...args]) => ['code', '--add-mcp', JSON.stringify({ name: 'shuck', command, args })],
  },
};

const CAUSES: Record<string, string> = {
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8',
  EACCES: 'you lack the permission for it or its folder',
};

const MAX_BYTES = 16 * 1024 * 1024;

const lettersOf = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');

function clientNamed(given: string): Client {
  const [, client] =
    Object.entries(CLIENTS).find(([name, { title }]) =>
      [name, title].map(lettersOf).includes(lettersOf(given)),
    ) ?? [];
  if (client) return client;
  throw new UsageError(
    `--install takes one of ${Object.keys(CLIENTS).join(', ')}, not ${JSON.stringify(given)}`,
  );
}

/** Homebrew and snap delete the folder of a version when they upgrade it, and keep a link that leads to the present one. */
function lastingNode(): string {
  const link = process.execPath
    .replace(/\/Cellar\/([^/]+)\/[^/]+/, '/opt/$1')
    .replace(/^(\/snap\/[^/]+)\/\w+/, '$1/current');
  return existsSync(link) && realpathSync(link) === process.execPath ? link : process.execPath;
}

function readSettings(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats && lstatSync(file, { throwIfNoEntry: false }))
    throw new Error('it is a link that leads nowhere');
  if (stats && (!stats.isFile() || stats.size > MAX_BYTES))
    throw new Error('it is no file of at most 16 MiB');
  // Bytes that are no UTF-8 would be written back as something else.
  return stats && new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
}

/** It never takes the place of an earlier copy. */
function keepCopy(file: string, count = 1): string {
  const copy = `${file}.before-shuck${count > 1 ? `-${count}` : ''}`;
  if (existsSync(copy)) return keepCopy(file, count + 1);
  copyFileSync(file, copy, constants.COPYFILE_EXCL);
  return copy;
}

/** Says what it has done. */
function addTo(file: string, title: string, commandLine: string[]): string {
  let copy: string | undefined;
  try {
    const before = readSettings(file);
    const { text, earlier } = withShuck(before ?? '', commandLine);
    if (text === before) return `${title} is set up already, in ${file}.\n`;
    mkdirSync(dirname(file), { recursive: true });
    if (before !== undefined) accessSync(file, constants.W_OK);
    copy = before === undefined ? undefined : keepCopy(file);
    // In place, so that a link, the owner and the mode stay. Other servers' tokens may be added to it later.
    writeFileSync(file, text, { mode: 0o600 });
    return [
      `${earlier === undefined ? 'Added shuck to' : "Replaced shuck's command in"} ${file}.\n`,
      copy ? `The old file is kept as ${copy}.\n` : '',
      `Quit ${title} and open it again.\n`,
    ].join('');
  } catch (error) {
    const cause = CAUSES[causeOf(error)] ?? causeOf(error);
    const state = copy ? `The old file is kept as ${JSON.stringify(copy)}` : 'Nothing was changed';
    throw new Error(`${JSON.stringify(file)} cannot be set up: ${cause}. ${state}`);
  }
}

/** A desktop app has a short PATH, and its own Node refuses native modules. So both Node and shuck go by their full paths. */
export function install(name: string): number {
  const client = clientNamed(name);
  const commandLine = [lastingNode(), OWN_SCRIPT];
  if ('file' in client) stdout.write(addTo(client.file(), client.title, commandLine));
  else {
    stderr.write(`shuck: ${client.title} has a command of its own for this. Run it:\n`);
    stdout.write(`${shellWords(client.adder([...commandLine, '--mcp-stdio']))}\n`);
  }
  if (/[\\/]_npx[\\/]/.test(OWN_SCRIPT))
    stderr.write(
      "shuck: This copy lies in npx's cache, which may be emptied. Install shuck, and run this again.\n",
    );
  return 0;
}
