import { fileURLToPath } from 'node:url';
import { createRunner, run, start } from '@shuck/core';
import { onTestFinished } from 'vitest';
import { readRecording } from '../src/storage/read-recording.js';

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

export const stopped = (kind, prompt) => ({ waiting: { kind, prompt }, exitCode: null, timedOut: false });

/** An open terminal that is closed when the test ends. */
export async function opened(command, args, options) {
  const terminal = await start(command, args, options);
  onTestFinished(() => terminal.close());
  return terminal;
}

/** A runner that is closed when the test ends. */
export function runnerWith(limits) {
  const runner = createRunner(limits);
  onTestFinished(() => runner.close());
  return {
    ...runner,
    bash: (script, options) => runner.run('bash', ['-c', script], options),
    on: (options) => runner.run('', [], options),
  };
}

export async function eventsIn(folder, name) {
  const events = [];
  for await (const [, code, data] of readRecording(folder, name)) events.push([code, data]);
  return events;
}
