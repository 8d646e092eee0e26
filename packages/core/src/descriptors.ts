import { closeSync, openSync, readSync } from 'node:fs';

/** The system could not be asked. That is no answer, and least of all the answer that nothing is there. */
export class ProbeFailed extends Error {}

const isShortage = (error: unknown): boolean =>
  ['EMFILE', 'ENFILE', 'ENOMEM'].includes((error as NodeJS.ErrnoException).code ?? '');

let spare: number | undefined;

export function holdSpare(): number | undefined {
  try {
    spare ??= openSync('/dev/null', 'r');
  } catch {
    // The next look tries again.
  }
  return spare;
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
