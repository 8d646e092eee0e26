import { statSync } from 'node:fs';
import { quote, ShuckError } from '../errors.js';
import { type Done, inWorker, TOO_MUCH } from '../in-worker.js';
import { patternOf } from '../text.js';
import type { RunOptions, RunResult } from '../types.js';
import { JOURNAL_LIMITS, type Journal } from './journal.js';
import { GAP_NOTICE, type OutputFiles } from './output-file.js';
import { type ScanJob, type Scanned, scan } from './scan.js';

const LIMIT_MS = { least: 2000, most: 10_000 };
const CONTEXT_LINES = 2;
const MAX_NAMED_LINES = 5;

type Wanted = Pick<RunOptions, 'grep' | 'fromLine' | 'signal'> & {
  maxOutputBytes: number;
  timeoutMs: number;
};

function aboutCutLines({ cutLines }: Scanned, hasPattern: boolean): string {
  const [first, ...others] = cutLines.slice(0, MAX_NAMED_LINES);
  const more = cutLines.length > MAX_NAMED_LINES ? ' and more' : '';
  if (first === undefined) return '';
  const which = others.length > 0 ? `Lines ${[first, ...others].join(', ')}${more} are` : `Line ${first} is`;
  return `${which} longer than the cap, and ${others.length > 0 ? 'were' : 'was'} cut${hasPattern ? ' down to the match or the start' : ''}.`;
}

/** Only a file that is longer than a journal can have a gap. */
const mayHaveGap = ({ path }: ScanJob['source']): boolean =>
  path !== undefined && (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > JOURNAL_LIMITS.fileBytes;

async function search(
  source: ScanJob['source'],
  { grep, fromLine = 1, maxOutputBytes, timeoutMs, signal }: Wanted,
): Promise<Done<{ stdout: string; note: string }>> {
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
  const found = done.output;
  const { text, lineCount, matchCount, nextLine, gap } = found;
  const remarks = [
    pattern ? `${matchCount} of ${lineCount} lines match.` : `The output has ${lineCount} lines.`,
    gap && `Line ${gap.line} stands for ${gap.bytes} bytes that were dropped, and so could not be read.`,
    aboutCutLines(found, pattern !== undefined),
    nextLine && `There is more from line ${nextLine} on.`,
  ];
  return { output: { stdout: text, note: remarks.filter(Boolean).join(' ') } };
}

const whyStopped = (failure: string, { grep = '' }: Wanted): string =>
  failure === TOO_MUCH
    ? `The search for ${quote(grep)} took too long or too much memory, and was stopped. Use a simpler pattern with no nested repeats, or try again when fewer searches run`
    : `The output could not be searched: ${failure}`;

export async function readOutputFile(path: string, wanted: Wanted): Promise<Partial<RunResult>> {
  const found = await search({ path }, wanted);
  wanted.signal?.throwIfAborted();
  if ('failure' in found) throw new ShuckError('INVALID_OPTION', whyStopped(found.failure, wanted));
  return { ...found.output, exitCode: 0, outputFile: path };
}

/** Searches a long journal, and the `rest` after it, without a copy. Nothing if it is short, or has dropped any text by the end. */
export async function searchInPlace(
  journal: Journal,
  rest: string,
  wanted: Wanted,
): Promise<{ stdout: string; note: string } | undefined> {
  const whole = journal.inPlace();
  if (!whole) return undefined;
  const found = await search({ fd: whole.fd, length: whole.length, text: whole.text + rest }, wanted);
  if (!whole.isIntact()) return undefined;
  return 'failure' in found ? { stdout: '', note: `${whyStopped(found.failure, wanted)}.` } : found.output;
}

/** A call's result with only the wanted lines. All of its output stays in a file. */
export async function searched<T extends RunResult>(
  result: T,
  wanted: Wanted,
  files: OutputFiles,
): Promise<T> {
  const { omittedBytes, ...whole } = result;
  const noted = (remark: string): string => [result.note, remark].filter(Boolean).join('\n');
  if (omittedBytes && !result.outputFile)
    return { ...result, note: noted('The output could not be searched, since its file is missing.') };
  const found = await search(
    result.outputFile ? { path: result.outputFile } : { text: result.stdout },
    wanted,
  );
  // The program has run, so its result must not be lost over the pattern.
  if ('failure' in found) return { ...result, note: noted(`${whyStopped(found.failure, wanted)}.`) };
  const saved =
    result.outputFile || !result.stdout ? undefined : await files.save([Buffer.from(result.stdout)]);
  const outputFile = saved && 'path' in saved ? saved.path : result.outputFile;
  return {
    ...(whole as T),
    stdout: found.output.stdout,
    note: noted(found.output.note),
    ...(outputFile && { outputFile }),
  };
}
