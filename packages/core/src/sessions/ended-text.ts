/** The text of a terminal that has gone, which `view: "all"` can still read. */
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { joinEnds } from '../storage/head-tail.js';
import type { Journal } from '../storage/journal.js';
import { isOutputFile } from '../storage/output-file.js';
import { type Cut, Span } from '../storage/span.js';

/** More goes into an output file, and so counts towards the limit of those. */
const IN_MEMORY_BYTES = 32 * 1024;

export const wholeOf = (journal: Journal): Span => new Span(journal, 0, journal.end);

export const keepText = (journal: Journal): Promise<Cut> => wholeOf(journal).cut(IN_MEMORY_BYTES);

function bytesOf(path: string, from: number, length: number): Buffer {
  const [fd, bytes] = [openSync(path, 'r'), Buffer.alloc(length)];
  try {
    return bytes.subarray(0, readSync(fd, bytes, 0, length, from));
  } finally {
    closeSync(fd);
  }
}

/** Within `cap`. If its file has had to make room, only its two ends are left. */
export async function readKept(kept: Cut, cap: number, { files }: Pick<Journal, 'files'>): Promise<Cut> {
  const { text, omittedBytes, droppedBytes } = kept;
  if (omittedBytes === undefined && Buffer.byteLength(text) <= cap) return kept;
  const saved =
    omittedBytes === undefined ? await files.save([Buffer.from(text)]) : { path: kept.outputFile };
  const path = 'path' in saved ? saved.path : undefined;
  if (!path || !isOutputFile(path)) return { text, omittedBytes };
  const totalBytes = statSync(path).size;
  if (totalBytes <= cap) return { text: bytesOf(path, 0, totalBytes).toString(), droppedBytes };
  const ends = {
    head: bytesOf(path, 0, cap + 1),
    tail: bytesOf(path, totalBytes - cap - 1, cap + 1),
    totalBytes,
  };
  return { ...joinEnds(ends, cap, `all output is in ${path}`), outputFile: path, droppedBytes };
}
