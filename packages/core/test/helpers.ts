import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createRunner, run, start } from '@shuck/core';
import { expect, onTestFinished } from 'vitest';
import { SkippingClock } from '../../../test/support/clock.js';
import { eventually, scratch } from '../../../test/support/system.js';
import { createInternalRunner } from '../src/api/runner.js';
import { openTerminal } from '../src/api/terminal-handle.js';
import { readRecording } from '../src/engine/records/read-recording.js';
import { notice } from '../src/notices.js';

export { hasKernelProbe, needing } from '../../../test/support/programs.js';
export { allEnd, eventually, isAlive, lines, pidsIn, scratch } from '../../../test/support/system.js';

export const bash = (script, options) => run('bash', ['-c', script], options);
export const python = (script, options) => run('python3', ['-c', script], options);
export const node = (script, options) => run('node', ['-e', script], options);

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** What `seq` prints. */
export const numbers = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

/** A clean success with exactly this output. */
export const printed = (stdout) => ({ stdout, exitCode: 0, timedOut: false });

/** Matches a note that has this notice. */
export const told = (code, ...values) => expect.stringContaining(notice(code, ...values));

export const stopped = (kind, prompt) => ({ waiting: { kind, prompt }, exitCode: null, timedOut: false });

/** An open terminal that is closed when the test ends. */
export async function opened(command, args, options) {
  const terminal = await start(command, args, options);
  onTestFinished(() => terminal.close());
  return terminal;
}

/** A runner that is closed when the test ends. */
export function runnerWith(limits, runner = createRunner(limits)) {
  onTestFinished(() => runner.close());
  return {
    ...runner,
    bash: (script, options) => runner.run('bash', ['-c', script], options),
    on: (options) => runner.run('', [], options),
  };
}

export const IDLE_MS = 600_000;

/** As `runnerWith`, on a clock that can skip. Its terminals expire after `IDLE_MS`. */
export function skippingRunner(limits, debugHooks) {
  const clock = new SkippingClock();
  const runner = createInternalRunner({ idleTimeoutMs: IDLE_MS, ...limits }, { clock, debugHooks });
  const states = async () => (await runner.list()).map(({ state }) => state).join();
  return {
    ...runnerWith(limits, runner),
    start: (command, args = [], options = {}) => openTerminal(runner.run, command, args, options),
    clock,
    /** Settles once the open terminals are in these states. */
    comesTo: (...wanted) => eventually(async () => (await states()) === wanted.join()),
    /** Settles once a terminal that was due to expire has been given more time. */
    outlastsIdleTime() {
      clock.skip(IDLE_MS);
      return clock.awaits(IDLE_MS / 2);
    },
  };
}

export const untilFile = (name) => `until [ -e ${name} ]; do sleep .05; done`;

export async function eventsIn(folder, name) {
  const events = [];
  for await (const [, code, data] of readRecording(folder, name)) events.push([code, data]);
  return events;
}

/** Options for a shell whose user has these files. */
export function homeWith(files) {
  const HOME = scratch();
  // Without this folder fish starts a job that fills it, and outlives the test.
  mkdirSync(join(HOME, '.local/share/fish/generated_completions'), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(HOME, path)), { recursive: true });
    writeFileSync(join(HOME, path), text);
  }
  return {
    cwd: HOME,
    env: { HOME, XDG_CONFIG_HOME: `${HOME}/.config`, XDG_DATA_HOME: `${HOME}/.local/share` },
  };
}

/** The shells that take hooks, each as its command line. BusyBox is Linux's alone. */
export const SHELLS = [
  'bash',
  'zsh',
  'fish',
  'dash',
  ...(process.platform === 'linux' ? ['busybox sh'] : []),
];

/** Prompts of two lines, which end in no sign that a plain shell has. That of zsh takes a while to draw. */
export const THEMES = {
  '.bashrc': String.raw`PS1='\n┌ \t \w\n└─▶ '`,
  '.zshrc': `PROMPT=$'%K{blue} %~ %k\\n❯ '; RPROMPT='%T'; setopt prompt_subst; PROMPT+='$(sleep .1)'`,
  '.config/fish/config.fish':
    'set fish_greeting; function fish_prompt; echo (prompt_pwd) (date +%T); echo -n "λ "; end',
};
