/** A desktop app starts its servers with a short PATH and no ssh-agent. This asks once for what the user has at a terminal. */
import { delimiter } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { system } from '../os/system.js';
import { environmentFor } from './environment.js';
import { loginPath } from './login-shell.js';

const WAIT_MS = 2000;

export interface UsersEnvironment {
  /** The variables to put over this process's own. It waits for them only in its first two seconds. */
  added: Record<string, string>;
  isPending: boolean;
}

const foldersIn = (path = ''): string[] => path.split(delimiter);

/** The folders of `own` come first, so whatever was found before is still what is found. */
function withMissingFolders(own: string, other: string): string {
  const missing = foldersIn(other).filter((folder) => folder && !foldersIn(own).includes(folder));
  return [own, ...new Set(missing)].filter(Boolean).join(delimiter);
}

export function askForUsersEnvironment(closing: AbortSignal): () => Promise<UsersEnvironment> {
  const env = environmentFor(process.env, {}, '/');
  const added: Record<string, string> = {};
  const stop = new AbortController();
  if (closing.aborted) stop.abort();
  const answered = Promise.allSettled([
    loginPath(env, stop.signal).then((path) => {
      if (path) added.PATH = withMissingFolders(env.PATH ?? '', path);
    }),
    env.SSH_AUTH_SOCK ??
      system.agentSocket?.().then((socket) => {
        if (socket) added.SSH_AUTH_SOCK = socket;
      }),
  ]);
  let isPending = true;
  const settled = Promise.race([
    answered.then(() => {
      isPending = false;
    }),
    sleep(WAIT_MS, undefined, { ref: false }),
  ]);
  // The user's start-up files get their two seconds even from a server that is closed at once.
  closing.addEventListener('abort', () => settled.then(() => stop.abort()));
  return () => settled.then(() => ({ added, isPending }));
}
