/** What the command does in place of a call. */
export interface Job {
  flag: string;
  about: string;
  details?: string;
  /** The flags of a call, and the settings, that go with it. A server also takes all of its settings. */
  takes?: readonly string[];
}

export const JOBS = {
  list: { flag: '--list', about: 'Lists the open terminals.', takes: ['json', 'allow-commands'] },
  close: {
    flag: '--close NAME',
    about: 'Closes an open terminal, and exits with 0 once it is gone.',
    takes: ['timeout', 'allow-commands'],
  },
  attach: {
    flag: '--attach NAME',
    about: 'Connects your keyboard and screen to a terminal. Ctrl+] detaches.',
  },
  watch: { flag: '--watch NAME', about: 'Shows a terminal, and types nothing.' },
  web: { flag: '--web', about: 'Serves the page that shows your terminals.', takes: ['port', 'record'] },
  approve: { flag: '--approve', about: 'Asks you about each command that waits for approval.' },
  history: { flag: '--history', about: 'Shows what has run.', takes: ['grep', 'json'] },
  checkPolicy: { flag: '--check-policy LINE', about: 'Says which rule decides a line.', takes: ['policy'] },
  replay: {
    flag: '--replay FILE',
    about: 'Runs a script again, and exits with 1 at the first difference.',
    takes: ['update', 'timeout', 'cwd', 'policy', 'secrets-dir', 'allow-commands', 'record'],
  },
  doctor: { flag: '--doctor', about: 'Tries shuck on this machine.', takes: ['json'] },
  install: {
    flag: '--install CLIENT',
    about: 'Sets up an MCP client, such as `claude-desktop` or `cursor`.',
  },
  skill: { flag: '--skill', about: 'Prints a SKILL.md for agents that have only a shell.' },
  printHooks: { flag: '--print-hooks', about: 'Prints the probe and the hooks that are typed at shells.' },
  completion: {
    flag: '--completion',
    about: 'Prints a completion script for bash or zsh, by `SHELL`.',
    details: 'Load it with `source <(shuck --completion)`, in bash 4 or later, or in zsh after `compinit`.',
  },
  help: { flag: '--help', about: 'Prints examples and flags. So does `-h`.' },
  version: { flag: '--version', about: 'Prints the version. So does `-v`.' },
  stdio: {
    flag: '--mcp-stdio',
    about: 'Serves MCP on standard input and output.',
    details: 'A message is 64 MiB at most.',
  },
  http: { flag: '--mcp-http', about: 'Serves MCP on `/mcp` and `/sse`, and the page on `/`.' },
} as const satisfies Record<string, Job>;
