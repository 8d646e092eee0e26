/** Turns a command into a launch: the file to run, with its arguments, folder and environment. Nothing is started here. */

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { quote, ShuckError } from '../errors.js';
import { type Located, locate, workingFolder } from '../locate.js';
import type { Notice } from '../notices.js';
import type { Launch } from '../os/device.js';
import { hasFolder, IS_WINDOWS } from '../os/platform/platform.js';
import { refusal } from '../refusals.js';
import { environmentFor, withoutHistory } from './environment.js';
import { INTERPRETER_CURE, withSessionLeader } from './session-leader.js';
import { type HookSettings, newNonce, withShellMarks } from './shells.js';

function notFound(command: string): ShuckError {
  if (/\s/.test(command)) return refusal('commandLine', { command });
  if (hasFolder(command)) return refusal('noSuchPath', { command });
  const cure = `Install it, or give its path as the command${IS_WINDOWS ? ". A shell's own command, such as dir, goes in shell" : ''}`;
  return new ShuckError(
    'NOT_FOUND',
    `${quote(command)} was not found on PATH${IS_WINDOWS ? '' : ' or by the login shell'}. ${cure}`,
  );
}

export interface LaunchRequest {
  command: string;
  args: readonly string[];
  cwd?: string;
  env?: Readonly<Record<string, string>>;
  keepOpen?: boolean;
}

export interface Sandbox {
  /** Equal for two sandboxes that confine alike. */
  id: string;
  writable: string[];
  /** bubblewrap and its arguments, up to the command, for asking the login shell. Nothing can be written under them. */
  wrapper(cwd: string): string[];
  confine(launch: Launch, staysOpen: boolean): Pick<Plan, 'launch' | 'notice'>;
}

export interface Plan {
  launch: Launch;
  hooks: HookSettings;
  /** Something for the first result to say. */
  notice?: Notice;
}

interface Surroundings {
  signal?: AbortSignal;
  remoteHooks?: boolean;
  /** Given under an allowlist. It throws for a program that is not on that. */
  checkAllowed?(command: string, located: Located): void;
  sandbox?: Sandbox;
  /** Variables that count as this process's own. */
  inherited?: Record<string, string>;
}

function notExecutable(path: string): ShuckError {
  const cure = `${IS_WINDOWS ? 'Run' : 'Make it so with chmod +x, or run'} its interpreter with the path as an argument`;
  return new ShuckError('NOT_EXECUTABLE', `The command ${quote(path)} is not an executable file. ${cure}`);
}

/** A file that is there has an extension which Windows cannot start. */
const notOnWindows = (command: string, cwd: string): ShuckError =>
  hasFolder(command) && existsSync(resolve(cwd, command)) ? notExecutable(command) : notFound(command);

/**
 * Settles what will run, so that a missing program is an error and not a line of output. The stages are:
 * the environment, finding the program, the allowlist, a shell's marks, the session leader, and the sandbox.
 */
export async function planLaunch(
  call: LaunchRequest,
  { sandbox, inherited, signal, remoteHooks, checkAllowed }: Surroundings = {},
): Promise<Plan & { located: Located }> {
  const { command, env: added = {} } = call;
  const args = 'HISTFILE' in added ? call.args : withoutHistory(command, call.args);
  const cwd = workingFolder(call.cwd);
  const env = environmentFor(process.env, { ...inherited, ...added }, cwd);
  const located = locate(command, env.PATH ?? '', cwd);
  checkAllowed?.(command, located);
  if (located.type === 'not-executable') throw notExecutable(located.path);
  const hooks = {
    nonce: newNonce(),
    keepsHistory: 'HISTFILE' in added,
    isRemoteAllowed: remoteHooks ?? true,
  };
  const planned = (launch: Launch): Plan & { located: Located } => ({
    launch,
    ...sandbox?.confine(launch, call.keepOpen ?? false),
    located,
    hooks,
  });
  if (IS_WINDOWS) {
    if (located.type === 'missing') throw notOnWindows(command, cwd);
    const { forWindows } = await import('./windows.js');
    return planned(forWindows({ file: located.path, args, cwd, env }, call.args, hooks));
  }
  if (located.type === 'program') {
    // A program names itself in messages as it was called. An allowlist needs the very path that it approved.
    const launch = { file: checkAllowed ? located.path : command, args, cwd, env };
    return planned(withSessionLeader(withShellMarks(launch, hooks), located.path));
  }
  if (checkAllowed || /[\s/]|^-|^.{256}/.test(command)) throw notFound(command);
  const { throughLoginShell } = await import('./login-shell.js');
  const known = await throughLoginShell({ file: command, args, cwd, env }, signal, sandbox?.wrapper(cwd));
  if (!known) throw notFound(command);
  return planned(withSessionLeader(known, known.file));
}

/** For the output of `failedStart`. */
export function execFailure(command: string, output: string): ShuckError | undefined {
  const [, reason] = /^execvp\(3\) failed\.: (.*)\r\n$/.exec(output) ?? [];
  if (!reason) return undefined;
  if (/too long/.test(reason)) {
    return new ShuckError(
      'INVALID_OPTION',
      'The arguments and variables are too large for the system. Pass large data as input',
    );
  }
  return new ShuckError(
    'NOT_EXECUTABLE',
    `The command ${quote(command)} could not start: ${reason}${IS_WINDOWS ? '' : `. ${INTERPRETER_CURE}`}`,
  );
}
