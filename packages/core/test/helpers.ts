import { fileURLToPath } from 'node:url';
import { run, start } from '@shuck/core';
import { onTestFinished } from 'vitest';

export { hasKernelProbe, needing } from '../../../test/support/programs.js';
export { allEnd, eventually, isAlive, lines, pidsIn, scratch } from '../../../test/support/system.js';

export const bash = (script, options) => run('bash', ['-c', script], options);
export const python = (script, options) => run('python3', ['-c', script], options);
export const node = (script, options) => run('node', ['-e', script], options);

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** A clean success with exactly this output. */
export const printed = (stdout) => ({ stdout, exitCode: 0, timedOut: false });

export const stopped = (kind, prompt) => ({ waiting: { kind, prompt }, exitCode: null, timedOut: false });

/** An open terminal that is closed when the test ends. */
export async function opened(command, args, options) {
  const terminal = await start(command, args, options);
  onTestFinished(() => terminal.close());
  return terminal;
}
