import { closeSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs';
import { tryRead } from '../descriptors.js';

const scratch = Buffer.allocUnsafeSlow(256 * 1024);

/** What one read gives, valid until the next. */
export function readProcBytes(path: string, length = scratch.length, position?: bigint): Buffer | undefined {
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

export const readProc = (path: string): string | undefined => readProcBytes(path)?.toString('latin1');

export const readProcLink = (path: string): string | undefined => tryRead(() => readlinkSync(path));

/** The numbered entries of a folder: processes, threads or descriptors. */
export function listNumbered(path: string): number[] {
  return (tryRead(() => readdirSync(path)) ?? []).map(Number).filter(Number.isInteger);
}
