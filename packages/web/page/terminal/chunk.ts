import type { CommandRecord, Range } from '@shuck/core/internal';
import { element } from '../dom.js';
import { partsOf } from './commands.js';

/** A piece of a terminal's text. Offsets count bytes. */
export interface Chunk {
  from: number;
  bytes: Uint8Array;
  /** It still stands on the screen, and may change. */
  isOpen: boolean;
}

export interface Marks {
  commands: CommandRecord[];
  hits: Range[];
  isOver: boolean;
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export const endOf = ({ from, bytes }: Chunk): number => from + bytes.length;

export const textOf = ({ bytes }: Pick<Chunk, 'bytes'>): string => decoder.decode(bytes);

/** Those that start in it. A command with no output yet stands after the last of the text. */
export function marksIn(chunk: Chunk, { commands, hits, isOver }: Marks, isLast: boolean): Marks {
  const holds = (at: number): boolean => at >= chunk.from && at < endOf(chunk) + Number(isLast);
  return {
    isOver,
    commands: commands.filter(({ start }) => holds(start)),
    hits: hits.filter(([at]) => holds(at)),
  };
}

/** A person's command is in the text too, with its prompt, and its heading says it already. */
function withoutEcho(text: string, after: CommandRecord | undefined): string {
  const end = text.indexOf('\n') + 1;
  return after?.actor === 'person' && text.slice(0, end).trimEnd().endsWith(after.line)
    ? text.slice(end)
    : text;
}

/** Its text, with a heading for each command and a mark on each hit. */
export function drawChunk({ from, bytes }: Chunk, { commands, hits, isOver }: Marks): HTMLElement {
  const drawn = element('span', '');
  const cuts = [
    ...commands.map((command) => ({ at: command.start, to: command.start, command })),
    ...hits.map(([at, to]) => ({ at, to, command: undefined })),
  ].sort((one, other) => one.at - other.at);
  let [done, last]: [number, CommandRecord?] = [from];
  const upTo = (offset: number): string => {
    const text = textOf({ bytes: bytes.subarray(done - from, Math.max(offset, done) - from) });
    done = Math.max(offset, done);
    return text;
  };
  for (const { at, to, command } of cuts) {
    drawn.append(withoutEcho(upTo(at), last));
    const mark = command
      ? element('span', 'record', ...partsOf(command, isOver))
      : element('mark', '', upTo(to));
    mark.dataset.at = command ? `command ${command.startedAt}` : `hit ${at}`;
    drawn.append(mark);
    last = command;
  }
  drawn.append(withoutEcho(upTo(from + bytes.length), last));
  return drawn;
}
