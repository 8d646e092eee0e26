// Real programs, each with the calls that a user would make. Every call has to end as `ends` says.
import { fileURLToPath } from 'node:url';

const CORE = fileURLToPath(new URL('../packages/core', import.meta.url));
const script = (source) => ({ command: 'node', args: ['--input-type=module', '-e', source], cwd: CORE });

/** It is opened, gets a line, and is left. */
const repl = (command, args, input) => ({
  name: command,
  command,
  args,
  calls: [{ ends: 'prompt|question' }, { input, ends: 'prompt' }, { keepOpen: false, ends: 'exit|prompt' }],
});
/** It asks, and gets its reply in a second call. */
const asking = (name, launch, ends, reply) => ({
  name,
  ...launch,
  calls: [{ ends }, { ...reply, ends: 'exit' }],
});
/** It gets one list of keys in each call, and the last ends it. */
const screen = (command, args, ...steps) => ({
  name: command,
  command,
  args,
  calls: [{}, ...steps.map((keys) => ({ keys }))].map((call, at) => ({
    ...call,
    ends: at < steps.length ? 'screen' : 'exit',
  })),
});
const once = (command, args, input) => ({
  name: command,
  command,
  args,
  calls: [{ input, keepOpen: false, ends: 'exit' }],
});

/** They run in a folder that has the files `list` and `spare`. */
export const PROGRAMS = [
  repl('python3', [], '6*7'),
  repl('ipython3', ['--no-confirm-exit'], '6*7'),
  repl('node', [], '6*7'),
  repl('sqlite3', [], 'select 6*7;'),
  repl('irb', [], '6*7'),
  repl('erl', [], '6*7.'),
  repl('guile', [], '(* 6 7)'),
  repl('gforth', [], '6 7 * .'),
  repl('ed', ['-p', '*', 'list'], '1p'),
  repl('bash', ['--norc'], 'echo hi'),
  repl('zsh', ['-f'], 'echo hi'),
  repl('fish', ['--no-config'], 'echo hi'),
  repl('dash', [], 'echo hi'),
  repl('tcsh', ['-f'], 'echo hi'),
  asking('rm', { command: 'rm', args: ['-i', 'spare'] }, 'question', { input: 'n' }),
  asking('cp', { command: 'cp', args: ['-i', 'list', 'spare'] }, 'question', { input: 'y' }),
  asking('openssl', { command: 'openssl', args: ['passwd', '-6', '-noverify'] }, 'password', { input: 'a' }),
  asking('ssh-keygen', { command: 'ssh-keygen', args: ['-t', 'ed25519', '-N', ''] }, 'question', {
    input: 'key',
  }),
  asking(
    'inquirer',
    script("await (await import('@inquirer/prompts')).input({ message: 'Name' })"),
    'question',
    {
      input: 'a',
    },
  ),
  asking(
    'clack',
    script(
      "await (await import('@clack/prompts')).select({ message: 'Size', options: [{ value: 'S' }, { value: 'L' }] })",
    ),
    'screen',
    { keys: ['Down', 'Enter'] },
  ),
  screen('vim', ['-u', 'NONE', '-N', 'list'], ['x'], [':q!', 'Enter']),
  screen('less', ['-+F', '-+X', 'list'], ['G'], ['q']),
  screen('htop', [], ['Down'], ['q']),
  screen('top', [], ['P'], ['q']),
  screen('peco', ['list'], ['Down'], ['Enter']),
  screen('watch', ['-t', 'cat', 'list'], ['Ctrl+C']),
  screen('dialog', ['--menu', 'Size', '10', '30', '2', 'S', 'small', 'L', 'large'], ['Down'], ['Enter']),
  screen('whiptail', ['--yesno', 'Go on?', '8', '30'], ['Tab'], ['Enter']),
  once('sort', [], 'b\na\n'),
  once('perl', ['-ne', 'print uc'], 'a\n'),
  once('git', ['init', 'repository']),
  once('ls', ['--color', '/usr']),
];
