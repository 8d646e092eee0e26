import type { InternalRunner } from '@shuck/core/internal';

const OPENING = `Run a program in a real terminal and get clean text back. Types each line of input when the program is ready, and returns as soon as it ends or waits: no sleeping, no polling.
Use it for REPLs and clients (psql, python3, ssh), anything that prompts or needs a TTY, menus, editors and dev servers.`;
const PIPES = ' For pipes, run bash with -c.';
const REST = `
Give a name to keep a terminal open, then go on with session_id alone.
It never answers for you. With "waiting", send input or answers (question, password), the rest (continuation) or keys (screen). With no session_id it was stopped: call again with all the input, or a name. Read "note".`;

/** What the tool list's 4,800 characters leave for each list in the description. */
const MAX_LIST = { commands: 200, secrets: 120, writable: 80 };

function listed(items: readonly string[], most: number): string {
  const list = items.join(', ') || 'none';
  return list.length <= most
    ? list
    : `${list.slice(0, Math.max(list.lastIndexOf(', ', most) + 2, 0))}and more`;
}

export function describeTool(
  { limits: { allowCommands, sandboxNet }, sandbox }: Pick<InternalRunner, 'limits' | 'sandbox'>,
  secrets: string[],
): string {
  const confined =
    sandbox &&
    `Sandboxed: programs write only to ${listed(['a private /tmp', ...sandbox.writable], MAX_LIST.writable)}; no credentials, sudo${sandboxNet ? '' : ', network'} or other processes.`;
  return [
    OPENING + (allowCommands ? '' : PIPES) + REST,
    allowCommands && `Only these commands are allowed: ${listed(allowCommands, MAX_LIST.commands)}.`,
    secrets.length > 0 && `Secrets: ${listed(secrets, MAX_LIST.secrets)}.`,
    confined,
  ]
    .filter(Boolean)
    .join('\n');
}
