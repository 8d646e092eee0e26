import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { quote, ShuckError } from '../../errors.js';
import { forViewer } from '../../screen/for-viewer.js';
import { RECORDING_FORMAT } from './write-recording.js';

const NAME = /^[\w.-]+\.cast$/;

export interface Recordings {
  /** Their files' names, with the newest first. */
  names: string[];
  /** How many more there are. */
  older: number;
}

/** Seconds since the start, a code as in asciicast, and its data. The first is the size. */
export type RecordedEvent = [secs: number, code: string, data: string];

export async function listRecordings(folder: string, most: number): Promise<Recordings> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const names = entries
    .filter((entry) => !entry.isDirectory() && NAME.test(entry.name))
    .map(({ name }) => name);
  return { names: names.sort().slice(-most).reverse(), older: Math.max(names.length - most, 0) };
}

/** A recording that is still being written, or whose writer was killed, may end in half a line. */
function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function sizeIn(header: unknown, name: string): RecordedEvent {
  const { version, width, height, shuck } = Object(header);
  if (version !== 2) throw new ShuckError('INVALID_OPTION', `${quote(name)} is no asciicast of version 2`);
  if (shuck?.format > RECORDING_FORMAT)
    throw new ShuckError('INVALID_OPTION', `${quote(name)} was made by a later version of shuck`);
  return [0, 'r', `${width}x${height}`];
}

/** Its events, with the output made fit for a viewer. */
export async function* readRecording(folder: string, name: string): AsyncIterable<RecordedEvent> {
  const isThere = NAME.test(name) && (await stat(join(folder, name)).catch(() => undefined))?.isFile();
  if (!isThere) throw new ShuckError('NOT_FOUND', `There is no recording ${quote(name)}`);
  const input = createReadStream(join(folder, name));
  const filter = forViewer();
  let isFirst = true;
  try {
    for await (const line of createInterface({ input })) {
      const value = parsed(line);
      if (isFirst) yield sizeIn(value, name);
      else if (Array.isArray(value))
        yield [
          Number(value[0]),
          String(value[1]),
          value[1] === 'o' ? filter(String(value[2])) : String(value[2]),
        ];
      isFirst = false;
    }
  } finally {
    input.destroy();
  }
}
