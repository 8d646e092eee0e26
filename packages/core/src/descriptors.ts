import { closeSync, openSync, readSync } from 'node:fs';
import { ShuckError } from './errors.js';

/** What a new terminal needs, and enough beside it for the calls that are running. */
const HEADROOM = 12;

/** The system could not be asked. That is no answer, and least of all the answer that nothing is there. */
export class ProbeFailed extends Error {}

const isShortage = (error: unknown): boolean =>
  ['EMFILE', 'ENFILE', 'ENOMEM'].includes((error as NodeJS.ErrnoException).code ?? '');

let spare: number | undefined;

function holdSpare(): void {
  try {
    spare ??= openSync('/dev/null', 'r');
  } catch {
    // The next look tries again.
  }
}

/**
 * Runs a read that needs one descriptor for a moment, on one that is kept for it if no other is left.
 * Processes come and go, and some are another user's, so any other failure gives nothing.
 */
export function tryRead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!isShortage(error)) return undefined;
    if (spare === undefined) throw new ProbeFailed('No descriptor is left', { cause: error });
  }
  closeSync(spare);
  spare = undefined;
  try {
    return tryRead(read);
  } finally {
    holdSpare();
  }
}

const scratch = Buffer.allocUnsafeSlow(256 * 1024);

/** What one read gives, valid until the next. */
export function readOnce(path: string, length = scratch.length, position?: bigint): Buffer | undefined {
  return tryRead(() => {
    const fd = openSync(path, 'r');
    try {
      return scratch.subarray(
        0,
        readSync(fd, scratch, 0, Math.min(length, scratch.length), position ?? null),
      );
    } finally {
      closeSync(fd);
    }
  });
}

/** Refuses new work while so few descriptors are left that running work could suffer. */
export function checkHeadroom(): void {
  holdSpare();
  const held: number[] = [];
  try {
    while (held.length < HEADROOM) held.push(openSync('/dev/null', 'r'));
  } catch (cause) {
    const cure = 'Close some terminals, or raise the limit with ulimit -n';
    throw new ShuckError('SPAWN_FAILED', `Too few file descriptors are left to start a program. ${cure}`, {
      cause,
    });
  } finally {
    for (const fd of held) closeSync(fd);
  }
}
