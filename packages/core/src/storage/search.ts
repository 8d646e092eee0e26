import { statSync } from 'node:fs';
import { ShuckError } from '../errors.js';
import { type Done, inWorker, TOO_MUCH } from '../in-worker.js';
import { joinNotices, type Notice, notice, withNotice } from '../notices.js';
import { patternOf } from '../text.js';
import type { RunOptions, RunResult } from '../types.js';
import { JOURNAL_LIMITS, type Journal } from './journal.js';
import { GAP_NOTICE, type OutputFiles } from './output-file.js';
import { type ScanJob, scan } from './scan.js';

const LIMIT_MS = { least: 2000, most: 10_000 };
const CONTEXT_LINES = 2;

export type Search = Pick<RunOptions, 'grep' | 'fromLine' | 'signal'> & {
  maxOutputBytes: number;
  timeoutMs: number;
};

/** Only a file that is longer than a journal can have a gap. */
const mayHaveGap = ({ path }: ScanJob['source']): boolean =>
  path !== undefined && (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > JOURNAL_LIMITS.fileBytes;

async function search(
  source: ScanJob['source'],
  { grep, fromLine = 1, maxOutputBytes, timeoutMs, signal }: Search,
): Promise<Done<{ stdout: string; note?: Notice }>> {
  const pattern = grep === undefined ? undefined : patternOf(grep);
  const cap = maxOutputBytes || 16 * 1024 * 1024;
  const job = {
    source,
    pattern,
    fromLine,
    context: CONTEXT_LINES,
    cap,
    gap: mayHaveGap(source) ? GAP_NOTICE : undefined,
  };
  const limits = { limitMs: Math.min(Math.max(timeoutMs, LIMIT_MS.least), LIMIT_MS.most), signal };
  if (fromLine < 0) {
    const counted = await inWorker(scan, { ...job, fromLine: Infinity }, limits);
    if ('failure' in counted) return counted;
    job.fromLine += counted.output.lineCount + 1;
  }
  const done = await inWorker(scan, job, limits);
  if ('failure' in done) return done;
  const { text, lineCount, matchCount, nextLine, gap, cutLines } = done.output;
  const notices = [
    pattern ? notice('linesMatch', matchCount, lineCount) : notice('lineCount', lineCount),
    gap && notice('lineForGap', gap.line, gap.bytes),
    cutLines.length > 0 && notice('linesCut', cutLines, pattern !== undefined),
    nextLine !== undefined && notice('moreLines', nextLine),
  ];
  return { output: { stdout: text, note: joinNotices(notices, true) } };
}

const whyStopped = (failure: string, { grep = '' }: Search): Notice =>
  failure === TOO_MUCH ? notice('searchTooCostly', grep) : notice('searchFailed', failure);

export async function readOutputFile(path: string, wanted: Search): Promise<Partial<RunResult>> {
  const found = await search({ path }, wanted);
  wanted.signal?.throwIfAborted();
  if ('failure' in found)
    throw new ShuckError('INVALID_OPTION', whyStopped(found.failure, wanted).slice(0, -1));
  return { ...found.output, exitCode: 0, outputFile: path };
}

/** Searches a long journal, and the `rest` after it, without a copy. Nothing if it is short, or has dropped any text by the end. */
export async function searchInPlace(
  journal: Journal,
  rest: string,
  wanted: Search,
): Promise<{ stdout: string; note?: Notice } | undefined> {
  const whole = journal.inPlace();
  if (!whole) return undefined;
  const found = await search({ fd: whole.fd, length: whole.length, text: whole.text + rest }, wanted);
  if (!whole.isIntact()) return undefined;
  return 'failure' in found ? { stdout: '', note: whyStopped(found.failure, wanted) } : found.output;
}

/** A call's result with only the wanted lines. All of its output stays in a file. */
export async function searched<T extends RunResult>(
  result: T,
  wanted: Search,
  files: OutputFiles,
): Promise<T> {
  const { omittedBytes, ...whole } = result;
  if (omittedBytes && !result.outputFile)
    return withNotice(result, notice('searchFailed', 'its file is missing'));
  const found = await search(
    result.outputFile ? { path: result.outputFile } : { text: result.stdout },
    wanted,
  );
  // The program has run, so its result must not be lost over the pattern.
  if ('failure' in found) return withNotice(result, whyStopped(found.failure, wanted));
  const saved =
    result.outputFile || !result.stdout ? undefined : await files.save([Buffer.from(result.stdout)]);
  const outputFile = saved && 'path' in saved ? saved.path : result.outputFile;
  return withNotice(
    { ...(whole as T), stdout: found.output.stdout, ...(outputFile && { outputFile }) },
    found.output.note,
  );
}
