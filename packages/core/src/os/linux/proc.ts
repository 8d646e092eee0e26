import { readdirSync, readlinkSync } from 'node:fs';
import { readOnce, tryRead } from '../../descriptors.js';

export const readProc = (path: string): string | undefined => readOnce(path)?.toString('latin1');

export const readProcLink = (path: string): string | undefined => tryRead(() => readlinkSync(path));

/** The numbered entries of a folder: processes, threads or descriptors. */
export function listNumbered(path: string): number[] {
  return (tryRead(() => readdirSync(path)) ?? []).map(Number).filter(Number.isInteger);
}
