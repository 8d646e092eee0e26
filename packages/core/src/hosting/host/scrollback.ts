/** A terminal's journal as a person reads it: a chunk at a time, with its commands, and with a search for plain text. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { headOf, tailOf } from '../../storage/head-tail.js';
import type { CommandRecord, Journal } from '../../storage/journal.js';

const CHUNK_BYTES = 96 * 1024;
const SEARCH_BLOCK_BYTES = 1024 * 1024;
const MAX_HITS = 1000;
const MAX_COMMANDS = 500;
const MAX_LINE = 300;
const MAX_PROMPT = 40;

/** Offsets count bytes from the terminal's start. */
export interface TextSource {
  /** The oldest offset that can still be read. */
  readonly start: number;
  /** Text from here on still stands on the screen, and may change. */
  readonly settled: number;
  readonly end: number;
  readonly commands: readonly CommandRecord[];
  read(from: number, to: number): Buffer;
}

export interface ScrollbackQuery {
  /** That of an earlier answer. The commands are left out if they are still the same. */
  stamp?: string;
  /** Asks for the chunk that starts at this offset. */
  from?: number;
  /** Asks for the chunk that ends at this offset. */
  before?: number;
  /** Asks where this text stands, in any letter case. */
  search?: string;
  /** The hits that are given end with the one of this number, which counts from 1. Without it they are the newest. */
  lastHit?: number;
}

export type Range = [from: number, to: number];

export interface Scrollback extends Pick<TextSource, 'start' | 'settled' | 'end'> {
  stamp: string;
  commands?: CommandRecord[];
  chunk?: { from: number; text: string };
  /** `newest` is in order, and may be fewer than `count`. So many `older` ones come before it. */
  hits?: { count: number; newest: Range[]; older: number };
}

/** `rest` is what stands on the screen, and has not reached the journal. */
export function openSource(journal: Journal, rest: string): TextSource {
  const [settled, bytes] = [journal.end, Buffer.from(rest)];
  return {
    get start() {
      return Math.min(journal.start, settled);
    },
    settled,
    end: settled + bytes.length,
    commands: journal.commands,
    read: (from, to) =>
      Buffer.concat([
        ...(from < settled ? [journal.read(from, Math.min(to, settled))] : []),
        bytes.subarray(Math.max(from - settled, 0), Math.max(to - settled, 0)),
      ]),
  };
}

/** As many and as much of each as a person is shown, which also bounds what an ended terminal keeps. */
export const shownOf = (commands: readonly CommandRecord[]): CommandRecord[] =>
  commands.slice(-MAX_COMMANDS).map(({ line, prompt, ...rest }) => ({
    ...rest,
    line: line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line,
    prompt: prompt.slice(-MAX_PROMPT),
  }));

/** A record only ever gains lines, a time and a status, and each of those changes the sum. */
function stampOf(commands: readonly CommandRecord[]): string {
  const weightOf = ({ line, durationMs = -1, exitCode = -1 }: CommandRecord): number =>
    line.length + durationMs + exitCode + 2;
  const sum = commands.reduce((total, command) => total + weightOf(command), 0);
  return `${commands.length} ${commands.at(-1)?.startedAt} ${sum}`;
}

/** It ends with a whole line, or at least a whole character. */
function blockFrom({ read, end }: TextSource, from: number, most: number): Buffer {
  const bytes = read(from, Math.min(from + most + 1, end));
  return bytes.length > most ? headOf(bytes, most) : bytes;
}

function chunkOf(source: TextSource, { from, before }: ScrollbackQuery): Scrollback['chunk'] {
  const { start, end, read } = source;
  const within = (offset: number): number => Math.min(Math.max(Math.floor(offset) || 0, start), end);
  if (before !== undefined) {
    const to = within(before);
    const bytes = read(within(to - CHUNK_BYTES - 1), to);
    const whole = to - bytes.length === 0 ? bytes : tailOf(bytes, bytes.length - 1);
    return { from: to - whole.length, text: whole.toString() };
  }
  if (from === undefined) return undefined;
  const bytes = blockFrom(source, within(from), CHUNK_BYTES);
  // The journal drops its oldest bytes wherever they happen to end.
  const whole = start > 0 && from <= start ? tailOf(bytes, bytes.length) : bytes;
  return { from: within(from) + bytes.length - whole.length, text: whole.toString() };
}

/** It pauses between blocks, so that a long journal holds up no terminal. */
async function hitsOf(source: TextSource, wanted: string, last = Infinity): Promise<Scrollback['hits']> {
  const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'giu');
  let [count, newest] = [0, [] as Range[]];
  for (let at = source.start; at < source.end; at = Math.max(at, source.start)) {
    const block = blockFrom(source, at, SEARCH_BLOCK_BYTES);
    const text = block.toString();
    const matches = Array.from(text.matchAll(pattern), ({ index }) => index);
    let [done, offset] = [0, at];
    for (const index of matches.slice(0, Math.max(last - count, 0)).slice(-MAX_HITS)) {
      offset += Buffer.byteLength(text.slice(done, index));
      done = index;
      newest.push([offset, offset + Buffer.byteLength(text.slice(index, index + wanted.length))]);
    }
    count += matches.length;
    newest = newest.slice(-MAX_HITS);
    at += block.length || SEARCH_BLOCK_BYTES;
    await nextTurn();
  }
  return { count, newest, older: Math.min(count, last) - newest.length };
}

export async function readScrollback(source: TextSource, query: ScrollbackQuery): Promise<Scrollback> {
  const { start, settled, end, commands } = source;
  const stamp = stampOf(commands);
  return {
    ...{ start, settled, end, stamp },
    commands: stamp === query.stamp ? undefined : shownOf(commands),
    chunk: chunkOf(source, query),
    hits: query.search ? await hitsOf(source, query.search, query.lastHit) : undefined,
  };
}
