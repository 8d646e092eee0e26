import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { userInfo } from 'node:os';
import { basename } from 'node:path';
import type { Writable } from 'node:stream';
import { locate } from '../locate.js';
import type { Launch } from '../os/device.js';
import { IS_WINDOWS } from '../os/platform/platform.js';
import { START_MARK } from '../programs/shell-prompts.js';

const LOOKUP_LIMIT_MS = 10_000;
const CLEAN_UP_MS = 1000;
const KEPT_OUTPUT = 256 * 1024;
const ANSWER = /\0shuck\0([^\0]*)\0([^\0]*)\0/;

/** With no terminal, a start-up file can ask nothing. */
const DETACHED: SpawnOptions = { detached: true, stdio: ['ignore', 'pipe', 'ignore'] };

// The scripts are fixed. The caller's words reach the shell only as arguments, after `beforeArgs`.
const POSIX = {
  lookUp: String.raw`printf '\000shuck\000%s\000%s\000' "$(command -v -- "$1")" "$PATH"`,
  call: `printf %s '${START_MARK}'; "$@"`,
  beforeArgs: 'shuck',
};
const FISH = {
  lookUp: String.raw`printf '\000shuck\000%s\000%s\000' (type -q -- $argv[1]; and echo $argv[1]; or echo '') (string join : $PATH)`,
  call: `printf %s '${START_MARK}'; $argv`,
  beforeArgs: '--',
};
const DIALECTS: Record<string, typeof POSIX> = {
  bash: POSIX,
  zsh: POSIX,
  sh: POSIX,
  dash: POSIX,
  ksh: POSIX,
  fish: FISH,
};

function startShell(command: string[], { cwd, env }: Launch, wrapper: string[]): ChildProcess {
  const [file = '', ...args] =
    wrapper.length > 0 ? [...wrapper, '--die-with-parent', '--args', '3', '--', ...command] : command;
  if (wrapper.length === 0) return spawn(file, args, { ...DETACHED, cwd, env });
  // The wrapper itself runs unconfined, so the caller's variables reach only what it starts.
  const child = spawn(file, args, { env: {}, detached: true, stdio: ['ignore', 'pipe', 'ignore', 'pipe'] });
  const settings = Object.entries(env).map(([name, value]) => `--setenv\0${name}\0${value}\0`);
  (child.stdio?.[3] as Writable | undefined)?.on('error', () => {}).end(settings.join(''));
  return child;
}

function signalGroup({ pid, exitCode, signalCode }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid && exitCode === null && signalCode === null) process.kill(-pid, signal);
}

/** Start-up files may print, linger or leave a child behind, so this waits for the answer alone. */
function ask(child: ChildProcess, signal?: AbortSignal): Promise<string[]> {
  return new Promise((resolve) => {
    let output = '';
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      child.stdout?.destroy();
      resolve(ANSWER.exec(output)?.slice(1) ?? []);
    };
    const giveUp = (): void => {
      // A start-up file may hold a lock, as pyenv's does, which would stall the user's every shell if it were left.
      signalGroup(child, 'SIGHUP');
      setTimeout(signalGroup, CLEAN_UP_MS, child, 'SIGKILL').unref();
      finish();
    };
    const timer = setTimeout(giveUp, LOOKUP_LIMIT_MS);
    signal?.addEventListener('abort', giveUp);
    child.on('error', finish).on('close', finish);
    child.stdout?.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT);
      if (ANSWER.test(output)) finish();
    });
  });
}

function loginShell(env: Launch['env']): string {
  try {
    return env.SHELL || (userInfo().shell ?? '');
  } catch {
    // A container may run under a uid that has no account.
    return '';
  }
}

/** Every shell's syntax takes this line, and each hands its PATH to a child in the usual form. */
const PRINT_PATH = String.raw`/bin/sh -c 'printf "\000shuck\000\000%s\000" "$PATH"'`;

/** The PATH that the user has at a terminal. Empty if their shell does not tell. */
export async function loginPath(env: Launch['env'], signal: AbortSignal): Promise<string> {
  const shell = loginShell(env);
  // On Windows an app gets the same PATH as a terminal.
  if (!shell || signal.aborted || IS_WINDOWS) return '';
  // csh takes -l only as its sole argument. A dash before its name means the same.
  const isCsh = shell.endsWith('csh');
  const options = { ...DETACHED, argv0: isCsh ? `-${basename(shell)}` : shell, cwd: '/', env };
  const interactive = spawn(shell, [...(isCsh ? [] : ['-l', '-i']), '-c', PRINT_PATH], options);
  const [, path] = await ask(interactive, signal);
  if (path !== undefined || signal.aborted) return path ?? '';
  // A start-up file has put tmux or another shell in its place. The first is spared a shell that is not interactive,
  // and the second reads the same line.
  const reading = spawn(shell, isCsh ? [] : ['-l'], { ...options, stdio: ['pipe', 'pipe', 'ignore'] });
  reading.stdin?.on('error', () => {}).end(`${PRINT_PATH}\n`);
  return (await ask(reading, signal))[1] ?? '';
}

/** How to run a name that only the user's interactive login shell knows, if it does. */
export async function throughLoginShell(
  launch: Launch,
  signal?: AbortSignal,
  wrapper: string[] = [],
): Promise<Launch | undefined> {
  const shell = loginShell(launch.env);
  const dialect = Object.hasOwn(DIALECTS, basename(shell)) ? DIALECTS[basename(shell)] : undefined;
  if (!dialect) return undefined;
  const running = (script: string): string[] => ['-i', '-l', '-c', script, dialect.beforeArgs, launch.file];
  const [found, PATH = ''] = await ask(
    startShell([shell, ...running(dialect.lookUp)], launch, wrapper),
    signal,
  );
  signal?.throwIfAborted();
  const isFunction = found === launch.file;
  if (isFunction) return { ...launch, file: shell, args: [...running(dialect.call), ...launch.args] };
  const isProgram = locate(launch.file, PATH, launch.cwd).type === 'program';
  return isProgram ? { ...launch, env: { ...launch.env, PATH } } : undefined;
}
