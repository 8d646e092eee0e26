import { loadReplay, RUN_OPTIONS } from '@shuck/core/internal';
import type { Given } from './flags.js';
import { runnerFor } from './limits.js';
import { stderr, stdout } from './own-streams.js';
import { exitOn, onTermination } from './termination.js';
import { readOption } from './values.js';

export async function replay(given: Given): Promise<number> {
  const [runner, file = ''] = [await runnerFor(given), given.replay?.at(-1)];
  const interrupted = new AbortController();
  onTermination((signal) => interrupted.abort(signal));
  try {
    const { difference, updated } = await (await loadReplay()).replayOn(runner, file, {
      cwd: given.cwd?.at(-1),
      timeoutMs: readOption(RUN_OPTIONS.timeoutMs, given, { SHUCK_TIMEOUT: process.env.SHUCK_TIMEOUT }),
      update: given.update !== undefined,
      signal: interrupted.signal,
      onNotice: (text) => stderr.write(`shuck: ${text}\n`),
    });
    if (updated !== undefined) stderr.write(`shuck: Steps that were rewritten: ${updated}.\n`);
    if (!difference) return 0;
    const { line, message, expected, actual } = difference;
    stdout.write(`${file}:${line}: ${message}.\nExpected:\n${expected}Got:\n${actual}`);
    return 1;
  } catch (error) {
    if (interrupted.signal.aborted) exitOn(interrupted.signal.reason);
    throw error;
  }
}
