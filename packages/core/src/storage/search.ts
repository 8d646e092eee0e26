import { quote, ShuckError } from '../errors.js';
import { inWorker } from '../in-worker.js';
import { patternOf } from '../text.js';
import type { RunOptions, RunResult } from '../types.js';
import { OutputFile, type OutputFiles } from './output-file.js';

const LIMIT_MS = { least: 2000, most: 10_000 };
const CONTEXT_LINES = 2;

type Wanted = Pick<RunOptions, 'grep' | 'fromLine' | 'signal'> & {
  maxOutputBytes: number;
  timeoutMs: number;
};

interface Job {
  source: { path: string } | { text: string };
  pattern?: RegExp;
  fromLine: number;
  context: number;
  cap: number;
}

interface Found {
  text: string;
  lineCount: number;
  matchCount: number;
  /** The first line that there was no room for. */
  nextLine?: number;
  /** A line that is longer than the cap, and was cut. */
  cutLine?: number;
}

/** Runs in a worker. As in grep, a colon follows the number of a match, and a dash that of its context. */
async function scan(
  { source, pattern, fromLine, context, cap }: Job,
  require: NodeJS.Require,
): Promise<Found> {
  const input =
    'path' in source
      ? require('node:fs').createReadStream(source.path)
      : require('node:stream').Readable.from([source.text]);
  const found: Found = { text: '', lineCount: 0, matchCount: 0 };
  let room = cap;
  let shownUpTo = 0;
  let contextUpTo = 0;
  let before: string[] = [];
  const show = (number: number, sign: string, line: string): void => {
    if (found.nextLine) return;
    const whole = Buffer.from(
      `${shownUpTo && number > shownUpTo + 1 ? '--\n' : ''}${number}${sign}${line}\n`,
    );
    if (whole.length > room && found.text) found.nextLine = number;
    else found.text += whole.subarray(0, room).toString();
    if (whole.length > room && !found.nextLine) found.cutLine = number;
    room = Math.max(room - whole.length, 0);
    shownUpTo = number;
  };
  for await (const line of require('node:readline').createInterface({ input, crlfDelay: Infinity })) {
    const number = ++found.lineCount;
    if (number < fromLine) continue;
    if (!pattern || pattern.test(line)) {
      found.matchCount++;
      for (const [at, earlier] of before.entries()) show(number - before.length + at, '-', earlier);
      show(number, ':', line);
      before = [];
      contextUpTo = number + context;
    } else if (number <= contextUpTo) show(number, '-', line);
    else before = [...before, line].slice(-context);
  }
  return found;
}

async function search(
  source: Job['source'],
  { grep, fromLine = 1, maxOutputBytes, timeoutMs, signal }: Wanted,
): Promise<{ stdout: string; note: string } | undefined> {
  const pattern = grep === undefined ? undefined : patternOf(grep);
  const job = { source, pattern, fromLine, context: CONTEXT_LINES, cap: maxOutputBytes || 16 * 1024 * 1024 };
  const found = await inWorker(scan, job, {
    limitMs: Math.min(Math.max(timeoutMs, LIMIT_MS.least), LIMIT_MS.most),
    signal,
  });
  if (!found) return undefined;
  const { text, lineCount, matchCount, nextLine, cutLine } = found;
  const remarks = [
    pattern ? `${matchCount} of ${lineCount} lines match.` : `The output has ${lineCount} lines.`,
    cutLine && `Line ${cutLine} is longer than the cap, and was cut.`,
    nextLine && `There is more from line ${nextLine} on.`,
  ];
  return { stdout: text, note: remarks.filter(Boolean).join(' ') };
}

const tooSlow = (grep = ''): string =>
  `The search for ${quote(grep)} took too long or too much memory, and was stopped. Use a simpler pattern with no nested repeats, or try again when fewer searches run`;

export async function readOutputFile(path: string, wanted: Wanted): Promise<Partial<RunResult>> {
  const found = await search({ path }, wanted);
  wanted.signal?.throwIfAborted();
  if (!found) throw new ShuckError('INVALID_OPTION', tooSlow(wanted.grep));
  return { ...found, exitCode: 0, outputFile: path };
}

/** A call's result with only the wanted lines. All of its output stays in a file. */
export async function searched<T extends RunResult>(
  answer: T,
  wanted: Wanted,
  files: OutputFiles,
): Promise<T> {
  const { omittedBytes, ...whole } = answer;
  const noted = (remark: string): string => [answer.note, remark].filter(Boolean).join('\n');
  if (omittedBytes && !answer.outputFile)
    return { ...answer, note: noted('The output could not be searched, since its file is missing.') };
  const found = await search(
    answer.outputFile ? { path: answer.outputFile } : { text: answer.stdout },
    wanted,
  );
  // The program has run, so its result must not be lost over the pattern.
  if (!found) return { ...answer, note: noted(`${tooSlow(wanted.grep)}.`) };
  let { outputFile } = answer;
  if (!outputFile && answer.stdout) {
    const file = new OutputFile(files);
    file.append(Buffer.from(answer.stdout));
    outputFile = file.handOut();
  }
  return {
    ...(whole as T),
    stdout: found.stdout,
    note: noted(found.note),
    ...(outputFile && { outputFile }),
  };
}
