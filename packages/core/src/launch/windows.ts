/** How Windows runs what is no plain program: a batch file, a PowerShell script, and a line for either shell. */
import { extname, join } from 'node:path';
import { quote, ShuckError } from '../errors.js';
import { locate } from '../locate.js';
import type { Launch } from '../os/device.js';
import { startsAtPrompt } from '../programs/history-options.js';
import { baseName } from '../programs/profile.js';
import { POWERSHELL_OPTIONS, powerShellName } from './shell-line.js';
import { WROTE_ERRORS } from './shell-scripts.js';
import type { HookSettings } from './shells.js';
import { hookLine } from './typed-hooks.js';

/** cmd.exe takes no longer line. */
const MAX_BATCH_LINE = 8000;

/** PowerShell would give 1 for any failure of a program. An `exit` would drop a table that it has not printed yet. */
const KEEP_STATUS = `\nif (-not $?) { $Host.SetShouldExit($(if ($LASTEXITCODE -or (${WROTE_ERRORS})) { $LASTEXITCODE } else { 1 })) }`;
/** Version 5.1 would pipe text to a program as ASCII, after a byte-order mark. */
const PIPE_UTF_8 = '$OutputEncoding = [Console]::InputEncoding = [Text.UTF8Encoding]::new($false); ';
const MUST_COME_FIRST = /^\s*(?:param\b|using\s|\[CmdletBinding)/i;

/** As the C runtime reads it, which takes a backslash for an escape only before a quote. `inner` stands for a quote. */
const quoted = (word: string, inner: string): string =>
  /^[\w#$*+\-./:?@\\]+$/.test(word)
    ? word
    : `"${word.replace(/(?<!\\)(\\*)("|$)/g, (_, slashes: string, mark: string) => slashes + slashes + (mark && inner))}"`;

const forProgram = (word: string): string => (/^[^\s"]+$/.test(word) ? word : quoted(word, '\\"'));

/** With its quotes doubled, cmd stays within the outer ones however often it reads the line, as it does again for `%*`. */
const forBatch = (word: string): string => quoted(word, '""');

/** No quoting keeps cmd from ending a line, or from putting in a variable. */
function whyUnfitForBatch(line: string): string | undefined {
  if (/[\r\n]/.test(line)) return 'cmd.exe would end its line at the line break in an argument';
  if (/%.*%/.test(line)) return 'cmd.exe would take the text between two % signs for a variable';
  return line.length > MAX_BATCH_LINE ? `cmd.exe takes at most ${MAX_BATCH_LINE} characters` : undefined;
}

export function batchLine(file: string, args: readonly string[]): string {
  const line = [`"${file}"`, ...args.map(forBatch)].join(' ');
  const why = whyUnfitForBatch(line);
  if (!why) return line;
  const cure = 'Run the program that it calls, or pass that text in a variable or a file';
  throw new ShuckError('INVALID_OPTION', `${quote(file)} is a batch file, and ${why}. ${cure}`);
}

/** PowerShell reads `-Name:value` as a parameter. It splits any other option at a colon too, and drops `--%`. */
function scriptArguments(file: string, args: readonly string[]): string[] {
  const unfit = args.find((arg) => /^(?!-\w+:)-.*:|^--%$/s.test(arg));
  if (unfit === undefined) return [...POWERSHELL_OPTIONS, '-File', file, ...args];
  const why = `PowerShell would change the argument ${quote(unfit)} of the script ${quote(file)}`;
  throw new ShuckError('INVALID_OPTION', `${why}. Run it in a shell line, with that argument in quotes`);
}

/** cmd knows no `\"`, so what follows `/c` has to reach it as a line. */
export function cmdArguments(args: readonly string[]): string[] | undefined {
  const at = args.findIndex((arg) => /^\/[ck]$/i.test(arg)) + 1;
  const words = args.slice(at);
  const kept = words.map((word) => (words.length > 1 && /^$|^[^"]*\s[^"]*$/.test(word) ? `"${word}"` : word));
  return at > 0 ? ['/s', ...args.slice(0, at), `"${kept.join(' ')}"`] : undefined;
}

/** `given` are the caller's own, and `args` may have the option that keeps its history clean. */
function powerShellArguments(
  args: readonly string[],
  given: readonly string[],
  nonce: string,
): readonly string[] {
  const isShellLine = `${args.slice(0, -1)}` === `${[...POWERSHELL_OPTIONS, '-Command']}`;
  const line = args.at(-1) ?? '';
  if (isShellLine) return args.with(-1, (MUST_COME_FIRST.test(line) ? '' : PIPE_UTF_8) + line + KEEP_STATUS);
  if (!startsAtPrompt('pwsh', given)) return args;
  const start = args.length > given.length ? args : [...args, '-NoExit', '-Command', ''];
  return start.with(-1, `${PIPE_UTF_8}${hookLine(nonce, 'pwsh', 0, true)}; ${start.at(-1)}`);
}

/** `launch` has the program's whole path. */
export function forWindows(launch: Launch, given: readonly string[], { nonce }: HookSettings): Launch {
  const { file, args, cwd, env } = launch;
  const [name, extension] = [baseName(file), extname(file)];
  if (extension === '.cmd' || extension === '.bat') {
    const cmd = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32/cmd.exe');
    return { ...launch, file: cmd, args: ['/d /v:off /s /c', `"${batchLine(file, args)}"`] };
  }
  if (extension === '.ps1') {
    const shell = locate(powerShellName(env.PATH), env.PATH ?? '', cwd);
    if (shell.type === 'missing')
      throw new ShuckError('NOT_FOUND', `${quote(file)} needs PowerShell on PATH`);
    return { ...launch, file: shell.path, args: scriptArguments(file, args).map(forProgram) };
  }
  const words = name === 'pwsh' || name === 'powershell' ? powerShellArguments(args, given, nonce) : args;
  return { ...launch, args: (name === 'cmd' && cmdArguments(args)) || words.map(forProgram) };
}
