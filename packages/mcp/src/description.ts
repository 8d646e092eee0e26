import type { InternalRunner } from '@shuck/core/internal';

const TEXT = `Run a program in a real terminal and get clean text. Returns when it ends or waits: never sleep or poll.
Once: {"shell":"npm test"}, or command and args; input is typed a line per prompt.
Keep it (REPL, psql, ssh, shell, dev server, editor): add a name, then send that as session_id.
Long jobs: start each with name and until "now". {"session_id":"a,b,c","until":"exit"} only waits, and returns the first to end or ask; repeat for the next. Stop one with keep_open false.
Read again, also after the end: {"session_id":"a","view":"all","grep":"(?i)error"}. list has the names. View "commands" shows which line gave what.
It never answers for you. At "waiting" send input or answers (question, menu) or keys (screen; view "changes" gives only new rows). Read "note".`;

/** Some clients show their model only a tool's name, and this, until it asks for more. */
export const INSTRUCTIONS =
  'shuck_run runs a program in a real terminal. Use it for anything that may prompt, for REPLs, ssh and full-screen programs, and for long jobs.';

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
    TEXT,
    allowCommands && `Only these commands are allowed: ${listed(allowCommands, MAX_LIST.commands)}.`,
    secrets.length > 0 && `Secrets: ${listed(secrets, MAX_LIST.secrets)}.`,
    confined,
  ]
    .filter(Boolean)
    .join('\n');
}
