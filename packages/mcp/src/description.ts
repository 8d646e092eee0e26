const DESCRIPTION = `Run a program in a real terminal and get clean text back. Types each line of input when the program is ready, and returns as soon as it ends or waits for more: no sleeping, no polling.
Pick it over a plain shell for REPLs and database clients (psql, python3, ssh), anything that prompts or needs a TTY, menus, editors and dev servers. For pipes or globs, run bash with -c. To leave a server running use keep_open, not "&".
It never answers for you. If the result has "waiting", read waiting.prompt, then send input or answers (question, password), the rest of the statement (continuation), or keys (screen). With a session_id the program is still there: send just that. Without one it was stopped: call again with all the input, or with keep_open true to go step by step.`;

/** What the tool list's 4,000 characters leave for an allowlist. */
const MAX_LIST = 400;

export function describeTool(allowCommands: readonly string[] | undefined): string {
  if (!allowCommands) return DESCRIPTION;
  const list = allowCommands.join(', ') || 'none';
  const shown =
    list.length <= MAX_LIST ? list : `${list.slice(0, list.lastIndexOf(', ', MAX_LIST) + 2)}and more`;
  return `${DESCRIPTION.replace(' For pipes or globs, run bash with -c.', '')}\nOnly these commands are allowed: ${shown}.`;
}
