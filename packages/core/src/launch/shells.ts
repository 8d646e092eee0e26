import { basename, join } from 'node:path';
import type { Launch } from '../os/device.js';
import { system } from '../os/system.js';
import { profileOf } from '../programs/profile.js';
import { shellWords } from '../text.js';
import { writeHookFiles } from './hook-files.js';
import { FISH_START, fishCommand } from './shell-scripts.js';

/** Options that leave a shell reading commands from the terminal. With any other, shuck does not meddle. */
const INTERACTIVE_OPTION = /^(?:-[ilfPN]+|--(?:norc|noprofile|login|interactive|no-rcs|private|no-config))$/;
const RC_OPTIONS = ['--rcfile', '--init-file'];

const withoutRcFile = (args: readonly string[]): string[] =>
  args.filter((arg, at) => !RC_OPTIONS.includes(arg) && !RC_OPTIONS.includes(args[at - 1] ?? ''));

export const isInteractiveShell = ({ file, args }: Pick<Launch, 'file' | 'args'>): boolean =>
  profileOf(file).isShell === true && withoutRcFile(args).every((arg) => INTERACTIVE_OPTION.test(arg));

const hasOption = (args: readonly string[], letter: string, long: string): boolean =>
  args.some((arg) => arg === long || (/^-\w+$/.test(arg) && arg.includes(letter)));

/** How the shells of one terminal get their hooks. */
export interface HookSettings {
  /** Stands in the marks of the shell that is launched, and starts the nonce of every other. */
  nonce: string;
  /** The caller has asked for a history file. */
  keepsHistory: boolean;
  /** Hooks may be typed at a shell behind ssh or in a container. */
  isRemoteAllowed: boolean;
}

/** Letters only, so that it means nothing to any shell. */
export const newNonce = (): string =>
  Array.from({ length: 12 }, () => String.fromCharCode(97 + Math.random() * 26)).join('');

type Changes = Pick<Launch, 'args' | 'env'>;

function forBash({ args, env }: Launch, SHUCK_NONCE: string): Changes {
  const script = join(writeHookFiles(), 'bashrc');
  const isLogin = hasOption(args, 'l', '--login');
  if (isLogin || args.includes('--norc')) {
    const SHUCK_BASH = isLogin && !args.includes('--noprofile') ? 'login' : 'bare';
    // bash loses PIPESTATUS for good if PROMPT_COMMAND is the first thing that it runs.
    if (system.bashReadsEnv)
      return { args: ['--posix', ...args], env: { SHUCK_BASH, SHUCK_NONCE, ENV: script } };
    const start = {
      SHUCK_PROMPT_COMMAND: env.PROMPT_COMMAND ?? '',
      PROMPT_COMMAND: shellWords(['.', script]),
    };
    return { args, env: { SHUCK_BASH: 'none', SHUCK_NONCE, ...start } };
  }
  const own = args.find((_, at) => RC_OPTIONS.includes(args[at - 1] ?? ''));
  const SHUCK_BASH = own?.replace(/^(?!\/)/, './') ?? 'usual';
  return { args: ['--rcfile', script, ...withoutRcFile(args)], env: { SHUCK_BASH, SHUCK_NONCE } };
}

function forZsh({ args, env }: Launch, SHUCK_NONCE: string): Changes {
  const SHUCK_ZSH = hasOption(args, 'f', '--no-rcs') ? 'none' : 'usual';
  return {
    args: args.map((arg) => arg.replace(/^(-\w*)f/, '$1')).filter((arg) => arg !== '-' && arg !== '--no-rcs'),
    env: {
      SHUCK_ZSH,
      SHUCK_NONCE,
      ZDOTDIR: writeHookFiles(),
      ...(env.ZDOTDIR !== undefined && { SHUCK_ZDOTDIR: env.ZDOTDIR }),
    },
  };
}

const CHANGES: Record<string, (launch: Launch, nonce: string) => Changes> = {
  bash: forBash,
  zsh: forZsh,
  fish: ({ args }, nonce) => ({
    args: [...args, '--init-command', `${FISH_START}; ${fishCommand(nonce)}`],
    env: {},
  }),
};

/** Makes an interactive bash, zsh or fish mark its prompts. Any other launch stays as it is. */
export function withShellMarks(launch: Launch, { nonce, keepsHistory }: HookSettings): Launch {
  const changesFor = isInteractiveShell(launch) ? CHANGES[basename(launch.file)] : undefined;
  try {
    const { args, env } = changesFor?.(launch, nonce) ?? { args: launch.args };
    return {
      ...launch,
      args,
      env: { ...launch.env, ...env, ...(env && keepsHistory && { SHUCK_HISTORY: '1' }) },
    };
  } catch {
    // With nowhere to write the scripts, the hooks are typed at its first prompt.
    return launch;
  }
}
