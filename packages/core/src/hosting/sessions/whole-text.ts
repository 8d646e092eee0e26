/** What `view: "all"` reads: a terminal's text from its start, while it is open and after it has gone. */
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { type Call, type CallResult, resultWith } from '../../engine/call/call.js';
import type { StepLog } from '../../engine/transcript/step-log.js';
import type { Work } from '../../engine/transcript/unfinished-work.js';
import { joinNotices, notice } from '../../notices.js';
import type { Step } from '../../script/steps.js';
import { joinEnds, readEnds, tailOf } from '../../storage/head-tail.js';
import type { CommandRecord, Journal } from '../../storage/journal.js';
import { isOutputFile, type OutputFiles } from '../../storage/output-file.js';
import { type Cut, Span } from '../../storage/span.js';
import type { ListedTerminal } from '../host/host.js';
import { shownOf, type TextSource } from '../host/scrollback.js';

/** More goes into an output file, and so counts towards the limit of those. */
const IN_MEMORY_BYTES = 32 * 1024;

const KEPT_OF_STEPS = 128 * 1024;
/** For a caller who has set no cap. */
const MOST_READ_BYTES = 16 * 1024 * 1024;

export const capOf = ({ maxOutputBytes }: Pick<Call, 'maxOutputBytes'>): number =>
  maxOutputBytes || MOST_READ_BYTES;

const wholeOf = (journal: Journal): Span => new Span(journal, 0, journal.end);

/** What is kept of a journal once its terminal has gone. */
export interface KeptText {
  cut: Cut;
  /** The journal's last offset. */
  end: number;
  commands: CommandRecord[];
  steps: Step[];
}

export async function keepText(journal: Journal, log?: StepLog): Promise<KeptText> {
  const { end, commands } = journal;
  const steps = log?.since(0, KEPT_OF_STEPS) ?? [];
  return { end, steps, commands: shownOf(commands), cut: await wholeOf(journal).cut(IN_MEMORY_BYTES) };
}

function bytesOf(path: string, from: number, into: Buffer): Buffer {
  const fd = openSync(path, 'r');
  try {
    return into.subarray(0, readSync(fd, into, 0, into.length, from));
  } finally {
    closeSync(fd);
  }
}

/** It has the journal's offsets, counted back from the end, since what is missing is missing before that. */
export function keptSource({ cut: { text, omittedBytes, outputFile }, end, commands }: KeptText): TextSource {
  const path = outputFile && isOutputFile(outputFile) ? outputFile : undefined;
  const ends = Buffer.from(text);
  const bytes = omittedBytes === undefined ? ends : tailOf(ends, IN_MEMORY_BYTES / 4);
  const first = end - (path ? statSync(path).size : bytes.length);
  return {
    ...{ start: Math.max(first, 0), settled: end, end, commands },
    read: (from, to) =>
      path ? bytesOf(path, from - first, Buffer.alloc(to - from)) : bytes.subarray(from - first, to - first),
  };
}

/** A text that was short enough for memory gets its file only now. */
async function fileOf(
  { text, omittedBytes, outputFile }: Cut,
  files: OutputFiles,
): Promise<string | undefined> {
  const saved = omittedBytes === undefined ? await files.save([Buffer.from(text)]) : { path: outputFile };
  return 'path' in saved && saved.path && isOutputFile(saved.path) ? saved.path : undefined;
}

/** Within `cap`. If its file has had to make room, only its two ends are left. */
export async function readKept(kept: Cut, cap: number, files: OutputFiles): Promise<Cut> {
  const { text, omittedBytes, droppedBytes } = kept;
  if (omittedBytes === undefined && Buffer.byteLength(text) <= cap) return kept;
  const path = await fileOf(kept, files);
  return path ? { ...readFile(path, cap), droppedBytes } : { text, omittedBytes };
}

export function readFile(path: string, cap: number): Cut {
  const totalBytes = statSync(path).size;
  if (totalBytes <= cap) return { text: readFileSync(path, 'utf8') };
  const ends = readEnds({ totalBytes, readInto: (target, from) => bytesOf(path, from, target) }, cap);
  return { ...joinEnds(ends, cap, `all output is in ${path}`), outputFile: path };
}

/** `rest` is what stands on the screen, and has not reached the journal. */
export async function readOpen(journal: Journal, rest: string, cap: number): Promise<Cut> {
  const span = wholeOf(journal);
  const text = span.textWithin(cap - Buffer.byteLength(rest));
  if (text !== undefined) return { text: text + rest };
  async function* pieces(): AsyncIterable<Buffer> {
    yield* span.blocks();
    yield Buffer.from(rest);
  }
  const saved = await journal.files.save(pieces());
  return 'path' in saved
    ? { ...readFile(saved.path, cap), droppedBytes: journal.start || undefined }
    : span.cut(cap);
}

/** The rest of a caller's own work, on a terminal whose end another has taken. */
export async function readRest(
  kept: KeptText,
  { position = 0, command }: Work,
  { listed, whyGone }: { listed: ListedTerminal; whyGone: string },
  cap: number,
  files: OutputFiles,
): Promise<CallResult> {
  const source = keptSource(kept);
  const from = Math.max(position, source.start, source.end - cap);
  const bytes = source.read(from, source.end);
  const shown = from > position ? tailOf(bytes, cap) : bytes;
  const omittedBytes = source.end - position - shown.length;
  const own = command?.durationMs !== undefined && notice('ownCommandEnded', command.text, command.status);
  return resultWith({
    stdout: shown.toString(),
    exitCode: command?.status ?? listed.exitCode,
    ...(omittedBytes > 0 && { omittedBytes, outputFile: await fileOf(kept.cut, files) }),
    note: joinNotices([own, notice('isGone', whyGone)]),
  });
}

export function readResult({ text, ...cut }: Cut, { state, exitCode }: ListedTerminal): CallResult {
  const present = Object.fromEntries(Object.entries(cut).filter(([, value]) => value !== undefined));
  return resultWith({
    stdout: text,
    exitCode,
    ...present,
    ...(state === 'exited' && { note: notice('hasEnded', exitCode) }),
    isReading: true,
  });
}
