/** How the programs that run another command spell their own options. */
import { hasAny, type OptionSyntax, type Split, splitOptions } from './command-options.js';

export const SHELL: OptionSyntax = { valued: 'oOC', valuedLong: /^--(?:rcfile|init-file|init-command)$/ };
export const SU: OptionSyntax = { valued: 'cgGsw', valuedLong: /^--(?:command|shell)$/ };
export const SSH: OptionSyntax = { valued: 'BbcDEeFIiJLlmOoPpQRSWw' };
export const TMUX: OptionSyntax = { valued: 'cfLST' };
export const TMUX_COMMAND: OptionSyntax = { valued: 'cefFnstxy' };

/** These clients have too many options with values to list, so the others are listed. */
export const CONTAINER: OptionSyntax = {
  valued: 'acefHhlmnpuvw',
  valuedLong:
    /^(?!--(?:interactive|stdin|tty|no-tty|detach|rm|rootfs|privileged|init|read-only|replace|quiet|remote|debug|tls|tlsverify|no-deps|service-ports|build|latest|publish-all)$)/i,
};
export const CONTAINER_CLIENTS = 'docker docker-compose podman nerdctl kubectl oc lxc incus';

/** The command follows its options, and so many operands of its own. */
export interface Wrapper extends OptionSyntax {
  skipped?: number;
}

export const WRAPPERS = {
  'sudo doas': { valued: 'CDghpRrTtUu', valuedLong: /^--(?:user|group|chdir)$/ },
  env: { valued: 'CSu', valuedLong: /^--(?:unset|chdir|split-string)$/ },
  stdbuf: { valued: 'eio' },
  'command nice rlwrap busybox': { valued: 'n', valuedLong: /^--adjustment$/ },
  sshpass: { valued: 'dfpP' },
  timeout: { valued: 'ks', valuedLong: /^--(?:signal|kill-after)$/, skipped: 1 },
  chroot: { valuedLong: /^--(?:userspec|groups)$/, skipped: 1 },
  nsenter: { valued: 't', valuedLong: /^--target$/ },
  exec: { valued: 'a' },
} satisfies Record<string, Wrapper>;

/** These are seldom used to start something that prompts, and some take its terminal away. */
export const OTHER_WRAPPERS: Record<string, Wrapper> = {
  'builtin nohup setsid unshare unbuffer fakeroot noglob pkexec caffeinate': { valuedLong: /^--user$/ },
  'time ionice': { valued: 'cfno' },
  'strace ltrace': { valued: 'eopsu' },
  'taskset chrt': { skipped: 1 },
  'npx bunx uvx': { valued: 'p', valuedLong: /^--(?:package|from|with)$/ },
};

/** A wrapper's own options, and the words of its command without the variables that are set for it. */
export function unwrap(
  args: string[],
  { skipped = 0, ...syntax }: Wrapper,
): { split: Split; words: string[] } {
  const split = splitOptions(args, syntax, skipped);
  const words = split.operands.slice(skipped);
  while (/^\w+=/.test(words[0] ?? '')) words.shift();
  return { split, words };
}

export const asksForShell = (split: Split): boolean => hasAny(split, '-i -s --login --shell');

/** `python3.12` is listed as `python`. */
export const lookUp = <T>(table: Map<string, T>, name: string): T | undefined =>
  table.get(name) ?? table.get(name.replace(/[\d.]+$/, ''));

/** A table by single names, from one whose keys list several. */
export const byName = <T>(table: [names: string, value: T][]): Map<string, T> =>
  new Map(table.flatMap(([names, value]) => names.split(' ').map((name) => [name, value] as const)));
